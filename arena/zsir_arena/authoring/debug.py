"""Gives a bot the turns of a recorded match again, with no clock."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol

from zsir import Ending, Move, View
from zsir_arena.authoring.tool import Tool
from zsir_arena.authoring.wrapped_bot import run_under
from zsir_arena.bots.load import Loader
from zsir_arena.bots.params import read_params
from zsir_arena.bots.spec import read_spec
from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import UsageError
from zsir_arena.common.identity import Entrant, canonical
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.same_bot import (
    by_files,
    by_files_and_params,
    by_name,
    by_short_name,
    is_same,
)
from zsir_arena.launch.launched_seat import LaunchOptions
from zsir_arena.launch.process import run_unsandboxed
from zsir_arena.launch.seating import open_seating
from zsir_arena.records.format import Record
from zsir_arena.records.rated_records import seated
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.referee.seat import Fault, Seat
from zsir_arena.referee.solo_match import SoloMatch
from zsir_arena.transport.address import listen_address

_ON_THE_TERMINAL = LaunchOptions(partial(run_unsandboxed, attached=True), ready_seconds=math.inf)


class Rerun(NamedTuple):
    view: View
    then: Move | None
    """This is the recorded move, or None on the turn that was forfeited."""
    now: Move | Fault
    seconds: float

    @property
    def same(self) -> bool:
        """Two moves are the same if they have one rank and one call, since suits never matter."""
        then, now = self.then, self.now
        if then is None or not isinstance(now, Move):
            return False
        return (now.rank, now.call) == (then.rank, then.call)


class Listener(Protocol):
    def seated(self, seat: int, entrant: Entrant) -> None: ...

    def answered(self, turn: Rerun) -> None: ...

    def finished(self) -> None:
        """The bot has had its last turn. Under a tool, it may then be started again."""


def debug_bot(
    text: str,
    match: RecordedMatch,
    seat: int | None,
    move: int | None,
    listen: str | None,
    wrap: str | None,
    listener: Listener,
) -> None:
    """Ask a bot a recorded match's turns. `wrap` is the command of a tool to run it under."""
    address, spec = listen_address(listen), read_spec(text)
    tool = None if wrap is None else Tool.read(wrap)
    if tool and spec.word == "remote":
        raise UsageError("--wrap cannot start a remote bot. Start that under the tool yourself.")

    async def play(debugged: Seat) -> None:
        await rerun(match, debugged, number, listener.answered, only=move)
        listener.finished()

    async def play_with_no_tool() -> None:
        async with open_seating(None, address) as seating:
            (debugged,) = seating.seat([bot], _ON_THE_TERMINAL)
            await debugged.prepare()
            await play(debugged)

    with Loader() as loader:
        (bot,) = run_to_end(partial(loader.load, [spec]))
        own = _own_seats(match.record, bot.entrant)
        number = _choose_seat(match, own, bot.entrant.name, seat, move)
        # Another bot keeps its own parameters. Nobody knows which a remote one is.
        if match.params and (number in own or spec.word == "remote"):
            keys, values = read_params(spec.settings), bot.entrant.values
            params = bot.params | match.params[number] | {key: values[key] for key in keys}
            bot = replace(
                bot, entrant=bot.entrant._replace(params=canonical(params)), params=params
            )
        listener.seated(number, bot.entrant)
        if tool:
            run_under(tool, bot, address, play)
        else:
            run_to_end(play_with_no_tool)


def _own_seats(record: Record, bot: Entrant) -> list[int]:
    """Find the seats that this bot had, with the surest first.

    Its author has often edited it since, so a seat with only its name counts too.
    """
    seats, clues = seated(record), (by_files_and_params, by_files, by_name, by_short_name)
    found = (n for clue in clues for n, held in enumerate(seats) if is_same(bot, held, clue))
    return list(dict.fromkeys(found))


def _choose_seat(
    match: RecordedMatch, own: list[int], name: str, seat: int | None, move: int | None
) -> int:
    record, steps = match.record, match.steps()
    movers, fault = [step.seat for step in steps], record.get("fault")
    if record["ending"] != Ending.PLAYED:
        last = record["deals"][-1]
        movers.append(steps[-1].deal.to_move if last["moves"].split() else last["leader"])
    if move is not None:
        if not 1 <= move <= len(movers):
            raise UsageError(f"this match has moves 1 to {len(movers)}, not {move}.")
        if seat not in (None, movers[move - 1]):
            raise UsageError(f"move {move} is seat {movers[move - 1]}'s, not seat {seat}'s.")
        return movers[move - 1]
    seats = ", ".join(f"{number} is {held}" for number, held in enumerate(record["seats"]))
    if seat is not None:
        if not 0 <= seat < record["players"]:
            raise UsageError(f"there is no seat {seat}: {seats}.")
        return seat
    if fault and (fault["seat"] in own or not own):
        return fault["seat"]
    if not own:
        raise UsageError(f"say which --seat {name or 'the bot'} takes: {seats}.")
    return own[0]


async def rerun(
    recorded: RecordedMatch,
    bot: Seat,
    seat: int,
    report: Callable[[Rerun], None],
    only: int | None = None,
) -> None:
    """Give a prepared bot a seat's turns, up to its first fault or to the `only` move wanted.

    The match goes on as it was recorded, whatever the bot does now.
    """
    moves, think_us = [step.move for step in recorded.steps()], iter(recorded.think_us or ())
    match = SoloMatch(recorded.dealer(), Clock(**recorded.clock or {}), bot, seat)
    # A bot with a memory needs the earlier turns to be as it was.
    skipping = only is not None and not bot.remembers
    for number, then in enumerate([*moves, None], 1):
        if match.result:
            return
        if match.to_move == seat and not (skipping and number != only):
            view = match.view
            try:
                (choice,), took = await bot.ask([match.turn()], math.inf)
            except Fault as fault:
                report(Rerun(view, then, fault, 0.0))
                bot.dismiss()
                return
            report(Rerun(view, then, match.read(choice), took))
        if number == only:
            return
        if then:
            match.make(then, next(think_us, 0))
