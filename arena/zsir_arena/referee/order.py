"""Hands out match numbers to the tables, and reports results in the same order.

Short matches finish first. Counting them as they came would bias a run that is stopped early.
"""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

import trio

# How far play may run ahead of a slow match: this bounds the results that wait in memory.
MOST_UNREPORTED = 4096

_Result = TypeVar("_Result")
_Result_contra = TypeVar("_Result_contra", contravariant=True)


class Source(Protocol[_Result_contra]):
    """What a table needs of an order."""

    @property
    def all_taken(self) -> bool: ...

    def take(self, most: int) -> range: ...

    async def wait_for_room(self) -> None: ...

    def finish(self, number: int, result: _Result_contra) -> None: ...


class Order(Generic[_Result]):
    def __init__(self, numbers: range, report: Callable[[_Result], None]) -> None:
        self._stop = numbers.stop
        self._to_play = self._to_report = numbers.start
        self._report = report
        self._finished: dict[int, _Result] = {}
        self._waiting = trio.lowlevel.ParkingLot()

    @property
    def all_taken(self) -> bool:
        return self._to_play >= self._stop

    def take(self, most: int) -> range:
        """Up to `most` numbers, or none for now."""
        start = self._to_play
        stop = min(start + most, self._stop, self._to_report + MOST_UNREPORTED)
        self._to_play = max(start, stop)
        return range(start, stop)

    async def wait_for_room(self) -> None:
        while not self.all_taken and self._to_play >= self._to_report + MOST_UNREPORTED:
            await self._waiting.park()

    def finish(self, number: int, result: _Result) -> None:
        """If `report` raises, to stop the run, nothing later is ever reported."""
        self._finished[number] = result
        while self._to_report in self._finished:  # one that raised is gone, and blocks the rest
            self._report(self._finished.pop(self._to_report))
            self._to_report += 1
        if self._waiting:
            self._waiting.unpark_all()
