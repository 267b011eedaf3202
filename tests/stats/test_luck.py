from random import Random
from statistics import fmean, variance

import numpy as np
import pytest

from kit.deals import foreign_record
from zsir import DECK, Deal
from zsir.bots import greedy
from zsir.cards import cards
from zsir.score import Score
from zsir_arena.records.replay import replay
from zsir_arena.stats.draws import IN_HAND, IN_STOCK, RANKS, draws_of
from zsir_arena.stats.luck import luck_by_move, luck_of_cards, luck_of_matches
from zsir_arena.stats.luck_adjusted import Adjusted
from zsir_arena.stats.odds import chances_by_rank, features_of, fitted_odds

FORMATS = pytest.mark.parametrize("seats", ["ab", "abab"])


def card_by_card(deal, players):
    draws = draws_of([deal], players)
    return luck_of_cards(draws, chances_by_rank(fitted_odds(players), features_of(draws, players)))


def greedy_move(deal, rng):
    return greedy.choose(deal.hands[deal.to_move], deal.trick, deal.to_move, deal.players)


@FORMATS
def test_each_cards_luck_has_a_mean_of_zero_and_is_blind_to_later_cards(seats):
    deal = foreign_record(1, seats, target=5)["deals"][1]
    deck, moves, real = deal["deck"].split(), deal["moves"].split(), card_by_card(deal, len(seats))
    for place, moves_before in enumerate(draws_of([deal], len(seats)).move):
        instead = []
        for other in range(place, len(deck)):
            swapped = deck[:]
            swapped[place], swapped[other] = deck[other], deck[place]
            cut = deal | {"deck": " ".join(swapped), "moves": " ".join(moves[:moves_before])}
            luck = card_by_card(cut, len(seats))
            assert luck[:place] == pytest.approx(real[:place], abs=1e-5)
            instead.append(luck[place])
        assert fmean(instead) == pytest.approx(0, abs=1e-6)
        assert place > 20 or max(instead) > 1e-5


@FORMATS
def test_the_positions_are_those_of_the_rules(seats):
    for record in (foreign_record(seed, seats) for seed in range(20)):
        draws = draws_of(record["deals"], len(seats))
        for step in replay(record):
            if step.number in draws.move:
                last = np.flatnonzero(draws.move == step.number)[-1]
                seen = draws.whereabouts[last].copy()
                seen[draws.rank[last]] += IN_HAND[draws.seat[last]] - IN_STOCK
                piles = [*zip(step.deal.hands, IN_HAND, strict=False), (step.deal.stock, IN_STOCK)]
                real = [sum(d for pile, d in piles for c in pile if c.rank is r) for r in RANKS]
                assert seen.tolist() == real
                assert draws.card_points[last].tolist() == step.deal.card_points
                assert draws.leader[last] == step.deal.to_move


@FORMATS
def test_changing_sides_turns_the_luck_round(seats):
    record = foreign_record(2, seats)
    turned = record | {"deals": [record["deals"][0] | {"leader": 1}]}
    own, other = luck_of_matches([record, turned])
    assert own == pytest.approx(-other, abs=1e-5)
    assert abs(own) > 0.01


def test_four_sevens_are_lucky():
    sevens, rest = cards("7a 7l 7h 7b"), [card for card in DECK[4:] if not card.points]
    dealt = [card for pair in zip(sevens, rest[::4], strict=False) for card in pair]
    deck = dealt + [card for card in DECK if card not in dealt]
    deal = {"leader": 0, "deck": " ".join(deck), "moves": "", "game_points": [0, 0]}
    assert len(Deal(deck).stock) == 24
    ((luck,),) = luck_by_move({"players": 2, "target": 1, "deals": [deal]})
    assert 0.25 < luck < 0.5


@pytest.mark.parametrize(
    ("seats", "target", "matches"), [("ab", 1, 1000), ("abab", 1, 1000), ("ab", 5, 300)]
)
def test_it_takes_out_much_of_the_variance(seats, target, matches):
    records = [foreign_record(seed, seats, target, greedy_move) for seed in range(matches)]
    luck = [luck_of_matches([record])[0] for record in records]
    wins = [1 - record["winner"] for record in records]
    assert variance(map(float, np.subtract(wins, luck))) < 0.7 * variance(wins)
    assert luck_by_move(records[0])[-1][-1] == pytest.approx(luck[0])


def simulate(rng, matches, share, sway):
    """The cards move the chance of winning by `sway` times the luck that is measured."""
    adjusted, wins = Adjusted(), 0
    for _ in range(matches):
        luck = rng.choice([-0.35, 0.35])
        won = rng.random() < share + sway * luck
        adjusted.add_with_luck(won, luck)
        wins += won
    return adjusted, Score(wins, matches - wins)


@pytest.mark.parametrize(("share", "sway", "narrower"), [(0.55, 1, 0.78), (0.95, 0.1, 1.02)])
def test_the_interval_covers_the_truth_and_is_never_much_wider(share, sway, narrower):
    rng = Random(1)
    runs = [simulate(rng, 300, share, sway) for _ in range(1000)]
    assert fmean(low <= share <= high for low, high in (a.interval for a, _ in runs)) > 0.93
    assert fmean(adjusted.share for adjusted, _ in runs) == pytest.approx(share, abs=0.002)
    widths = [fmean(np.diff(run[kind].interval)[0] for run in runs) for kind in (0, 1)]
    assert widths[0] < narrower * widths[1]


@pytest.mark.parametrize("matches", [5, 20, 100])
@pytest.mark.parametrize(("share", "sway"), [(0.5, 1), (0.9, 0.25), (0.995, 0.01)])
def test_in_short_runs_it_is_as_safe_as_the_raw_interval(share, sway, matches):
    rng = Random(1)
    runs = [simulate(rng, matches, share, sway) for _ in range(1000)]
    adjusted, raw = (
        fmean(run[kind].interval[0] <= share <= run[kind].interval[1] for run in runs)
        for kind in (0, 1)
    )
    assert adjusted > min(raw, 0.95) - 0.025


@pytest.mark.parametrize("score", [(1, 0), (0, 3), (7, 5)])
def test_with_no_luck_it_is_wilsons_interval(score):
    adjusted = Adjusted()
    for won in [True] * score[0] + [False] * score[1]:
        adjusted.add_with_luck(won, 0.0)
    assert adjusted.interval == pytest.approx(Score(*score).interval)
