"""How much stronger one side is than the other, and how sure that is. There are no draws."""

from math import log10, sqrt
from typing import NamedTuple

Z_95 = 1.959963984540054

ELO_LIMIT = 2400.0
"""Stands for "or more" at the open end of an interval: odds of a million to one."""


def elo(share: float) -> float:
    """The rating difference at which this share of matches is won."""
    if not 0 < share < 1:
        return ELO_LIMIT if share else -ELO_LIMIT
    return max(-ELO_LIMIT, min(ELO_LIMIT, 400 * log10(share / (1 - share))))


def share_interval(share: float, variance: float, matches: int) -> tuple[float, float]:
    """Wilson's 95% interval, given the variance of one match's result."""
    middle = (share * matches + Z_95**2 / 2) / (matches + Z_95**2)
    half = Z_95 * sqrt(variance * matches + Z_95**2 / 4) / (matches + Z_95**2)
    return middle - half, middle + half


class MeanScore:
    """Of scores from 0 to 1, such as the share of a pair of matches that was won."""

    def __init__(self) -> None:
        self.count = 0
        self._total = self._squares = 0.0

    def add(self, score: float) -> None:
        self.count += 1
        self._total += score
        self._squares += score**2

    @property
    def share(self) -> float:
        return min(1.0, max(0.0, self._total / self.count)) if self.count else 0.5

    @property
    def variance(self) -> float:
        """Of one score."""
        count = max(1, self.count)
        return max(0.0, self._squares / count - (self._total / count) ** 2)

    @property
    def interval(self) -> tuple[float, float]:
        """95%. Even where all scores are the same, it allows for a rare one that is not."""
        low, high = share_interval(self.share, self.variance, self.count)
        return max(0.0, min(low, self.share)), min(1.0, max(high, self.share))

    @property
    def elo_interval(self) -> tuple[float, float]:
        low, high = self.interval
        return elo(low), elo(high)


def stronger(interval: tuple[float, float]) -> int | None:
    """The side that the first side's interval shows to be stronger, or None if it is too early."""
    low, high = interval
    return 0 if low > 0.5 else 1 if high < 0.5 else None


class Score(NamedTuple):
    wins: int
    losses: int

    @property
    def matches(self) -> int:
        return self.wins + self.losses

    @property
    def share(self) -> float:
        return self.wins / self.matches if self.matches else 0.5

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the true win share."""
        low, high = share_interval(self.share, self.share * (1 - self.share), self.matches)
        return low if self.wins else 0.0, high if self.losses else 1.0

    @property
    def elo(self) -> float:
        """A side with no wins is lent half of one, which keeps the figure finite."""
        wins, losses = self.wins or 0.5, self.losses or 0.5
        return elo(wins / (wins + losses))

    @property
    def elo_interval(self) -> tuple[float, float]:
        low, high = self.interval
        return elo(low), elo(high)
