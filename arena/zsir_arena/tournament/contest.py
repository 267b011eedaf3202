"""What a tournament and a ladder share: results go to a store, and a bot that fails is rested."""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import partial

import trio

from zsir_arena.common.errors import BotError, first_error
from zsir_arena.common.identity import Entrant
from zsir_arena.referee.blame import Blame
from zsir_arena.referee.match import Result
from zsir_arena.scheduling.scheduler import Scheduler
from zsir_arena.store.results import ResultWriter
from zsir_arena.workers.jobs import Job, Played, Report
from zsir_arena.workers.pool import Pool, WorkerLost

_MATCHES_TO_RECOVER = 10


class Absent(Exception):
    """A bot is not there for its next match, or may not play it, which costs it nothing."""


@dataclass(eq=False)
class Pairing:
    """Two entrants play the matches with these numbers at one table."""

    entrants: tuple[Entrant, Entrant]
    numbers: range
    played: int = 0
    forfeited: bool = False
    seconds: list[float] = field(default_factory=lambda: [0.0, 0.0])
    """Each side has held the table for this long, on the clock and off it."""
    blame: Blame = field(default_factory=Blame)


@dataclass
class Contest(Scheduler[Pairing]):
    results: ResultWriter
    _pool: Pool

    def __post_init__(self) -> None:
        super().__init__()

    @abstractmethod
    async def play_matches(self, pairing: Pairing) -> None: ...

    @abstractmethod
    async def worker_lost(self, error: WorkerLost) -> None: ...

    @abstractmethod
    def ended(self, pairing: Pairing) -> None:
        """Note that a pairing is over, whether or not it played all its matches."""

    def is_rested(self, entrant: Entrant) -> bool:
        return self.results.health[entrant.id].resting_until <= trio.current_time()

    def take(self, pairing: Pairing, result: Result) -> None:
        self.take_with_luck(pairing, result, 0.0)

    def take_with_luck(self, pairing: Pairing, result: Result, luck: float) -> None:
        pairing.played += 1
        if result.record["fault"]:
            pairing.forfeited = True
        sides = pairing.entrants[0].id, pairing.entrants[1].id
        self.results.take(sides, result, pairing.played > _MATCHES_TO_RECOVER, luck)

    async def play_in_pool(
        self, pairing: Pairing, job: Job[Played], take: Report | None = None
    ) -> None:
        played = await self._pool.run(job, take or partial(self.take, pairing))
        for version, output in played.logs.items():
            self.results.log(version, output)
        for side, seconds in enumerate(played.waited):
            pairing.seconds[side] += seconds
        if played.failed:
            pairing.blame.failed = played.failed
            raise played.failed.error

    async def play(self, pairing: Pairing) -> None:
        try:
            await self.play_matches(pairing)
            if pairing.played and not pairing.forfeited:
                for entrant in pairing.entrants:
                    self.results.health[entrant.id].played_out(recovered=True)
        except* (Absent, BotError, WorkerLost) as raised:  # even along with a cancellation
            if failed := pairing.blame.failed:
                self.results.blame(pairing.entrants[failed.side].id, failed.error)
            error = first_error(raised)
            if isinstance(error, WorkerLost):
                await self.worker_lost(error)
        finally:
            self.ended(pairing)
