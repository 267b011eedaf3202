"""Measures how long a bot takes to start, to move and to get from one match to the next."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from operator import sub
from random import Random
from statistics import fmean, median
from typing import NamedTuple

import trio

from zsir import Ending
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.launch.launched_seat import LaunchedSeat
from zsir_arena.launch.program import Program
from zsir_arena.referee.match import MatchSettings
from zsir_arena.referee.seat import Fault
from zsir_arena.referee.solo_match import SoloMatch
from zsir_arena.workers.jobs import Report
from zsir_arena.workers.kept_bots import KeptBots, worker_seating

_MOST_MOVES = 100
_LEAST_MOVES = 4
_SECONDS = 2.0
_BATCH_SECONDS = 0.05


class Pace(NamedTuple):
    """A bot's times are in seconds, and include the referee's own work."""

    start: float = 0.0
    move: float = 0.0
    between_matches: float = 0.0
    batched_move: float | None = None
    """This is None unless the bot takes batches."""
    wrote: str = ""
    """This names a file that the bot added to its folder, which will not outlast its process."""
    remark: str = ""
    """This is the remark of the bot's `Program`."""


@dataclass(frozen=True)
class MeasurePace:
    """In this job for a worker, the bot plays a few uncounted moves against random ones."""

    entrants: tuple[Entrant]
    format: Format
    batches: bool

    async def run(self, bots: KeptBots, report: Report) -> Pace:
        await bots.stop_all()
        with ExitStack() as held:
            return await self._measure(await bots.cache.program(*self.entrants, held), bots)

    async def _measure(self, program: Program, bots: KeptBots) -> Pace:
        options = replace(bots.cache.launch_options(), batches=self.batches, may_hang=False)
        async with worker_seating(bots.cache) as seating:
            seat, started = seating.launch(program, options), trio.current_time()
            await seat.prepare()
            if bots.cache.sandbox and trio.current_time() - started < _SECONDS:
                # That start may also have paid for what later ones share, such as a fork server.
                seat.dismiss()
                started = trio.current_time()
                await seat.prepare()
            pace = Pace(trio.current_time() - started)
            with suppress(Fault):  # its real matches will tell of that
                pace = await _Trial(seat, self.format).measure(pace.start)
            pace = pace._replace(wrote=next(iter(seat.written_files()), ""), remark=program.remark)
            seat.dismiss()
        return pace


class _Trial:
    def __init__(self, seat: LaunchedSeat, format: Format) -> None:
        self._seat = seat
        self._settings = MatchSettings.of(format)
        self._end = trio.current_time() + _SECONDS
        self._turns: list[bytes] = []
        self._moves: list[float] = []
        self._answers: list[float] = []

    async def measure(self, start: float) -> Pace:
        between: list[float] = []
        while not self._has_enough():
            await self._play(len(between))
            ended = trio.current_time()
            await self._seat.prepare()
            between.append(trio.current_time() - ended)
        first, *later = self._moves  # the first may include loading
        move = fmean(later)
        batched = await self._batched_move(move) if self._seat.takes_batches else None
        return Pace(start + first, move, fmean(between), batched)

    def _has_enough(self) -> bool:
        late = trio.current_time() > self._end
        return len(self._moves) >= (_LEAST_MOVES if late else _MOST_MOVES)

    async def _play(self, number: int) -> None:
        clock, rng = self._settings.clock, Random(number)
        match = SoloMatch(self._settings.dealer(number), clock, self._seat, 0)
        while not match.result:
            if match.to_move and self._has_enough():
                match.forfeit(Fault(Ending.DISCONNECT, "it has seen enough"))
            elif match.to_move:
                match.make(rng.choice(match.deal.legal))
            else:
                started = trio.current_time()
                self._turns.append(match.turn())
                allowed = match.clock.allowance_seconds
                (choice,), took = await self._seat.ask(self._turns[-1:], allowed)
                match.play(choice, int(took * 1e6))
                self._moves.append(trio.current_time() - started)
                self._answers.append(took)

    async def _batched_move(self, move: float) -> float:
        turns = self._turns[: int(_BATCH_SECONDS / move)]
        if len(turns) < _LEAST_MOVES:
            return move
        _, took = await self._seat.ask(turns, self._settings.clock.allowance_seconds)
        return min(move, took / len(turns) + median(map(sub, self._moves, self._answers)))
