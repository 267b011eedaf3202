from math import isfinite

import pytest

from zsir.score import Score, stronger


def test_wilson_interval_and_elo_on_reference_numbers():
    assert Score(81, 182).interval == pytest.approx((0.2553, 0.3662), abs=5e-5)
    assert Score(0, 20).interval == pytest.approx((0, 0.1611), abs=5e-5)
    assert Score(75, 25).elo == pytest.approx(190.85, abs=0.01)


@pytest.mark.parametrize("score", [(0, 0), (1, 0), (0, 1), (1000, 0), (0, 10**9)])
def test_extreme_scores_give_finite_figures_in_order(score):
    score = Score(*score)
    low, high = score.elo_interval
    assert all(map(isfinite, (low, score.elo, high)))
    assert low <= score.elo <= high
    assert 0 <= score.interval[0] <= score.share <= score.interval[1] <= 1


@pytest.mark.parametrize(("score", "side"), [((60, 40), 0), ((59, 41), None), ((0, 4), 1)])
def test_who_is_stronger(score, side):
    assert stronger(Score(*score).interval) == side
