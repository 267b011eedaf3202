"""What a tournament and a ladder share: results go to a store, and a bot that fails is rested."""

import math
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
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


Orders = Sequence[Sequence[int]]
"""Each order has, for each side or seat, the place of its bot among a pairing's entrants."""

ONE_ORDER: Orders = [(0, 1)]
EVERY_PARTNER: Orders = [(0, 1, 2, 3), (0, 2, 3, 1), (0, 3, 1, 2)]
SAME_PARTNERS: Orders = [(0, 1, 2, 3), (0, 1, 3, 2), (1, 0, 2, 3), (1, 0, 3, 2)]
"""The first two bots play each other beside each of the others, and from each of their seats."""


@dataclass(eq=False)
class Pairing:
    """Two entrants, or four in mixed sides, play the matches with these numbers at one table."""

    entrants: tuple[Entrant, ...]
    numbers: range
    orders: Orders = field(default_factory=lambda: ONE_ORDER)
    played: int = 0
    forfeited: bool = False
    seconds: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    """Each version has held the table for this long, on the clock and off it."""
    blame: Blame = field(default_factory=Blame)
    withheld: list[Callable[[], None]] | None = None
    """If this is a list, the storing of each result waits in it until the pairing ends."""

    def __post_init__(self) -> None:
        self.lineup = self.entrants
        """This has the entrants in the order in which they sit now."""

    def parts(self) -> Iterator[range]:
        """Seat the entrants in each order in turn, and give the numbers that they play in it."""
        each = math.ceil(len(self.numbers) / len(self.orders))
        for part, order in enumerate(self.orders):
            self.lineup = tuple(self.entrants[place] for place in order)
            if numbers := self.numbers[part * each : (part + 1) * each]:
                yield numbers

    def in_seat(self, seat: int) -> Entrant:
        return self.lineup[seat % len(self.lineup)]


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
        lineup, proven = tuple(e.id for e in pairing.lineup), pairing.played > _MATCHES_TO_RECOVER
        keep = partial(self.results.take, lineup, result, proven, luck)
        if pairing.withheld is None:
            keep()
        else:
            pairing.withheld.append(keep)

    async def play_in_pool(
        self, pairing: Pairing, job: Job[Played], take: Report | None = None
    ) -> None:
        played = await self._pool.run(job, take or partial(self.take, pairing))
        for version, output in played.logs.items():
            self.results.log(version, output)
        for at, seconds in enumerate(played.waited):
            pairing.seconds[pairing.in_seat(at).id] += seconds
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
                self.results.blame(pairing.in_seat(failed.seat).id, failed.error)
            error = first_error(raised)
            if isinstance(error, WorkerLost):
                await self.worker_lost(error)
        finally:
            for keep in pairing.withheld or ():
                keep()
            self.ended(pairing)
