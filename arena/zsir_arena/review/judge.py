"""Asks a judge for the values of moves. It is a bot, and is sent the turn that the mover had."""

import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from statistics import fmean

import trio

from zsir import Ending, View
from zsir.dealer import DEFAULT_CLOCK_MS
from zsir.unparsed import parse_turn
from zsir.v1 import referee_pb2 as pb
from zsir_arena.bots.load import Loader
from zsir_arena.bots.spec import read_spec
from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import BotError, UsageError
from zsir_arena.launch.launched_seat import LaunchedSeat, LaunchOptions
from zsir_arena.launch.program import Program
from zsir_arena.launch.seating import Seating, open_seating
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.records.values import Values, checked_values
from zsir_arena.referee.seat import Fault
from zsir_arena.referee.solo_match import SoloMatch
from zsir_arena.review.decision import Decision, decisions_of, has_a_choice, mean_values
from zsir_arena.review.saved_estimates import SavedEstimates

JUDGE = "champion"
AFTER_A_HINT = "after a hint"
"""The note on a move that a person made after asking for a hint."""
_CLOCK = Clock(*DEFAULT_CLOCK_MS)
_PATIENCE_SECONDS = 60.0
_ANSWERS_IN_A_CLOSER_ESTIMATE = 4
_HOW = "To judge, a bot gives values for all its legal moves: in Python, move.with_values(…)"


class Judge:
    """Runs up to `jobs` processes of one bot, each started when it is first needed."""

    def __init__(self, program: Program, seating: Seating, jobs: int) -> None:
        self.name = program.entrant.name
        self.jobs = jobs
        self.saved = SavedEstimates(program.entrant)
        self._idle = [seating.launch(program, LaunchOptions()) for _ in range(jobs)]
        self._vacancies = trio.Semaphore(jobs)

    async def decisions(self, match: RecordedMatch, seat: int) -> list[Decision]:
        if not (estimates := self.saved.get(match, seat)):
            async with self._process() as judge:
                estimates = [await _estimate(judge, match, seat, number) for number in (0, 1)]
            self.saved.add(match, seat, estimates)
        return list(decisions_of(match, estimates))

    async def hint(self, turn: bytes) -> Values:
        """Give the values that a review will give this turn. The judge is a built-in bot."""
        asked = parse_turn(turn)
        async with self._process() as judge:
            await judge.prepare()
            return mean_values(*[await _closer_estimate(judge, asked, n) for n in (0, 1)])

    @asynccontextmanager
    async def _process(self) -> AsyncIterator[LaunchedSeat]:
        async with self._vacancies:
            judge = self._idle.pop()
            try:
                yield judge
            except BaseException as raised:
                judge.dismiss()  # it is in the middle of a match
                if isinstance(raised, Fault):
                    trouble = f"failed as the judge: {raised.reason}"
                    raise BotError(self.name, trouble, raised.detail) from None
                raise
            finally:
                self._idle.append(judge)


@asynccontextmanager
async def open_judge(bot: str, jobs: int) -> AsyncIterator[Judge]:
    with Loader() as loader:
        (program,) = await loader.load([read_spec(bot)])
        if not program.command:
            raise UsageError("a judge is a bot that the arena starts, so it cannot be remote.")
        async with open_seating(None) as seating:
            judge = Judge(program, seating, jobs)
            with closing(judge.saved):
                yield judge


async def _estimate(
    judge: LaunchedSeat, recorded: RecordedMatch, seat: int, number: int
) -> dict[str, Values]:
    """Value a seat's choices in a recorded match. A judge with a memory sees forced moves too."""
    await judge.prepare()
    # Its seeds owe nothing to the cards, nor to those that the bot had.
    seed = zlib.crc32(ascii((recorded.id, seat, number)).encode())
    match = SoloMatch(recorded.dealer([seed] * recorded.players), _CLOCK, judge, seat)
    estimate: dict[str, Values] = {}
    notes = recorded.record.get("notes", {})
    gives_hints = judge.entrant.kind == "built-in"  # another may not bear being asked a turn again
    for step in recorded.steps():
        if step.seat == seat:
            turn = parse_turn(match.turn())
            if has_a_choice(View(turn)):
                if gives_hints and notes.get(str(step.number)) == AFTER_A_HINT:
                    estimate[str(step.number)] = await _closer_estimate(judge, turn, number)
                else:
                    estimate[str(step.number)] = await _values(judge, turn)
            elif judge.remembers:
                await judge.ask([match.turn()], _PATIENCE_SECONDS)
        match.make(step.move)
    if not match.result and judge.remembers:
        match.forfeit(Fault(Ending(recorded.ending), "so the record says"))
    return estimate


async def _closer_estimate(judge: LaunchedSeat, turn: pb.Turn, number: int) -> Values:
    """Average several answers. A hint and its review use the same seeds, and so agree."""
    answers = []
    for answer in range(_ANSWERS_IN_A_CLOSER_ESTIMATE):
        turn.random_seed = number * _ANSWERS_IN_A_CLOSER_ESTIMATE + answer
        answers.append(await _values(judge, turn))
    return {move: fmean(values[move] for values in answers) for move in answers[0]}


async def _values(judge: LaunchedSeat, turn: pb.Turn) -> Values:
    choices, _ = await judge.ask([turn.SerializeToString()], _PATIENCE_SECONDS, values_wanted=True)
    ((*_, error, given),) = choices
    if error:
        raise Fault(Ending.CRASH, "its code raised an error", error)
    try:
        values = checked_values(given, View(turn).legal)
    except ValueError as wrong:
        raise Fault(Ending.ILLEGAL, str(wrong)) from None
    if lacking := [move for move in turn.legal if move not in values]:
        what = f"no value for {lacking[0]}" if values else "no values"
        raise Fault(Ending.ILLEGAL, f"it gave {what}. {_HOW}")
    return values
