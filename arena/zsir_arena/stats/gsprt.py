"""Computes the generalised SPRT's ratio, for scores whose distribution is not known.

Each hypothesis is given the likeliest distribution that has its mean. That allows for wins and
losses that have not been seen yet, so a change that seldom matters is not judged too early, as it
is by a normal approximation, and scores that are all the same need no special case.
"""

from math import log1p

_STEPS = 32  # scores are counted to this fraction of a win
# A mean far beyond a hypothesis supports it too, once that has explained the scores better by this
# much. It ends a lopsided test early, and adds about 0.1% to the chance of an error.
_COST_OF_A_FREE_MEAN = 5.0
# It starts from this much of a win and of a loss. With none, a test that has seen only a few errs
# up to a quarter more often than it says.
_PRIOR = 0.5
_INSIDE = 1 - 1e-9


class GeneralisedRatio:
    def __init__(self, mean0: float, mean1: float) -> None:
        self.means = mean0, mean1
        """These may be changed, since each misfit is worked out afresh from all the scores."""
        self._counts = {0.0: _PRIOR, 1.0: _PRIOR}
        self._count, self._total = 0, 0.0
        self._tilts = [0.0, 0.0]  # from the last time, which are nearly right for the next

    def add(self, score: float) -> None:
        step = round(score * _STEPS) / _STEPS
        self._counts[step] = self._counts.get(step, 0) + 1
        self._count += 1
        self._total += score

    def misfits(self) -> tuple[float, float]:
        """Return how far the log-likelihoods of H0 and H1 fall short of the best possible."""
        mean, zero, one = self._total / self._count, self._misfit(0), self._misfit(1)
        if mean < self.means[0]:
            zero = min(zero, _COST_OF_A_FREE_MEAN)
        if mean > self.means[1]:
            one = min(one, _COST_OF_A_FREE_MEAN)
        return zero, one

    def _misfit(self, hypothesis: int) -> float:
        """Return the log-likelihood that is lost by holding the mean to this hypothesis's.

        The likeliest distribution with that mean divides each score's frequency by 1 + tilt * gap,
        where the gap is the score less the mean. Newton's method finds the tilt.
        """
        mean, counts = self.means[hypothesis], self._counts
        gaps = [(score - mean, count) for score, count in counts.items()]
        low, high = -_INSIDE / (max(counts) - mean), _INSIDE / (mean - min(counts))
        tilt = min(high, max(low, self._tilts[hypothesis]))
        while True:
            slope = curvature = 0.0
            for gap, count in gaps:
                pull = gap / (1 + tilt * gap)
                slope, curvature = slope + count * pull, curvature + count * pull * pull
            low, high = (tilt, high) if slope > 0 else (low, tilt)
            if slope * slope <= 1e-5 * curvature or high - low < 1e-7:
                break
            tilt += slope / curvature
            tilt = tilt if low < tilt < high else (low + high) / 2
        self._tilts[hypothesis] = tilt
        return sum([count * log1p(tilt * gap) for gap, count in gaps])
