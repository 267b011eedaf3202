"""The bots of a worker that is one of the tables of `zsir match`, for the whole of that run.

They are treated as those of the run's first table are: their logs stay in its folder, its user is
told of their restarts, and they may take their time between matches.
"""

import math
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import trio

from zsir_arena.common.notices import say
from zsir_arena.common.system import move_to_core
from zsir_arena.launch.launched_seat import LaunchedSeat
from zsir_arena.launch.program import Program
from zsir_arena.launch.seating import Seating, open_seating
from zsir_arena.referee.blame import Blame
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.series import play_series
from zsir_arena.referee.table import BatchSize
from zsir_arena.workers.kept_bots import Bot, KeptBots

if TYPE_CHECKING:
    from zsir_arena.bots.cache import BuildCache

_MOVING_SECONDS = 0.02


class MatchTable(NamedTuple):
    logs: Path
    core: int | None
    """Its referee stays near this core. There is one only if the run has every core."""

    @asynccontextmanager
    async def open_bots(self, cache: "BuildCache") -> AsyncIterator[KeptBots]:
        async with (
            open_seating(self.logs, sandboxed=bool(cache.sandbox)) as seating,
            staying_near(self.core),
        ):
            yield _MatchBots(cache, seating)


class _MatchBots(KeptBots):
    idle_seconds = math.inf

    def __init__(self, cache: "BuildCache", seating: Seating) -> None:
        super().__init__(cache, seating)
        self._table: list[LaunchedSeat] = []
        self._batch_sizes: dict[str, BatchSize] = {}

    async def seat(
        self, bots: Sequence[Bot], paired: bool, batches: bool, blame: Blame
    ) -> Sequence[LaunchedSeat]:
        """Give the seats that the first job was given, since every job has the same bots."""
        if not self._table:
            programs = [bot for bot in bots if isinstance(bot, Program)]
            # They start one at a time, as the other cores have clocks running.
            options = replace(self.cache.launch_options(), batches=batches, loading=trio.Lock())
            options = replace(options, measures_memory=bool(self.cache.sandbox))
            seats = self._seating.seat_table(programs, options, paired)
            self._table = [seat for seat in seats if isinstance(seat, LaunchedSeat)]
        return self._table

    async def play(
        self,
        seats: Sequence[LaunchedSeat],
        numbers: range,
        settings: MatchSettings,
        report: Callable[[Result], None],
        blame: Blame,
    ) -> None:
        await play_series(seats, numbers, settings, report, say, blame, self._batch_sizes)

    async def stop_all(self, at_once: bool = False) -> None:
        async with trio.open_nursery() as nursery:
            for seat in self._table:
                if at_once:
                    seat.dismiss()
                nursery.start_soon(seat.close)

    async def take_output(self) -> dict[int, bytes]:
        """Give nothing, as the output stays in the logs."""
        return {}


@asynccontextmanager
async def staying_near(core: int | None) -> AsyncIterator[None]:
    """Quick bots follow their referee. Left alone, two referees often end up on one core."""

    async def keep_returning(core: int) -> None:
        while True:
            move_to_core(core)
            await trio.sleep(_MOVING_SECONDS)

    async with trio.open_nursery() as nursery:
        if core is not None:
            nursery.start_soon(keep_returning, core)
        yield
        nursery.cancel_scope.cancel()
