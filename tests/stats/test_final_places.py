"""A final's rounds and judgement, on imagined bots whose strengths are known."""

import numpy as np
import pytest

from zsir_arena.stats.duel import Duel
from zsir_arena.stats.final_result import judge
from zsir_arena.stats.head_to_head import Evidence, Shown
from zsir_arena.stats.places import Verdict
from zsir_arena.stats.rounds import next_round
from zsir_arena.stats.simulated_final import chances_of, play_duel, simulate, with_throws

FIRST_THREE = [(1, 0), (2, 1), (3, 2)]


def a_class(bots):
    return chances_of([360, 340, 320, 300, *np.linspace(250, -300, bots - 4)])


def verdicts(result):
    return [place.verdict for place in result.places]


def test_two_hundred_bots_need_under_a_tenth_of_a_round_robin():
    finals = [simulate(a_class(200), 3, seed) for seed in range(3)]
    assert [final.ranks for final in finals] == [FIRST_THREE] * 3
    assert [final.result.unsettled for final in finals] == [[]] * 3
    assert sum(final.matches for final in finals) / 3 < 90_000


@pytest.mark.parametrize("luck", [0, 0.45, 0.9])
@pytest.mark.parametrize("chance", [0.5, 0.9])
def test_an_interval_holds_however_often_it_is_looked_at(chance, luck):
    rng, missed = np.random.default_rng(1), 0
    for _ in range(100):
        duel = Duel()
        for _ in range(100):
            duel = duel.plus(play_duel(chance, 4 + duel.matches // 16, luck, rng))
            low, high = duel.interval(0.05)
            if not low <= chance <= high:
                missed += 1
                break
    assert missed <= 5


def test_taking_out_the_luck_narrows_an_interval_and_both_bots_see_the_same():
    duel = play_duel(0.52, 4000, 0.45, np.random.default_rng(0))
    low, high = duel.interval(0.01)
    raw_low, raw_high = Duel(duel.matches, duel.wins).interval(0.01)
    assert high - low < 0.8 * (raw_high - raw_low)
    assert duel.reversed().interval(0.01) == pytest.approx((1 - high, 1 - low))


@pytest.mark.parametrize(("bots", "top"), [(2, 1), (5, 3)])
def test_equal_bots_share_the_first_place(bots, top):
    results = [simulate(chances_of([0] * bots), top, seed).result for seed in range(40)]
    assert sum(verdicts(result) != [Verdict.SHARED] * bots for result in results) <= 2


@pytest.mark.parametrize("gap", [0, 3, 5, 10, 11, 20, 400, 3000])
def test_it_ends_at_any_gap_and_shares_a_place_only_within_the_margin(gap):
    for seed in range(10):
        final = simulate(chances_of([gap, 0, -100]), 1, seed, most_rounds=60)
        assert not final.result.unsettled
        if gap > 10:
            assert final.ranks == [(1, 0)]
        assert (1, 0) in final.ranks


def test_a_shared_last_prize_place_has_more_bots_than_prizes():
    final = simulate(chances_of([200, 100, 100, 0, -50]), 2, 0)
    assert sorted(final.ranks) == [(1, 0), (2, 1), (2, 2)]
    assert verdicts(final.result) == [Verdict.SETTLED, Verdict.SHARED, Verdict.SHARED]


@pytest.mark.parametrize("favoured", [3, 12])
def test_weak_accomplices_lift_nobody_and_put_nobody_out(favoured):
    thrown = with_throws(a_class(24), range(14, 24), favoured)
    for seed in range(10):
        assert simulate(thrown, 3, seed).ranks == FIRST_THREE


def test_an_accomplice_that_is_among_the_best_is_in_the_last_round():
    thrown = with_throws(chances_of([400, 350, 300, 250, *range(0, -200, -20)]), [2], 3)
    assert 2 in simulate(thrown, 3, 0).result.last_round


@pytest.mark.parametrize("top", [1, 2, 3])
def test_a_circle_among_the_best_is_found_and_settles_no_place(top):
    chances = chances_of([300, 300, 300, *range(100, -100, -20)])
    for one, other in (0, 1), (1, 2), (2, 0):
        chances[one, other], chances[other, one] = 0.6, 0.4
    for seed in range(5):
        final = simulate(chances, top, seed)
        assert final.result.circles[0] in ([0, 1, 2], [1, 2, 0], [2, 0, 1])
        assert verdicts(final.result) == [Verdict.CIRCLE] * 3
        assert final.result.unsettled == list(range(1, top + 1))
        assert not next_round(final.evidence).matches


def test_it_ends_whatever_the_chances():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        upper = np.triu(rng.choice([0, 0.3, 0.48, 0.5, 0.55, 1], (7, 7)), 1)
        chances = upper + np.tril(1 - upper.T, -1)
        final = simulate(chances, 1 + seed % 4, seed, most_rounds=300)
        assert final.rounds < 300
        assert Verdict.UNSETTLED not in verdicts(final.result)


def test_a_bot_that_lost_to_an_excluded_one_comes_back():
    chances = chances_of([500, 400, 300, 200, 0, -50, -100, -150, -200])
    whole = simulate(chances, 2, 0).evidence
    without = whole._replace(bots=[bot for bot in whole.bots if bot != 1])
    assert judge(without).unsettled
    assert simulate(chances, 2, 1, earlier=without).ranks == [(1, 0), (2, 2)]
    assert not next_round(whole).matches, "and it needs nothing more if that is undone"


def test_a_final_that_is_cut_short_says_which_places_are_open():
    result = simulate(chances_of([600, 300, 295, 0, -50]), 2, 0, most_rounds=9).result
    assert result.unsettled == [2]
    assert [place.confidence for place in result.places] == [0.95, None]
    assert len(result.challengers) == 1


def test_bots_of_one_account_are_compared_without_meeting():
    final = simulate(chances_of([200, 150, 100, 0]), 2, 0, accounts={0: "anna", 1: "anna"})
    assert (0, 1) not in final.evidence.duels
    assert (final.ranks, final.result.unsettled) == ([(1, 0), (2, 1)], [])
    assert final.result.places[0].against[0][:2] == (1, 0)
    assert final.result.places[0].against[0].shown == Shown.BETTER


@pytest.mark.parametrize("strengths", [[0, 0], [2000, 2000, 0]])
def test_bots_of_one_account_that_nobody_can_tell_apart_stay_unsettled(strengths):
    final = simulate(chances_of(strengths), 1, 0, accounts={0: "anna", 1: "anna"})
    assert final.result.unsettled == [1]
    assert final.matches < 2000


@pytest.mark.parametrize("bots", [0, 1, 2, 4])
def test_more_places_than_bots(bots):
    final = simulate(chances_of(range(0, -100 * bots, -100)), 4, 0)
    assert final.ranks == [(bot + 1, bot) for bot in range(bots)]
    assert not final.result.unsettled


def test_the_opening_of_a_huge_field_gives_each_bot_one_rival_a_round():
    pairs = next_round(Evidence(range(2000), {}, 3, 10)).matches
    assert sorted(bot for pair in pairs for bot in pair) == list(range(2000))
