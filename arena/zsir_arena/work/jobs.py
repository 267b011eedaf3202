"""What a worker can be asked to do. A job is a plain value, so that it can travel."""

import math
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from zsir_arena.errors import BotError, first_error
from zsir_arena.hosting.venue import Venue, open_venue
from zsir_arena.hosting.workshop import Entry, Workshop
from zsir_arena.referee.clock import Clock
from zsir_arena.referee.match import Result, Terms
from zsir_arena.series import Enough, play_series
from zsir_arena.stats.tally import MOST_FORFEITS_IN_A_ROW, Tally
from zsir_arena.transport.address import LOOPBACK
from zsir_arena.workbench.checking import Checker, Finding
from zsir_arena.workbench.future import LaterResponse

Report = Callable[[Result], None]
_Outcome_co = TypeVar("_Outcome_co", covariant=True)
_LOG_BYTES = 64 * 1024


class Job(Protocol[_Outcome_co]):
    @property
    def entries(self) -> Sequence[Entry]:
        """Those whose snapshots the worker needs."""

    async def run(self, workshop: Workshop, report: Report) -> _Outcome_co: ...


def quiet_venue(workshop: Workshop, logs: str) -> AbstractAsyncContextManager[Venue]:
    """Notices of restarts also go to the bots' logs, which is where their authors look."""
    return open_venue(Path(logs), lambda _: None, None if workshop.sandbox else LOOPBACK)


@dataclass(frozen=True)
class Prepare:
    """Build a version and, given a clock, check it. Gives what is wrong with it, if anything."""

    entry: Entry
    check_on: Clock | None = None

    @property
    def entries(self) -> Sequence[Entry]:
        return [self.entry]

    async def run(self, workshop: Workshop, report: Report) -> BotError | None:
        try:
            program = await workshop.program(self.entry)
        except BotError as error:
            return error
        findings: list[Finding] = []
        if self.check_on:
            with tempfile.TemporaryDirectory() as logs:
                async with quiet_venue(workshop, logs) as venue:
                    (seat,) = venue.seat(
                        [program], replace(workshop.manner(), spoken=LaterResponse)
                    )
                    await Checker(seat, self.check_on, findings.append, thorough=False).check()
        if failed := next((finding for finding in findings if finding.trouble), None):
            trouble = f'failed the check "{failed.situation}": {failed.trouble}'
            return BotError(self.entry.name, trouble, failed.explanation)
        return None


class Played(NamedTuple):
    logs: tuple[bytes, bytes]
    """The end of each side's output."""
    failure: BotError | None
    """The bot that cut it short by failing to start."""


@dataclass(frozen=True)
class Play:
    """Matches between two versions. With four players, each partners itself."""

    entries: tuple[Entry, Entry]
    numbers: range
    players: int
    target: int
    clock: Clock
    batches: bool = True
    seconds: float = math.inf
    """It stops at the first result after this long."""

    async def run(self, workshop: Workshop, report: Report) -> Played:
        # The seed is drawn here, so that a job that is tried again is not dealt again.
        terms, tally = Terms(self.players, self.target, self.clock), Tally()
        logs: list[Path | None] = []
        started = time.monotonic()

        def take(result: Result) -> None:
            report(result)
            tally.add(result.record, result.movers)
            broken = max(tally.forfeits_in_a_row) >= MOST_FORFEITS_IN_A_ROW
            if broken or time.monotonic() - started > self.seconds:
                raise Enough

        with tempfile.TemporaryDirectory() as folder:
            failure, manner = None, replace(workshop.manner(), batches=self.batches)
            try:
                programs = [await workshop.program(entry) for entry in self.entries]
                async with quiet_venue(workshop, folder) as venue:
                    seats = venue.seat(programs * (self.players // 2), manner)
                    logs = [seat.log for seat in seats]
                    await play_series([seats], self.numbers, terms, take, venue.say)
            except Exception as raised:
                if not isinstance(error := first_error(raised), BotError):
                    raise
                failure = error
            return Played((ends_of(logs[0::2]), ends_of(logs[1::2])), failure)


def ends_of(logs: Sequence[Path | None]) -> bytes:
    return b"".join(log.read_bytes()[-_LOG_BYTES:] for log in logs if log)
