"""The schedule of `zsir match`: shares a run's matches between its tables.

The first table is in the command's own process, so that a short run waits for no worker. It takes
matches from the run's order as it needs them. Each other table is a worker, which is given a share
of them at a time. All results go through that order, and so are counted by their numbers.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import trio

from zsir_arena.common.errors import SourceChanged
from zsir_arena.common.notices import say
from zsir_arena.launch.program import Program
from zsir_arena.launch.resource_use import ResourceUse
from zsir_arena.records.partner import for_pairs
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.order import Order
from zsir_arena.referee.seat import Seat
from zsir_arena.referee.series import Enough
from zsir_arena.referee.table import LARGEST_BATCH, Table
from zsir_arena.scheduling.scheduler import Scheduler
from zsir_arena.workers.jobs import Play, StopBots
from zsir_arena.workers.pool import Worker, stop_workers

# A shorter run may be over before a worker could join it, so at first none is started.
_MANY_MATCHES = 200
_SHORT_RUN_SECONDS = 0.3
# Later results wait for a share, which delays a test's verdict. So a share takes only a small part
# of the run's time so far, within these limits.
_PART_OF_THE_RUN = 0.02
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.04, 1.0
_LARGEST_SHARE = 2 * LARGEST_BATCH
_GROWTH = 8  # of a share over the last one, whose few matches may have been quick by chance


@dataclass(eq=False)
class _WorkerTable:
    worker: Worker
    pace_size: int = 1
    """It plays about this many matches in the time that a share should take."""
    shares: int = 0
    matches: int = 0
    """It has been given this many shares, and this many matches, that it has not finished."""
    last_finished: float = -math.inf


class _Share(NamedTuple):
    table: _WorkerTable
    numbers: range


class Tables(Scheduler[_Share]):
    _shortest_seconds = _SHORTEST_SECONDS

    def __init__(
        self,
        bots: Sequence[Program],
        settings: MatchSettings,
        batches: bool,
        numbers: range,
        report: Callable[[Result], None],
        has_partner: bool = False,
        note_use: Callable[[Program, ResourceUse], None] | None = None,
    ) -> None:
        """`report` is given the results in order, and may raise `Enough`.

        `note_use` is given what each bot has used at a worker's table, after each share.
        """
        super().__init__()
        self._bots = bots
        self._settings = settings
        self._has_partner = has_partner
        self._note_use = note_use
        self._job = self._job_for(bots, batches)
        self._report = report
        self._order = Order(numbers, self._report_in_order)
        self._workers: Sequence[Worker] = ()
        self._tables: list[_WorkerTable] = []
        self._joining = trio.CancelScope()
        self._started = trio.current_time()
        self._has_enough = self._waits_for_room = False

    def _job_for(self, bots: Sequence[Program], batches: bool) -> Play:
        """Give the job that a worker's table does, as yet with no matches."""
        return Play(
            bots,
            range(0),
            self._settings,
            batches,
            measures_memory=bool(self._note_use),
            has_partner=self._has_partner,
        )

    async def _play_at_the_first(self, seats: Sequence[Seat]) -> None:
        if self._has_partner:
            seats = for_pairs(seats)
        await Table(seats, self._settings, self._order, say).play()

    def _finish(self, result: Result) -> None:
        if self._has_enough:
            raise Enough
        self._order.finish(int(result.record["id"]), result)

    async def play_all(
        self, first_table: Sequence[Seat], make_workers: Callable[[], Sequence[Worker]]
    ) -> None:
        try:
            async with trio.open_nursery() as playing:
                playing.start_soon(self.run)
                playing.start_soon(self._add_tables, make_workers)
                with suppress(Enough):
                    await self._play_at_the_first(first_table)
                self._joining.cancel()
                self.changed()
            async with trio.open_nursery() as leaving:
                for table in self._tables:
                    leaving.start_soon(table.worker.run, StopBots())
        finally:
            await stop_workers(self._workers)

    def is_over(self) -> bool:
        return self._order.all_taken

    def next_to_play(self) -> _Share | None:
        self._waits_for_room = False
        for table in self._tables:
            if size := self._next_size(table):
                numbers = self._order.take(size)
                if not numbers:
                    self._waits_for_room = True
                    return None
                table.shares += 1
                table.matches += len(numbers)
                return _Share(table, numbers)
        return None

    def _next_size(self, table: _WorkerTable) -> int:
        """Say how many more matches to give this table now."""
        # Bots that take batches need as many matches at once as the first table has open.
        at_the_first = self._order.in_play - sum(other.matches for other in self._tables)
        size = max(table.pace_size, at_the_first)
        # Quick bots have a second share waiting, so that they lose no time between two.
        if table.shares >= (2 if size > 1 else 1):
            return 0
        # No table gets more than its part of what remains, so that they finish together.
        part = (self._order.left + self._order.in_play) // (1 + len(self._workers))
        return max(min(size, part - table.matches), 0 if table.shares else 1)

    async def play(self, share: _Share) -> None:
        table, given = share.table, trio.current_time()
        await self._play_at(table, share.numbers)
        took = trio.current_time() - max(given, table.last_finished)
        table.shares -= 1
        table.last_finished = trio.current_time()
        table.pace_size = self._pace_size(len(share.numbers), took)

    def _pace_size(self, last_size: int, last_seconds: float) -> int:
        part = (trio.current_time() - self._started) * _PART_OF_THE_RUN
        seconds = min(max(part, self._shortest_seconds), _LONGEST_SECONDS)
        growth = seconds / max(last_seconds, seconds / _GROWTH)
        return min(max(1, int(last_size * growth)), _LARGEST_SHARE)

    async def _play_at(self, table: _WorkerTable, numbers: range) -> None:
        def collect(result: Result) -> None:
            table.matches -= 1
            self._finish(result)

        played = await table.worker.run(replace(self._job, numbers=numbers), collect)
        if self._note_use:
            for bot, use in zip(self._bots, played.resource_use, strict=True):
                self._note_use(bot, use)
        if played.failed:
            raise played.failed.error

    async def _add_tables(self, make_workers: Callable[[], Sequence[Worker]]) -> None:
        with self._joining:
            if self._order.left < _MANY_MATCHES:
                await trio.sleep(_SHORT_RUN_SECONDS)
            if self._order.all_taken:
                return
            self._workers = make_workers()
            self._order.most_unreported += 2 * _LARGEST_SHARE * len(self._workers)
            async with trio.open_nursery() as nursery:
                for worker in self._workers:
                    nursery.start_soon(self._add_table, worker)

    async def _add_table(self, worker: Worker) -> None:
        """Start its bots before it is given a match, so that no result waits for that."""
        table = _WorkerTable(worker)
        try:
            await self._play_at(table, range(0))
        except SourceChanged as error:
            if any(bot.in_place and bot.changed_source() for bot in self._bots):
                raise
            # The others began before the change.
            say(f"One table fewer plays, as {error.name} has written to {error.file.name}.")
            return
        self._tables.append(table)
        self.changed()

    def _report_in_order(self, result: Result) -> None:
        if self._order.all_taken:
            self._joining.cancel()  # no match is left for a worker that is still starting
        if self._waits_for_room:
            self.changed()
        try:
            self._report(result)
        except Enough:
            self._has_enough = True
            self._order.close()
            raise
