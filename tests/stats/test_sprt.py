from math import comb, log
from random import Random

import pytest

from zsir.score import MeanScore, Score
from zsir_arena.stats.comparison import Comparison
from zsir_arena.stats.gsprt import GeneralisedRatio
from zsir_arena.stats.sprt import Sprt
from zsir_arena.stats.think_times import ThinkTimes


def share_at(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def test_the_ratio_and_its_bounds_on_reference_numbers():
    sprt = Sprt(0, 190.8485)  # win shares of 1/2 and 3/4
    assert sprt.walds_llr(Score(3, 1)) == pytest.approx(0.52325, abs=1e-5)  # ln(1.5 ** 3 * 0.5)
    assert sprt.bounds == pytest.approx((-2.9444, 2.9444), abs=1e-4)


@pytest.mark.parametrize("sprt", [Sprt(0, 100), Sprt(-60, 60, alpha=0.1, beta=0.02)])
def test_error_rates_in_simulation(sprt):
    rng, runs = Random(1), 6000

    def verdict(share):
        wins = losses = 0
        while not (decided := sprt.verdict(sprt.walds_llr(Score(wins, losses)))):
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


def llr_of(scores, mean0, mean1):
    ratio = GeneralisedRatio(mean0, mean1)
    for score in scores:
        ratio.add(score)
        zero, one = ratio.misfits()
    return zero - one


def test_on_wins_and_losses_the_generalised_ratio_is_walds():
    sprt = Sprt(0, 30)
    wanted = sprt.walds_llr(Score(53.5, 47.5))
    assert llr_of([1] * 53 + [0] * 47, *sprt.shares) == pytest.approx(wanted, abs=1e-3)


def test_even_pairs_count_against_a_gain_only_as_its_absence_would():
    def likeliest(gain):
        """With half a win and half a loss beside the twenty even pairs."""
        losses = (n / 100_000 for n in range(1, 40_000))
        return max(20 * log(1 - 2 * (p + gain)) + log(p * (p + 2 * gain)) / 2 for p in losses)

    assert llr_of([0.5] * 20, 0.5, 0.55) == pytest.approx(likeliest(0.05) - likeliest(0), abs=1e-3)


def run_to_the_end(sprt, draw):
    comparison = Comparison(paired=True, adjust=False, sprt=sprt)
    while not comparison.is_over:
        comparison.add(draw())
    return comparison


@pytest.mark.parametrize(("turned", "elo"), [(0.3, 50), (0.06, 15)])
def test_error_rates_on_pairs_in_simulation(turned, elo):
    rng, sprt, runs = Random(3), Sprt(0, elo), 600
    for share, wrong in zip(sprt.shares, ("H1", "H0"), strict=True):
        weights = turned / 2 - (share - 0.5), 1 - turned, turned / 2 + (share - 0.5)

        def draw(weights=weights):
            return rng.choices((0, 0.5, 1), weights)[0]

        errors = sum(run_to_the_end(sprt, draw).verdict == wrong for _ in range(runs))
        assert 0.01 < errors / runs < 0.068


@pytest.mark.parametrize(
    ("bounds", "verdict"), [((0, 10), "H0"), ((-10, 0), "H1"), ((-5, 5), None)]
)
def test_a_test_of_equal_bots_ends(bounds, verdict):
    comparison = run_to_the_end(Sprt(*bounds), lambda: 0.5)
    assert comparison.verdict == verdict
    assert 100 <= comparison.raw.count < 400


@pytest.mark.parametrize("chance", [0.002, 0.01, 0.03, 0.2])
def test_the_interval_of_pairs_allows_for_a_rare_win(chance):
    def covers(won):
        pairs = MeanScore()
        for number in range(200):
            pairs.add(1 if number < won else 0.5)
        return pairs.interval[0] <= 0.5 + chance / 2 <= pairs.interval[1]

    chances = (
        comb(200, n) * chance**n * (1 - chance) ** (200 - n) for n in range(201) if covers(n)
    )
    assert sum(chances) >= 0.94
