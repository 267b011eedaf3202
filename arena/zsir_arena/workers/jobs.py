"""The jobs that a worker does: building a bot, playing matches, or calling a function."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from zsir_arena.common.errors import BotError, first_error
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.launch.launched_seat import LaunchedSeat
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.series import Enough, play_series
from zsir_arena.stats.tally import MOST_FORFEITS_IN_A_ROW, count_forfeits_in_a_row
from zsir_arena.workers.kept_bots import KeptBots

Report = Callable[[Any], None]
"""Is given each `Result` of matches, or lines of a build's output."""
_Outcome_co = TypeVar("_Outcome_co", covariant=True)


class Job(Protocol[_Outcome_co]):
    """A plain value, so that it can travel."""

    @property
    def entrants(self) -> Sequence[Entrant]:
        """Those whose snapshots the worker needs."""

    async def run(self, bots: KeptBots, report: Report) -> _Outcome_co: ...


@dataclass(frozen=True)
class Compute(Generic[_Outcome_co]):
    """Call a function that would hold up the referee."""

    function: Callable[[], _Outcome_co]
    entrants = ()

    async def run(self, bots: KeptBots, report: Report) -> _Outcome_co:
        return self.function()


@dataclass(frozen=True)
class Build:
    entrants: tuple[Entrant]

    async def run(self, bots: KeptBots, report: Report) -> str:
        """Give the program's remark, if it has one."""
        report("")  # it has begun
        with ExitStack() as held:
            return (await bots.cache.program(*self.entrants, held, report)).remark


class Played(NamedTuple):
    logs: dict[int, bytes]
    """By version, the end of its output."""
    waited: tuple[float, float]
    """The seconds that each side took off the clock."""
    failure: BotError | None
    """The bot that cut it short by failing to start, or by hanging between matches."""


@dataclass(frozen=True)
class Play:
    """Matches between two versions. With four players, each partners itself."""

    entrants: tuple[Entrant, Entrant]
    numbers: range
    format: Format
    batches: bool = True
    seconds: float = math.inf
    """It stops at the first result after this long."""

    async def run(self, bots: KeptBots, report: Report) -> Played:
        # The seed is drawn here, so that a job that is tried again is not dealt again.
        settings, started = MatchSettings(*self.format), time.monotonic()
        seats: list[LaunchedSeat] = []
        failure, forfeits_in_a_row = None, [0, 0]

        def take(result: Result) -> None:
            report(result)
            for seat in seats:
                seat.matches_played += 1
            count_forfeits_in_a_row(forfeits_in_a_row, result.record)
            broken = max(forfeits_in_a_row) >= MOST_FORFEITS_IN_A_ROW
            if broken or time.monotonic() - started > self.seconds:
                raise Enough

        try:
            seats = await bots.seat(self.entrants * (self.format.players // 2), self.batches)
            for seat in seats:
                seat.seconds_waited = 0.0
                seat.keep_for(len(self.numbers))
            await play_series(seats, self.numbers, settings, take, lambda _: None)
            for seat in seats:
                await seat.finish_match()
        except Exception as raised:
            if not isinstance(error := first_error(raised), BotError):
                raise
            failure = error
            await bots.stop_all(at_once=True)
        first, second = (sum(seat.seconds_waited for seat in seats[side::2]) for side in (0, 1))
        return Played(await bots.take_output(), (first, second), failure)
