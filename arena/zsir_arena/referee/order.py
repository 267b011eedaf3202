"""Hands out match numbers to the tables, and reports results in the same order.

Short matches finish first. Counting them as they came would bias a run that is stopped early.
"""

from collections.abc import Callable
from typing import Generic, TypeVar

import trio

# How far play may run ahead of a slow match: this bounds the results that wait in memory.
MOST_UNREPORTED = 4096

_Result = TypeVar("_Result")


class Order(Generic[_Result]):
    def __init__(self, numbers: range, report: Callable[[_Result], None]) -> None:
        self.most_unreported = MOST_UNREPORTED
        self._stop = numbers.stop
        self._to_play = self._to_report = numbers.start
        self._report = report
        self._finished: dict[int, _Result] = {}
        self._waiting = trio.lowlevel.ParkingLot()

    @property
    def all_taken(self) -> bool:
        return self._to_play >= self._stop

    @property
    def left(self) -> int:
        """This many numbers are still to be handed out."""
        return self._stop - self._to_play

    @property
    def in_play(self) -> int:
        """This many numbers have been handed out and have no result yet."""
        return self._to_play - self._to_report - len(self._finished)

    def close(self) -> None:
        """Hand out no more numbers."""
        self._stop = self._to_play
        self._waiting.unpark_all()

    def take(self, most: int) -> range:
        """Give up to `most` numbers, or none for now."""
        start = self._to_play
        stop = min(start + most, self._stop, self._to_report + self.most_unreported)
        self._to_play = max(start, stop)
        return range(start, stop)

    async def wait_for_room(self) -> None:
        while not self.all_taken and self._to_play >= self._to_report + self.most_unreported:
            await self._waiting.park()

    def finish(self, number: int, result: _Result) -> None:
        """If `report` raises, to stop the run, nothing later is ever reported."""
        self._finished[number] = result
        while self._to_report in self._finished:  # one that raised is gone, and blocks the rest
            self._report(self._finished.pop(self._to_report))
            self._to_report += 1
        if self._waiting:
            self._waiting.unpark_all()
