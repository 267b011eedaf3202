"""Hosted bots that face remote ones.

They spend most of a match waiting, so several share one set of cores and take turns to think. The
wait for a turn is off the clock.
"""

import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import trio

from zsir.v1 import referee_pb2 as pb
from zsir_arena.errors import BotError
from zsir_arena.hosting.workshop import Entry, Workshop
from zsir_arena.referee.seat import Entrant, Reply, Seat
from zsir_arena.work.crew import Crew
from zsir_arena.work.jobs import Prepare, ends_of, quiet_venue

MOST_SEATS = 6


class _TakingTurns:
    def __init__(self, seat: Seat, floor: trio.Lock) -> None:
        self._seat = seat
        self._floor = floor

    @property
    def entrant(self) -> Entrant:
        return self._seat.entrant

    @property
    def log(self) -> Path | None:
        return self._seat.log

    async def prepare(self) -> None:
        async with self._floor:
            await self._seat.prepare()

    async def ask(self, turns: list[bytes], seconds: float) -> Reply:
        async with self._floor:
            return await self._seat.ask(turns, seconds)

    def announce(self, message: pb.PlayResponse) -> None:
        self._seat.announce(message)

    def dismiss(self) -> None:
        self._seat.dismiss()


class House:
    def __init__(self, workshop: Workshop, builders: Crew) -> None:
        self._workshop = workshop
        self._builders = builders
        self._floor = trio.Lock()

    @asynccontextmanager
    async def seat(self, entry: Entry, log: Callable[[bytes], None]) -> AsyncIterator[Seat]:
        if not self._workshop.has_built(entry):
            error: BotError | None = await self._builders.run(Prepare(entry))
            if error:
                raise error
        program = await self._workshop.program(entry)
        with tempfile.TemporaryDirectory() as logs:
            async with quiet_venue(self._workshop, logs) as venue:
                (seat,) = venue.seat([program], replace(self._workshop.manner(), batches=False))
                try:
                    yield _TakingTurns(seat, self._floor)
                    async with self._floor:
                        await seat.close()
                finally:
                    log(ends_of([seat.log]))
