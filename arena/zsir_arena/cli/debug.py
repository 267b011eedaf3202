"""zsir debug"""

import math
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zsir import Move
from zsir_arena.cli import options
from zsir_arena.cli.terminal import say, show
from zsir_arena.text import count, duration

if TYPE_CHECKING:
    from zsir_arena.workbench.debugging import Rerun


def debug(
    bot: options.Bot,
    file: options.RecordsFile,
    match: options.MatchId = None,
    seat: Annotated[
        int | None,
        typer.Option(metavar="N", help="Whose turns.  [default: the bot's, or that at fault]"),
    ] = None,
    move: Annotated[
        int | None, typer.Option(metavar="N", help="Stop at this move, as zsir show numbers it.")
    ] = None,
    listen: options.Listen = None,
) -> None:
    """Give a bot the turns of a recorded match again.

    There is no clock, and the bot has this terminal.
    """
    from zsir_arena.cli.running import run_to_end
    from zsir_arena.hosting.finding import find_bot
    from zsir_arena.hosting.launch import Manner
    from zsir_arena.hosting.process import run_attached
    from zsir_arena.hosting.venue import open_venue
    from zsir_arena.records.reader import BadRecord, find_record
    from zsir_arena.workbench.debugging import choose_seat, rerun

    line, record = find_record(file, match)
    address, found = options.read_listen(listen), find_bot(bot, say)
    try:
        number = choose_seat(record, found.name, seat, move)
    except BadRecord as bad:
        raise bad.at(file, line) from None
    recorded = record["params"][number] if "params" in record else {}
    found = replace(found, params=found.params | recorded | found.given)
    reruns: list[Rerun] = []

    async def work() -> None:
        async with open_venue(Path(logs), say, address) as venue:
            (seated,) = venue.seat([found], Manner(run_attached, ready_seconds=math.inf))
            await seated.prepare()
            async for turn in rerun(record, seated, number, move):
                reruns.append(turn)
                show(_describe(turn))

    settings = "".join(f", {key}={value}" for key, value in found.params.items())
    show(f"Match {record['id']}, seat {number} ({record['seats'][number]}){settings}")
    with tempfile.TemporaryDirectory() as logs:
        run_to_end(work).exit()
    if changed := [str(turn.view.move_number) for turn in reruns if not turn.same]:
        show(f"Of {count(len(reruns), 'turn')}, these differ from the record: {', '.join(changed)}")
    else:
        show(f"It moved as recorded in {count(len(reruns), 'turn')}.")


def _describe(turn: "Rerun") -> str:
    view, then, now = turn.view, turn.then, turn.now
    position = f"hand {' '.join(view.hand):11}  trick {' '.join(view.trick.moves) or '-':11}"
    line = f"move {view.move_number:3}  {position}  "
    was = f"was {then.notation}" if then else "was forfeited"
    if not isinstance(now, Move):
        return f"{line}{was}, now forfeits: {now.reason}"
    line += now.notation if turn.same else f"{was}, now {now.notation}"
    return f"{line}  ({duration(turn.seconds)})" + (f"  # {now.note}" if now.note else "")
