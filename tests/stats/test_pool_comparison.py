"""Compares two bots against a pool, on results that are made up."""

from random import Random

import pytest

from zsir.score import elo
from zsir_arena.stats.pool import Pair, PoolComparison, TradeOff, difference_at
from zsir_arena.stats.sprt import Sprt


def a_round(shares, rng):
    """The two bots have the same result on half of the deals, as far as their shares allow."""
    pairs = []
    for first, second in shares:
        cards = rng.random()
        others = cards if rng.random() < 0.5 else rng.random()
        pairs.append(Pair(cards < first, others < second))
    return pairs


def after(rounds, shares, rng):
    comparison = PoolComparison(len(shares))
    for _ in range(rounds):
        comparison.add_round(a_round(shares, rng))
    return comparison


@pytest.mark.parametrize("share", [0.03, 0.5, 0.8])
@pytest.mark.parametrize("gap", [-1000, 0, 10])
def test_a_bound_is_the_gap_between_two_leads_in_elo(share, gap):
    half = difference_at(gap, share) / 2
    assert elo(share + half) - elo(share - half) == pytest.approx(gap)


@pytest.mark.parametrize("truth", [0, 1])
def test_it_seldom_errs_where_a_change_helps_against_one_and_hurts_against_another(truth):
    sprt, rng, wrong = Sprt(0, 100), Random(truth), 0
    half = difference_at(100 * truth, 0.6) / 2
    shares = [(0.85 + half, 0.75 - half), (0.35 + half, 0.45 - half)]
    for _ in range(100):
        comparison = PoolComparison(2, sprt)
        while not comparison.test.is_over:
            comparison.add_round(a_round(shares, rng))
        wrong += comparison.test.verdict != f"H{truth}"
    assert wrong <= 9


def test_a_test_ends_though_both_bots_always_win():
    comparison = PoolComparison(1, Sprt(0, 100))
    for _ in range(500):
        comparison.add(0, Pair(1, 1))
    assert comparison.test.verdict == "H0"
    assert comparison.overall.in_elo(comparison.overall.raw) == (0, (-2400, 2400))


def test_only_a_real_trade_off_is_pointed_out():
    rng = Random(1)
    assert after(400, [(0.7, 0.5), (0.5, 0.5), (0.2, 0.4)], rng).trade_off == TradeOff([0], [2])
    assert not any(after(30, [(0.5, 0.5)] * 6, rng).trade_off for _ in range(50))


def test_opponents_weigh_the_same_though_one_has_more_pairs():
    comparison = PoolComparison(2)
    for _ in range(9):
        comparison.add(0, Pair(1, 0))
    comparison.add(1, Pair(0, 1))
    assert (comparison.overall.pairs, comparison.overall.raw.value) == (2, 0)
