"""The loop under tournaments and ladders: starts pairings while there are tables for them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import trio

from zsir_arena.common.errors import BotError, first_error
from zsir_arena.common.identity import Entrant
from zsir_arena.referee.match import Result
from zsir_arena.store.results import ResultWriter
from zsir_arena.workers.jobs import Play, Report
from zsir_arena.workers.pool import Pool, WorkerLost

_MATCHES_TO_RECOVER = 10
_RECHECK_SECONDS = 1.0  # a rest can end, and a cluster can grow, with no word of it


class Absent(Exception):
    """A bot is not there for its next match, or may not play it, which costs it nothing."""


@dataclass(eq=False)
class Pairing:
    entrants: tuple[Entrant, Entrant]
    numbers: range
    """Of its matches."""
    played: int = 0
    forfeited: bool = False
    seconds: list[float] = field(default_factory=lambda: [0.0, 0.0])
    """For which each side held the table, on the clock and off it."""


@dataclass
class Scheduler(ABC):
    """A subclass says who plays next, and when it is all over."""

    results: ResultWriter
    _pool: Pool
    pause_seconds = 0.0
    """Between two pairings' starts."""

    def __post_init__(self) -> None:
        self.playing: list[Pairing] = []
        self._changed = trio.Event()

    @abstractmethod
    def next_pairing(self) -> Pairing | None:
        """None if no table is free, or nobody can play now."""

    @abstractmethod
    async def play(self, pairing: Pairing) -> None: ...

    @abstractmethod
    async def worker_lost(self, error: WorkerLost) -> None: ...

    @abstractmethod
    def ended(self, pairing: Pairing) -> None:
        """However it did."""

    def is_over(self) -> bool:
        return False

    def changed(self) -> None:
        """Someone may be able to play who could not."""
        self._changed.set()

    async def wait_until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._changed = trio.Event()
            await self._changed.wait()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            while self.playing or not self.is_over():
                self._changed = trio.Event()
                if pairing := self.next_pairing():
                    self.playing.append(pairing)
                    nursery.start_soon(self._see_through, pairing)
                else:
                    with trio.move_on_after(_RECHECK_SECONDS):
                        await self._changed.wait()
                await trio.sleep(self.pause_seconds)

    def is_rested(self, entrant: Entrant) -> bool:
        return self.results.health[entrant.id].resting_until <= trio.current_time()

    def take(self, pairing: Pairing, result: Result) -> None:
        pairing.played += 1
        pairing.forfeited |= bool(result.record["fault"])
        sides = pairing.entrants[0].id, pairing.entrants[1].id
        self.results.take(sides, result, proven=pairing.played > _MATCHES_TO_RECOVER)

    async def play_in_pool(self, pairing: Pairing, job: Play, take: Report | None = None) -> None:
        played = await self._pool.run(job, take or partial(self.take, pairing))
        for version, output in played.logs.items():
            self.results.log(version, output)
        for side, seconds in enumerate(played.waited):
            pairing.seconds[side] += seconds
        if played.failure:
            raise played.failure

    async def _see_through(self, pairing: Pairing) -> None:
        try:
            await self.play(pairing)
            for entrant in pairing.entrants if pairing.played and not pairing.forfeited else ():
                self.results.health[entrant.id].played_out(recovered=True)
        except* (Absent, BotError, WorkerLost) as raised:  # even along with a cancellation
            error = first_error(raised)
            for entrant in pairing.entrants:
                if isinstance(error, BotError) and entrant.name == error.name:
                    self.results.blame(entrant.id, error)
            if isinstance(error, WorkerLost):
                await self.worker_lost(error)
        finally:
            self.playing.remove(pairing)
            self.ended(pairing)
            self.changed()
