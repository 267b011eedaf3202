"""Keeps percentiles of think times, to two digits, in memory that does not grow."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field


def rounded(think_us: int) -> int:
    return round(think_us, 2 - len(str(think_us)))


@dataclass
class ThinkTimes:
    moves: Counter[int] = field(default_factory=Counter)
    """This counts the moves by their think time, in rounded microseconds."""
    longest_us: int = 0
    batched: bool = False
    """This is true if some times are equal shares of a batch, which can hide a slow turn."""

    def add(self, moves: Mapping[int, int]) -> None:
        for think_us, number in moves.items():
            self.moves[rounded(think_us)] += number
            self.longest_us = max(self.longest_us, think_us)

    def percentile(self, percent: float) -> float:
        """Return the think time, in seconds, that this percentage of the moves stayed within."""
        left = self.moves.total() * percent / 100
        for think_us in sorted(self.moves):
            left -= self.moves[think_us]
            if left <= 0:
                return min(think_us, self.longest_us) / 1e6
        return 0.0

    @property
    def longest(self) -> float:
        return self.longest_us / 1e6
