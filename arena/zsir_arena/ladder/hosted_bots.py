"""Runs hosted bots in the ladder's own process, for their matches against remote ones.

They spend most of a match waiting, so several share one set of cores and take turns to think. The
wait for a turn is off the clock.
"""

import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace

import trio

from zsir.v1 import referee_pb2 as pb
from zsir_arena.bots.cache import BuildCache
from zsir_arena.identity import Entrant
from zsir_arena.referee.seat import Reply, Seat
from zsir_arena.workers.jobs import Build, ends_of, worker_seating
from zsir_arena.workers.pool import Pool

MOST_SEATS = 6


class _TakingTurns:
    takes_batches = False

    def __init__(self, seat: Seat, thinking: trio.Lock) -> None:
        self.entrant, self.log = seat.entrant, seat.log
        self._seat = seat
        self._thinking = thinking

    async def prepare(self) -> None:
        async with self._thinking:
            await self._seat.prepare()

    async def ask(self, turns: list[bytes], seconds: float) -> Reply:
        async with self._thinking:
            return await self._seat.ask(turns, seconds)

    def announce(self, message: pb.PlayResponse) -> None:
        self._seat.announce(message)

    def dismiss(self) -> None:
        self._seat.dismiss()


class HostedBots:
    def __init__(self, cache: BuildCache, builders: Pool) -> None:
        self._cache = cache
        self._builders = builders
        self._thinking = trio.Lock()

    @asynccontextmanager
    async def seat(self, entrant: Entrant, log: Callable[[bytes], None]) -> AsyncIterator[Seat]:
        is_built = self._cache.has_built(entrant)
        if not is_built and (error := await self._builders.run(Build((entrant,)))):
            raise error
        program = await self._cache.program(entrant)
        with tempfile.TemporaryDirectory() as logs:
            async with worker_seating(self._cache, logs) as seating:
                (seat,) = seating.seat(
                    [program], replace(self._cache.launch_options(), batches=False)
                )
                try:
                    yield _TakingTurns(seat, self._thinking)
                    async with self._thinking:
                        await seat.close()
                finally:
                    log(ends_of([seat.log]))
