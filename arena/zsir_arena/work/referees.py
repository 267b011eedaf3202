"""One series shared among several referee processes, since one can feed only a core or two."""

import mmap
import struct
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import trio
from filelock import FileLock

from zsir_arena.hosting.program import Bot
from zsir_arena.hosting.venue import open_venue
from zsir_arena.hosting.workshop import Entry, Workshop
from zsir_arena.referee.match import Result, Terms
from zsir_arena.referee.order import MOST_UNREPORTED, Order
from zsir_arena.referee.seat import Seat
from zsir_arena.series import Enough, play_tables
from zsir_arena.transport.address import LOOPBACK
from zsir_arena.work.crew import Worker
from zsir_arena.work.jobs import Report

_NUMBER = struct.Struct("q")
_NEXT, _STOP, _ROOM = (place * _NUMBER.size for place in range(3))


class SharedOrder:
    """Match numbers from a counter in a file that all the referees map."""

    def __init__(self, path: Path, report: Report) -> None:
        with path.open("r+b") as file:
            self._shared = mmap.mmap(file.fileno(), 0)
        self._lock = FileLock(path.with_suffix(".lock"))
        self._report = report

    def get(self, place: int) -> int:
        return int(_NUMBER.unpack_from(self._shared, place)[0])

    def put(self, place: int, number: int) -> None:
        _NUMBER.pack_into(self._shared, place, number)

    @property
    def all_taken(self) -> bool:
        return self.get(_NEXT) >= self.get(_STOP)

    def take(self, most: int) -> range:
        if most <= 0 or self.all_taken:
            return range(0)
        with self._lock.acquire(poll_interval=0.0005):
            start = self.get(_NEXT)
            stop = max(start, min(start + most, self.get(_STOP), self.get(_ROOM)))
            self.put(_NEXT, stop)
        return range(start, stop)

    async def wait_for_room(self) -> None:
        while not self.all_taken and self.get(_NEXT) >= self.get(_ROOM):  # noqa: ASYNC110
            await trio.sleep(0.01)

    def finish(self, number: int, result: Result) -> None:
        self._report(result)

    def close(self) -> None:
        self._shared.close()


@dataclass(frozen=True)
class JoinSeries:
    bots: Sequence[Bot]
    terms: Terms
    order: Path
    logs: Path
    say: Callable[[str], None]
    entries: Sequence[Entry] = ()

    async def run(self, workshop: Workshop, report: Report) -> None:
        async with open_venue(self.logs, self.say, None if workshop.sandbox else LOOPBACK) as venue:
            seats = venue.seat(self.bots, workshop.manner())
            await play_tables([seats], SharedOrder(self.order, report), self.terms, self.say)


async def play_series_together(
    seats: Sequence[Seat],
    others: Sequence[Workshop],
    bots: Sequence[Bot],
    logs: Path,
    matches: int,
    terms: Terms,
    report: Report,
    say: Callable[[str], None],
) -> None:
    """As `play_series`, with one table here and one in a worker for each of `others`."""
    ahead = MOST_UNREPORTED * max(1, len(others) // 4)

    def report_in_order(result: Result) -> None:
        report(result)
        shared.put(_ROOM, int(result.record["id"]) + ahead)

    def collect(result: Result) -> None:
        try:
            in_order.finish(int(result.record["id"]), result)
        except Enough:
            shared.put(_STOP, 0)  # the tables finish what they have, which is not reported

    async def employ(number: int, workshop: Workshop) -> None:
        worker = Worker(workshop)
        try:
            await worker.run(JoinSeries(bots, terms, path, logs / f"table-{number}", say), collect)
        finally:
            await worker.stop()

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "order")
        path.write_bytes(b"".join(map(_NUMBER.pack, (0, matches, ahead))))
        in_order, shared = Order(range(matches), report_in_order), SharedOrder(path, collect)
        with closing(shared):
            async with trio.open_nursery() as nursery:
                for number, workshop in enumerate(others, 2):
                    nursery.start_soon(employ, number, workshop)
                await play_tables([seats], shared, terms, say)
