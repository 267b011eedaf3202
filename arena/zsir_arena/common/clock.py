"""A seat's time in one match."""

from typing import NamedTuple


class Clock(NamedTuple):
    """Each move has the move time afresh. Overruns come out of the reserve, which is for good."""

    move_time_ms: int = 1000
    reserve_ms: int = 5000

    @property
    def move_seconds(self) -> float:
        return self.move_time_ms / 1000

    @property
    def allowance_seconds(self) -> float:
        """How long the next move may take."""
        return (self.move_time_ms + self.reserve_ms) / 1000

    def after(self, think_us: int) -> "Clock":
        """The clock after a move that took this long."""
        overrun_ms = think_us // 1000 - self.move_time_ms
        if overrun_ms <= 0:
            return self
        return Clock(self.move_time_ms, max(0, self.reserve_ms - overrun_ms))
