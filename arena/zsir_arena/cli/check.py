"""zsir check"""

import tempfile
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

import typer

from zsir_arena.cli import options
from zsir_arena.cli.terminal import say, show
from zsir_arena.text import count, duration

if TYPE_CHECKING:
    from zsir_arena.workbench.checking import Finding


def check(
    bot: options.Bot,
    move_time: options.MoveTime = "1s",
    reserve: options.Reserve = "5s",
    listen: options.Listen = None,
) -> None:
    """Test a bot against the protocol.

    It is led through every kind of situation, and told how to mend what it gets wrong.
    """
    clock = options.read_clock(move_time, reserve)

    from zsir_arena.cli.running import run_to_end
    from zsir_arena.hosting.finding import find_bot
    from zsir_arena.hosting.launch import Manner
    from zsir_arena.hosting.venue import open_venue
    from zsir_arena.workbench.checking import Checker
    from zsir_arena.workbench.future import LaterResponse

    address, found = options.read_listen(listen), find_bot(bot, say)
    failed = []

    def report(finding: "Finding") -> None:
        show(_describe(finding))
        if finding.trouble:
            failed.append(finding.situation)

    async def work() -> None:
        async with open_venue(Path(logs), say, address) as venue:
            (seat,) = venue.seat([found], Manner(spoken=LaterResponse))
            checker = Checker(seat, clock, report)
            await checker.check()
        if (times := checker.think_times).moves:
            show(
                f"\nThink time: median {duration(times.percentile(50))}, longest "
                f"{duration(times.longest)}, of {duration(clock.move_seconds)} a move."
            )
            if times.longest > clock.move_seconds:
                show("It overran the move time, and so draws on its reserve.")

    with tempfile.TemporaryDirectory() as logs:
        run_to_end(work).exit()
    name = found.name or "The bot"
    show(f"{name} failed {count(len(failed), 'check')}." if failed else f"{name} passed them all.")
    raise typer.Exit(1 if failed else 0)


def _describe(finding: "Finding") -> str:
    if not finding.trouble:
        return f"passed  {finding.situation}"
    body = finding.explanation
    return f"FAILED  {finding.situation}: {finding.trouble}.\n{indent(body, ' ' * 8)}"
