"""Keeps the time that a seat has in one match."""

from typing import NamedTuple


class Clock(NamedTuple):
    """Each move gets the full move time. Overruns come out of a reserve that is never refilled."""

    move_time_ms: int = 1000
    reserve_ms: int = 5000

    @property
    def move_seconds(self) -> float:
        return self.move_time_ms / 1000

    @property
    def allowance_seconds(self) -> float:
        """The next move may take this long."""
        return (self.move_time_ms + self.reserve_ms) / 1000

    def after(self, think_us: int) -> "Clock":
        """Return the clock as it stands after a move that took this long."""
        overrun_ms = think_us // 1000 - self.move_time_ms
        if overrun_ms <= 0:
            return self
        return Clock(self.move_time_ms, max(0, self.reserve_ms - overrun_ms))
