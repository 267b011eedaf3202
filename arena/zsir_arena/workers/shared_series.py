"""Shares one run's matches between a table in this process and those of a pool."""

import math
import mmap
import struct
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import trio
from filelock import FileLock

from zsir_arena.common.errors import SourceChanged
from zsir_arena.common.system import move_to_core
from zsir_arena.common.text import say
from zsir_arena.launch.program import Program
from zsir_arena.launch.seating import open_seating
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.order import MOST_UNREPORTED, Order
from zsir_arena.referee.seat import Seat
from zsir_arena.referee.series import Enough
from zsir_arena.referee.table import Table
from zsir_arena.workers.jobs import Report
from zsir_arena.workers.kept_bots import KeptBots
from zsir_arena.workers.pool import LocalPool

_NEXT, _STOP, _ROOM = range(3)
# The lock is slow beside a quick match, so a table that comes back this soon takes some to spare.
_SOON_SECONDS = 0.02
_SPARE = 8
_MOVING_SECONDS = 0.02
# A shorter run may be over before a worker could join it, so at first none is started.
_MANY_MATCHES = 200
_SHORT_RUN_SECONDS = 0.3


class SharedOrder:
    """Match numbers from a counter in a file that all referees map. Results pass straight on."""

    def __init__(self, path: Path, report: Report) -> None:
        with path.open("r+b") as file:
            self.numbers = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
        self._lock = FileLock(path.with_suffix(".lock"))
        self._report = report
        self._own = range(0)
        self._taken_at = -math.inf

    @property
    def all_taken(self) -> bool:
        following = self._own.start if self._own else self.numbers[_NEXT]
        return following >= self.numbers[_STOP]

    def take(self, most: int) -> range:
        if most <= 0 or self.all_taken:
            return range(0)
        if not self._own:
            soon, self._taken_at = (
                time.monotonic() - self._taken_at < _SOON_SECONDS,
                time.monotonic(),
            )
            with self._lock.acquire(poll_interval=0.0005):
                start, last = self.numbers[_NEXT], min(self.numbers[_STOP], self.numbers[_ROOM])
                self._own = range(start, max(start, min(start + most + _SPARE * soon, last)))
                self.numbers[_NEXT] = self._own.stop
        taken, self._own = self._own[:most], self._own[most:]
        return taken

    async def wait_for_room(self) -> None:
        while not (self._own or self.all_taken or self.numbers[_NEXT] < self.numbers[_ROOM]):  # noqa: ASYNC110
            await trio.sleep(0.01)

    def finish(self, number: int, result: Result) -> None:
        self._report(result)

    def close(self) -> None:
        self.numbers.release()  # which unmaps the file


@dataclass(frozen=True)
class JoinSeries:
    bots: Sequence[Program]
    settings: MatchSettings
    logs: Path
    batches: bool
    core: int | None
    """Its table's, if the run has every core."""
    order: Path = Path()
    entrants = ()

    async def run(self, bots: KeptBots, report: Report) -> None:
        order, cache = SharedOrder(self.order, report), bots.cache
        if order.all_taken:
            return
        options = replace(cache.launch_options(), batches=self.batches)
        async with open_seating(self.logs, sandboxed=bool(cache.sandbox)) as seating:
            seats = seating.seat_table(self.bots, options, self.settings.paired)
            try:
                for seat in seats:  # one at a time, as the other cores have clocks running
                    await seat.prepare()
            except SourceChanged as error:
                if any(bot.in_place and bot.changed_source() for bot in self.bots):
                    raise
                # The others began before the change.
                say(f"One table fewer plays, as {error.name} has written to {error.file.name}.")
                return
            await self.play(seats, order)

    async def play(self, seats: Sequence[Seat], order: SharedOrder) -> None:
        async with trio.open_nursery() as nursery:
            if self.core is not None:
                nursery.start_soon(_stay_near, self.core)
            await Table(seats, self.settings, order, say).play()
            nursery.cancel_scope.cancel()


async def _stay_near(core: int) -> None:
    """Quick bots follow their referee. Left alone, two referees often end up on one core."""
    while True:
        move_to_core(core)
        await trio.sleep(_MOVING_SECONDS)


async def play_series_together(
    seats: Sequence[Seat],
    open_pool: Callable[[], LocalPool],
    job: JoinSeries,
    numbers: range,
    report: Report,
) -> None:
    """As `play_series`, with these seats here and one more table for each of the pool's workers."""
    idle, ahead = set[trio.CancelScope](), MOST_UNREPORTED

    def report_in_order(result: Result) -> None:
        report(result)
        shared.numbers[_ROOM] = int(result.record["id"]) + ahead
        if int(result.record["id"]) == numbers[-1]:
            raise Enough

    def collect(result: Result) -> None:
        try:
            in_order.finish(int(result.record["id"]), result)
        except Enough:
            shared.numbers[_STOP] = 0  # the tables finish what they have, which is not reported
            for scope in idle:
                scope.cancel()

    async def add_tables() -> None:
        nonlocal ahead
        with trio.CancelScope() as waiting:
            idle.add(waiting)
            await trio.sleep(0 if len(numbers) >= _MANY_MATCHES else _SHORT_RUN_SECONDS)
        if not shared.all_taken:
            async with open_pool() as pool, trio.open_nursery() as nursery:
                ahead *= max(1, pool.size // 4)
                for number in range(1, 1 + pool.size):
                    nursery.start_soon(add_table, pool, number)

    async def add_table(pool: LocalPool, number: int) -> None:
        def take(result: Result) -> None:
            idle.discard(loading)  # it has played, so its bots are given time to exit
            collect(result)

        with trio.CancelScope() as loading:
            idle.add(loading)
            logs, core = job.logs / f"table-{number + 1}", None if job.core is None else number
            await pool.run(replace(job, order=path, logs=logs, core=core), take)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "order")
        path.write_bytes(struct.pack("3q", numbers.start, numbers.stop, numbers.start + ahead))
        in_order, shared = Order(numbers, report_in_order), SharedOrder(path, collect)
        with closing(shared):
            async with trio.open_nursery() as nursery:
                nursery.start_soon(add_tables)
                await job.play(seats, shared)
