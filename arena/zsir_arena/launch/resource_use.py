"""A bot's peak memory and its time to start, which the sandbox limits."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from zsir_arena.launch.launched_seat import LaunchedSeat


class ResourceUse(NamedTuple):
    memory: int = 0
    """This is in bytes, for all the processes of one seat."""
    start_seconds: float = 0.0
    """This runs from its launch to its first Ready."""

    @classmethod
    def of(cls, seats: Iterable[LaunchedSeat]) -> Self:
        """Give the highest figures of these seats. Ask before they are closed."""
        return cls.highest(cls(seat.peak_memory(), seat.longest_start) for seat in seats)

    @classmethod
    def highest(cls, uses: Iterable[Self]) -> Self:
        uses = [cls(), *uses]
        return cls(max(use.memory for use in uses), max(use.start_seconds for use in uses))
