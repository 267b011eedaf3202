"""Asks a bot for its moves on the chosen turns, in short jobs and within a limit of time."""

import math
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import trio

from zsir_arena.authoring.debug import Rerun, rerun
from zsir_arena.common.errors import ArenaError, BotError
from zsir_arena.common.identity import Entrant
from zsir_arena.common.text import duration
from zsir_arena.copies.turns import MOVE_CODES, NO_MOVE, SeatOfMatch, has_a_choice
from zsir_arena.referee.blame import Blame
from zsir_arena.referee.seat import Fault, Seat
from zsir_arena.workers.jobs import Apart, Report
from zsir_arena.workers.kept_bots import KeptBots
from zsir_arena.workers.pool import Pool, WorkerLost

FEWEST_TURNS = 150
"""A bot that answers fewer turns with a choice is not compared."""
_JOB_SECONDS = 4.0
_LONGEST_JOB_SECONDS = 8.0
_MOST_FAULTS = 3
_TRIES = 2


class Answers(NamedTuple):
    moves: bytes
    """This has a code for each turn with a choice, which is `NO_MOVE` if none was made."""
    seconds: float
    trouble: str = ""
    """This says why there are too few to compare."""


class _Asked(NamedTuple):
    moves: list[bytes]
    """This has the codes of the moves for each match that was begun."""
    faults: list[str]
    start_seconds: float
    seconds: float


@dataclass(frozen=True)
class AskTurns:
    """Give a bot the turns of as many of these matches as it gets through in a few seconds."""

    entrants: tuple[Entrant]
    matches: Sequence[SeatOfMatch]

    async def run(self, bots: KeptBots, report: Report) -> _Asked:
        (bot,) = await bots.seat(self.entrants, paired=False, batches=False, blame=Blame())
        launched = time.monotonic()
        await bot.prepare()
        began = time.monotonic()
        moves, faults = list[bytearray](), list[str]()
        with trio.move_on_after(_LONGEST_JOB_SECONDS):
            for match in self.matches:
                moves.append(bytearray())
                await _ask_match(bot, match, moves[-1], faults)
                if len(faults) >= _MOST_FAULTS or time.monotonic() > began + _JOB_SECONDS:
                    break
        return _Asked(list(map(bytes, moves)), faults, began - launched, time.monotonic() - began)


async def _ask_match(bot: Seat, match: SeatOfMatch, moves: bytearray, faults: list[str]) -> None:
    def note(turn: Rerun) -> None:
        if isinstance(turn.now, Fault):
            faults.append(turn.now.reason)
        elif has_a_choice(turn.view.legal):
            moves.append(MOVE_CODES[turn.now.rank])

    await bot.prepare()
    await rerun(match.match(), bot, match.seat, note)


async def ask_bot(
    pool: Pool,
    bot: Entrant,
    matches: Sequence[SeatOfMatch],
    allowed_seconds: float,
    fewest: float = FEWEST_TURNS,
) -> Answers:
    """A bot is given up as soon as its pace shows that it would answer too few turns in time."""
    moves, faults, seconds, trouble = list[bytes](), list[str](), 0.0, ""
    answered = lost = 0
    while len(moves) < len(matches) and not trouble:
        try:
            asked = await pool.run(Apart(AskTurns((bot,), matches[len(moves) :])))
        except WorkerLost as error:
            lost += 1
            if lost >= _TRIES:
                trouble = str(error).rstrip(".")
            continue
        except BotError as error:
            trouble = f"it {error.trouble}"
            break
        except ArenaError as error:
            trouble = str(error).rstrip(".")
            break
        seconds += asked.seconds + (asked.start_seconds if moves else 0)
        moves += asked.moves
        faults += asked.faults
        answered = sum(map(len, moves))
        # A bot with a memory may fail now and then, since the moves played are not its own.
        if len(faults) >= _MOST_FAULTS and answered / len(moves) < fewest / len(matches):
            trouble = f"it failed on {len(faults)} turns; on the first, {faults[0]}"
        elif seconds > allowed_seconds or answered / seconds < fewest / allowed_seconds:
            trouble = f"it answered only {answered} turns in {duration(round(seconds))}"
    moves += [b""] * (len(matches) - len(moves))
    padded = (own.ljust(m.turns, bytes([NO_MOVE])) for own, m in zip(moves, matches, strict=True))
    if answered >= fewest:
        return Answers(b"".join(padded), seconds)
    return Answers(b"", seconds, trouble or f"it answered only {answered} turns")


async def ask_in_parts(
    matches: Sequence[SeatOfMatch],
    parts: int,
    ask: Callable[[Sequence[SeatOfMatch], float], Awaitable[Answers]],
) -> Answers:
    """Ask a bot that remembers no earlier match, in up to this many `parts` at once.

    `ask` is given a part, and the share of all the matches that it is.
    """
    size = math.ceil(len(matches) / parts)
    by_start: dict[int, Answers] = {}

    async def ask_part(start: int) -> None:
        part = matches[start : start + size]
        by_start[start] = await ask(part, len(part) / len(matches))

    async with trio.open_nursery() as nursery:
        for start in range(0, len(matches), size):
            nursery.start_soon(ask_part, start)
    answers = [by_start[start] for start in sorted(by_start)]
    seconds = sum(part.seconds for part in answers)
    if troubles := [part.trouble for part in answers if part.trouble]:
        return Answers(b"", seconds, troubles[0])
    return Answers(b"".join(part.moves for part in answers), seconds)
