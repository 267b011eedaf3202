from math import comb
from random import Random

import pytest

from zsir.score import Score
from zsir_arena.stats.sprt import Sprt
from zsir_arena.stats.think_times import ThinkTimes


def share_at(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def test_the_ratio_and_its_bounds_on_reference_numbers():
    sprt = Sprt(0, 190.8485)  # win shares of 1/2 and 3/4
    assert sprt.llr(Score(3, 1)) == pytest.approx(0.52325, abs=1e-5)  # ln(1.5 ** 3 * 0.5)
    assert sprt.bounds == pytest.approx((-2.9444, 2.9444), abs=1e-4)


@pytest.mark.parametrize("sprt", [Sprt(0, 100), Sprt(-60, 60, alpha=0.1, beta=0.02)])
def test_error_rates_in_simulation(sprt):
    rng, runs = Random(1), 6000

    def verdict(share):
        wins = losses = 0
        while not (decided := sprt.verdict(Score(wins, losses))):
            won = rng.random() < share
            wins, losses = wins + won, losses + (not won)
        return decided

    for truth, wrong, rate in (sprt.elo0, "H1", sprt.alpha), (sprt.elo1, "H0", sprt.beta):
        errors = sum(verdict(share_at(truth)) == wrong for _ in range(runs))
        assert rate / 2 < errors / runs <= rate


@pytest.mark.parametrize("share", [0.5, 0.53, 0.7, 0.9])
def test_the_interval_covers_the_truth_at_a_thousand_matches(share):
    def covers(wins):
        low, high = Score(wins, 1000 - wins).interval
        return low <= share <= high

    rng, outcomes = Random(2), range(1001)
    chances = [comb(1000, wins) * share**wins * (1 - share) ** (1000 - wins) for wins in outcomes]
    runs = rng.choices(outcomes, chances, k=20_000)
    assert 0.94 <= sum(map(covers, runs)) / len(runs) <= 0.96


def test_think_time_percentiles():
    times = ThinkTimes()
    times.add({1234: 90, 56_789: 9, 2_345_678: 1})
    assert [times.percentile(p) for p in (50, 90, 99)] == [0.0012, 0.0012, 0.057]
    assert times.longest == 2.345678
