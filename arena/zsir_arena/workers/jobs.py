"""The jobs that a worker does: building a bot, playing matches, or calling a function."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from zsir_arena.common.errors import BotError, first_error
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.launch.launched_seat import LaunchedSeat
from zsir_arena.launch.program import Program
from zsir_arena.launch.resource_use import ResourceUse
from zsir_arena.records.partner import for_pairs, partner_forfeited
from zsir_arena.referee.blame import Blame, FailedSeat
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.series import Enough
from zsir_arena.stats.forfeits import MOST_FORFEITS_IN_A_ROW, ForfeitsInARow
from zsir_arena.workers.kept_bots import Bot, KeptBots

Report = Callable[[Any], None]
"""A report is given each `Result` of matches, or lines of a build's output."""
_Outcome_co = TypeVar("_Outcome_co", covariant=True)


class Job(Protocol[_Outcome_co]):
    """A job is a plain value, so that it can be sent to another process."""

    @property
    def entrants(self) -> Sequence[Entrant]:
        """The worker needs the snapshots of these entrants."""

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


@dataclass(frozen=True)
class WithMemory(Generic[_Outcome_co]):
    """Do a job with this many bytes for each sandboxed bot."""

    job: Job[_Outcome_co]
    memory: int

    @property
    def entrants(self) -> Sequence[Entrant]:
        return self.job.entrants

    async def run(self, bots: KeptBots, report: Report) -> _Outcome_co:
        await bots.limit_memory(self.memory)
        return await self.job.run(bots, report)


@dataclass(frozen=True)
class Apart(Generic[_Outcome_co]):
    """Do a job whose bots share no process and no output with those of any other job."""

    job: Job[_Outcome_co]

    @property
    def entrants(self) -> Sequence[Entrant]:
        return self.job.entrants

    async def run(self, bots: KeptBots, report: Report) -> _Outcome_co:
        async with bots.apart():
            return await self.job.run(bots, report)


@dataclass(frozen=True)
class StopBots:
    """Give the worker's bots time to finish their last hooks and exit."""

    entrants = ()

    async def run(self, bots: KeptBots, report: Report) -> None:
        await bots.stop_all()


class Played(NamedTuple):
    """This is what came of a `Play` job."""

    winners: Sequence[int] = ()
    """These sides won the matches that were played, in order."""
    first_forfeit: Result | None = None
    """If the job has a partner, that bot's forfeits are apart from this."""
    failed: FailedSeat | None = None
    """This side cut the job short: it was not built, did not start, or hung between matches."""
    was_built: bool = True
    waited: Sequence[float] = ()
    """Each of the job's bots took this many seconds off the clock."""
    logs: Mapping[int, bytes] = {}
    """This holds the end of each version's output, by its id."""
    seconds: float = 0.0
    resource_use: Sequence[ResourceUse] = ()
    """This has each of the job's bots, with zeros unless the job `measures_memory`."""
    partner_forfeits: Sequence[str] = ()
    """The partner forfeited a match for each of these reasons."""

    @property
    def peak_memory(self) -> list[int]:
        """The two sides' own bots held at most this many bytes at one seat."""
        return [use.memory for use in self.resource_use[:2]]


@dataclass(frozen=True)
class Play:
    """Play matches between two sides, and report their results in order."""

    bots: Sequence[Bot]
    """There is one for each seat, or one for each side, which then partners itself."""
    numbers: range
    settings: MatchSettings | Format
    """Given only a format, each run of the job draws a seed, so that no deal is played twice."""
    batches: bool = True
    seconds: float = math.inf
    """The job stops at the first result after this long."""
    most_forfeits: int = MOST_FORFEITS_IN_A_ROW
    """The job stops when a side has forfeited this many matches in a row."""
    keeps_bots: bool = True
    """Their processes may go on to play the worker's next job."""
    reports_results: bool = True
    measures_memory: bool = False
    has_partner: bool = False
    """The last two bots are one partner, whose forfeits never stop the job."""

    @property
    def entrants(self) -> Sequence[Entrant]:
        return [bot for bot in self.bots if isinstance(bot, Entrant)]

    async def run(self, bots: KeptBots, report: Report) -> Played:
        settings = self.settings
        if isinstance(settings, Format):
            settings = MatchSettings.of(settings)
        started = time.monotonic()
        deadline = started + self.seconds
        seats: Sequence[LaunchedSeat] = ()
        winners: list[int] = []
        first_forfeit = None
        partner_forfeits: list[str] = []
        blame, in_a_row = Blame(), ForfeitsInARow(self.most_forfeits)

        def take(result: Result) -> None:
            nonlocal first_forfeit
            for bot in self.bots:
                if isinstance(bot, Program):
                    bot.refuse_an_edit()
            if self.reports_results:
                report(result)
            winners.append(result.record["winner"])
            for seat in seats:
                seat.matches_played += 1
            fault = result.record["fault"]
            if fault and self.has_partner and partner_forfeited(result.record):
                partner_forfeits.append(fault["reason"])
            else:
                in_a_row.add(result.record)
                if fault and not first_forfeit:
                    first_forfeit = result
            if in_a_row.are_too_many(1 - winners[-1]) or time.monotonic() > deadline:
                raise Enough

        by_seat = [self.bots[seat % len(self.bots)] for seat in range(settings.players)]
        try:
            seats = await bots.seat(by_seat, settings.paired, self.batches, blame)
            at_the_table = for_pairs(seats) if self.has_partner else seats
            await bots.play(at_the_table, self.numbers, settings, take, blame)
            resource_use = self._resource_use(seats)
            if not self.keeps_bots:
                await bots.stop_all()
        except Exception as raised:
            if not (blame.failed and isinstance(first_error(raised), BotError)):
                raise
            resource_use = self._resource_use(seats)
            await bots.stop_all(at_once=True)
            if seats and self.has_partner:  # its caller knows the bots by their places in the job
                place = for_pairs(range(len(seats)))[blame.failed.seat]
                blame.failed = blame.failed._replace(seat=place)
        each = len(self.bots)
        waited = [sum(seat.seconds_waited for seat in seats[at::each]) for at in range(each)]
        logs = await bots.take_output()
        seconds = time.monotonic() - started
        return Played(
            winners,
            first_forfeit,
            blame.failed,
            bool(seats),
            waited,
            logs,
            seconds,
            resource_use,
            partner_forfeits,
        )

    def _resource_use(self, seats: Sequence[LaunchedSeat]) -> list[ResourceUse]:
        measured, each = seats if self.measures_memory else (), len(self.bots)
        return [ResourceUse.of(measured[at::each]) for at in range(each)]
