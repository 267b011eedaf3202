"""The jobs that a worker does: building a bot, playing matches, or calling a function."""

import math
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

from zsir_arena.bots.cache import BuildCache
from zsir_arena.errors import BotError, first_error
from zsir_arena.identity import Entrant
from zsir_arena.launch.seating import Seating, open_seating
from zsir_arena.referee.format import Format
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.series import Enough, play_series
from zsir_arena.stats.tally import MOST_FORFEITS_IN_A_ROW, Tally
from zsir_arena.transport.address import LOOPBACK

Report = Callable[[Result], None]
_Outcome_co = TypeVar("_Outcome_co", covariant=True)
_LOG_BYTES = 64 * 1024


class Job(Protocol[_Outcome_co]):
    """A plain value, so that it can travel."""

    @property
    def entrants(self) -> Sequence[Entrant]:
        """Those whose snapshots the worker needs."""

    async def run(self, cache: BuildCache, report: Report) -> _Outcome_co: ...


def worker_seating(
    cache: BuildCache, logs: Path | None = None
) -> AbstractAsyncContextManager[Seating]:
    """Notices of restarts also go to the bots' logs, which is where their authors look."""
    return open_seating(logs, None if cache.sandbox else LOOPBACK, say=lambda _: None)


@dataclass(frozen=True)
class Compute(Generic[_Outcome_co]):
    """Call a function that would hold up the referee."""

    function: Callable[[], _Outcome_co]
    entrants = ()

    async def run(self, cache: BuildCache, report: Report) -> _Outcome_co:
        return self.function()


@dataclass(frozen=True)
class Build:
    entrants: tuple[Entrant]

    async def run(self, cache: BuildCache, report: Report) -> None:
        await cache.program(*self.entrants)


class Played(NamedTuple):
    logs: tuple[bytes, bytes]
    """The end of each side's output."""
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

    async def run(self, cache: BuildCache, report: Report) -> Played:
        # The seed is drawn here, so that a job that is tried again is not dealt again.
        settings, tally = MatchSettings(*self.format), Tally()
        logs: list[Path | None] = []
        started = time.monotonic()

        def take(result: Result) -> None:
            report(result)
            tally.add(result.record, result.movers)
            broken = max(tally.forfeits_in_a_row) >= MOST_FORFEITS_IN_A_ROW
            if broken or time.monotonic() - started > self.seconds:
                raise Enough

        with tempfile.TemporaryDirectory() as folder:
            failure = None
            options = replace(cache.launch_options(), batches=self.batches, may_hang=False)
            try:
                programs = [await cache.program(entrant) for entrant in self.entrants]
                async with worker_seating(cache, Path(folder)) as seating:
                    seats = seating.seat(programs * (self.format.players // 2), options)
                    logs = [seat.log for seat in seats]
                    await play_series([seats], self.numbers, settings, take, seating.context.say)
            except Exception as raised:
                if not isinstance(error := first_error(raised), BotError):
                    raise
                failure = error
            return Played((ends_of(logs[0::2]), ends_of(logs[1::2])), failure)


def ends_of(logs: Sequence[Path | None]) -> bytes:
    return b"".join(log.read_bytes()[-_LOG_BYTES:] for log in logs if log)
