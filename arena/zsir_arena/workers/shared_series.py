"""Shares one run's matches among several referee processes, as one can feed only a core or two."""

import mmap
import struct
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import trio
from filelock import FileLock

from zsir_arena.bots.cache import BuildCache
from zsir_arena.launch.program import Program
from zsir_arena.launch.seating import open_seating
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.order import MOST_UNREPORTED, Order
from zsir_arena.referee.seat import Seat
from zsir_arena.referee.series import Enough, play_tables
from zsir_arena.text import say
from zsir_arena.transport.address import LOOPBACK
from zsir_arena.workers.jobs import Report
from zsir_arena.workers.pool import Worker

_NEXT, _STOP, _ROOM = range(3)


class SharedOrder:
    """Match numbers from a counter in a file that all referees map. Results pass straight on."""

    def __init__(self, path: Path, report: Report) -> None:
        with path.open("r+b") as file:
            self.numbers = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
        self._lock = FileLock(path.with_suffix(".lock"))
        self._report = report

    @property
    def all_taken(self) -> bool:
        return self.numbers[_NEXT] >= self.numbers[_STOP]

    def take(self, most: int) -> range:
        if most <= 0 or self.all_taken:
            return range(0)
        with self._lock.acquire(poll_interval=0.0005):
            start = self.numbers[_NEXT]
            stop = max(start, min(start + most, self.numbers[_STOP], self.numbers[_ROOM]))
            self.numbers[_NEXT] = stop
        return range(start, stop)

    async def wait_for_room(self) -> None:
        while not self.all_taken and self.numbers[_NEXT] >= self.numbers[_ROOM]:  # noqa: ASYNC110
            await trio.sleep(0.01)

    def finish(self, number: int, result: Result) -> None:
        self._report(result)

    def close(self) -> None:
        self.numbers.release()  # which unmaps the file


@dataclass(frozen=True)
class JoinSeries:
    bots: Sequence[Program]
    settings: MatchSettings
    order: Path
    logs: Path
    batches: bool
    entrants = ()

    async def run(self, cache: BuildCache, report: Report) -> None:
        async with open_seating(self.logs, None if cache.sandbox else LOOPBACK) as seating:
            seats = seating.seat(self.bots, replace(cache.launch_options(), batches=self.batches))
            await play_tables([seats], SharedOrder(self.order, report), self.settings, say)


async def play_series_together(
    seats: Sequence[Seat],
    others: Sequence[BuildCache],
    bots: Sequence[Program],
    logs: Path,
    matches: int,
    settings: MatchSettings,
    batches: bool,
    report: Report,
) -> None:
    """As `play_series`, with one table here and one in a worker for each of `others`."""
    ahead = MOST_UNREPORTED * max(1, len(others) // 4)

    def report_in_order(result: Result) -> None:
        report(result)
        shared.numbers[_ROOM] = int(result.record["id"]) + ahead

    def collect(result: Result) -> None:
        try:
            in_order.finish(int(result.record["id"]), result)
        except Enough:
            shared.numbers[_STOP] = 0  # the tables finish what they have, which is not reported

    async def add_table(number: int, cache: BuildCache) -> None:
        worker = Worker(cache)
        job = JoinSeries(bots, settings, path, logs / f"table-{number}", batches)
        try:
            await worker.run(job, collect)
        finally:
            await worker.stop()

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "order")
        path.write_bytes(struct.pack("3q", 0, matches, ahead))
        in_order, shared = Order(range(matches), report_in_order), SharedOrder(path, collect)
        with closing(shared):
            async with trio.open_nursery() as nursery:
                for number, cache in enumerate(others, 2):
                    nursery.start_soon(add_table, number, cache)
                await play_tables([seats], shared, settings, say)
