"""The command `zsir debug`."""

from typing import Annotated

import typer

from zsir import Move
from zsir_arena.authoring.debug import Rerun, debug_bot
from zsir_arena.authoring.wrapped_bot import BotEnded
from zsir_arena.cli import options
from zsir_arena.cli.terminal import show
from zsir_arena.common.identity import Entrant
from zsir_arena.common.text import count, duration
from zsir_arena.records.recorded_match import RecordedMatch, find_match
from zsir_arena.records.values import values_in_words


def debug(
    bot: options.Bot,
    file: options.RecordsFile,
    match: options.MatchId = None,
    run: options.Run = None,
    seat: Annotated[
        int | None,
        typer.Option(metavar="N", help="Whose turns.  [default: the bot's, or that at fault]"),
    ] = None,
    move: Annotated[
        int | None, typer.Option(metavar="N", help="Stop at this move, as zsir show numbers it.")
    ] = None,
    wrap: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help='Run the bot under a tool, such as "gdb --args".'),
    ] = None,
    listen: options.Listen = None,
) -> None:
    """Give a bot the turns of a recorded match again.

    There is no clock, and the bot or its tool has this terminal.
    """
    recorded = find_match(file, match, run)
    debug_bot(bot, recorded, seat, move, listen, wrap, _Printer(recorded))


class _Printer:
    def __init__(self, match: RecordedMatch) -> None:
        self._match = match
        self._turns: list[Rerun] = []

    def seated(self, seat: int, entrant: Entrant) -> None:
        settings = "".join(f", {key}={value}" for key, value in entrant.values.items())
        show(f"Match {self._match.id}, seat {seat} ({self._match.seats[seat]}){settings}")

    def answered(self, turn: Rerun) -> None:
        self._turns.append(turn)
        show(_describe(turn))

    def finished(self) -> None:
        turns, self._turns = self._turns, []
        if turns and isinstance(turns[-1].now, BotEnded):
            return
        if changed := [str(turn.view.move_number) for turn in turns if not turn.same]:
            listed = ", ".join(changed)
            show(f"Of {count(len(turns), 'turn')}, these differ from the record: {listed}")
        else:
            show(f"It moved as recorded in {count(len(turns), 'turn')}.")


def _describe(turn: Rerun) -> str:
    view, then, now = turn.view, turn.then, turn.now
    position = f"hand {' '.join(view.hand):11}  trick {' '.join(view.trick.moves) or '-':11}"
    line = f"move {view.move_number:3}  {position}  "
    was = f"was {then.notation}" if then else "was forfeited"
    if isinstance(now, BotEnded):
        return f"{line}{was}, now the bot ended without an answer"
    if not isinstance(now, Move):
        return f"{line}{was}, now forfeits: {now.reason}"
    line += now.notation if turn.same else f"{was}, now {now.notation}"
    line += f"  ({duration(turn.seconds)})"
    line += f"  [{values_in_words(now.values)}]" if now.values else ""
    return line + (f"  # {now.note}" if now.note else "")
