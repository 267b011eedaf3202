import numpy as np
import pytest

from zsir_arena.copies.results import NOT_LOOKED_AT, find_oddities
from zsir_arena.stats.ratings import Pairs


def round_robin(size, matches, seed=0):
    elo = -20.0 * np.arange(size)
    chance = 1 / (1 + 10 ** ((elo - elo[:, None]) / 400))
    won = np.triu(np.random.default_rng(seed).binomial(matches, chance), 1)
    return won + np.tril(matches - won.T, -1)


def throw(wins, winner, loser):
    wins[winner, loser] += wins[loser, winner]
    wins[loser, winner] = 0
    return wins


def found(wins, accounts=None):
    accounts = np.array(accounts or range(len(wins)), np.int64)
    return {(odd.winner, odd.loser) for odd in find_oddities(Pairs.of_matrix(wins), accounts)}


@pytest.mark.parametrize("size", [4, 5, 6, 30])
def test_only_the_accomplice_is_blamed_though_it_distorts_the_ratings(size):
    assert found(throw(round_robin(size, 1000), 2, 1)) == {(2, 1)}


def test_several_accomplices_of_one_bot():
    wins = round_robin(20, 300)
    for accomplice in (5, 9, 14):
        throw(wins, 7, accomplice)
    assert found(wins) == {(7, 5), (7, 9), (7, 14)}


def test_honest_fields_are_seldom_listed():
    assert sum(bool(found(round_robin(6, 50, seed))) for seed in range(100)) <= 1


def test_only_rivals_that_are_asked_about_are_listed():
    wins = throw(round_robin(5, 1000), 2, 1)
    assert not found(wins, [NOT_LOOKED_AT, 0, 0, NOT_LOOKED_AT, NOT_LOOKED_AT])
    assert (2, 1) not in found(wins, [0, NOT_LOOKED_AT, 1, 2, 3])


def test_an_accounts_versions_count_together():
    wins = round_robin(12, 8)
    for version in range(4, 12):
        throw(wins, 3, version)
    assert not found(wins)
    assert [winner for winner, _ in found(wins, [0, 1, 2, 3, *[4] * 8])] == [3]


@pytest.mark.parametrize("wins", [np.zeros((0, 0)), np.array([[0, 500], [0, 0]])])
def test_with_nothing_to_predict_from_nothing_is_odd(wins):
    assert not found(wins)
