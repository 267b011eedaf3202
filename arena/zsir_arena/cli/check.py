"""The command `zsir check`."""

from textwrap import indent

import typer

from zsir_arena.authoring.check import Finding, check_bot
from zsir_arena.authoring.pack import list_files
from zsir_arena.bots.spec import read_spec
from zsir_arena.cli import options
from zsir_arena.cli.file_list import show_files
from zsir_arena.cli.terminal import show
from zsir_arena.common.format import Format
from zsir_arena.common.text import count, duration


def check(
    bot: options.Bot,
    move_time: options.MoveTime = "1s",
    reserve: options.Reserve = "5s",
    listen: options.Listen = None,
) -> None:
    """Test a bot against the protocol, and list its files.

    It is led through every kind of situation, and told how to mend what it gets wrong.
    """
    clock = Format.read(move_time=move_time, reserve=reserve).clock
    failed = []
    by_cause: dict[str, list[Finding]] = {}

    def report(finding: Finding) -> None:
        if not finding.trouble:
            show(f"passed  {finding.situation}")
            return
        failed.append(finding.situation)
        alike = by_cause.setdefault(finding.cause, [])
        alike.append(finding)
        if len(alike) == 1:
            show(f"FAILED  {finding.situation}: {finding.trouble}.")
            show(indent(finding.explanation, " " * 8))

    name, times = check_bot(bot, clock, listen, report)
    for first, *rest in by_cause.values():
        if rest:
            others = ", ".join(finding.situation for finding in rest)
            show(f'The cause of "{first.situation}" also fails: {others}.')
    if files := list_files(read_spec(bot)):
        show()
        show_files(files)
    if times.moves:
        show(
            f"\nThink time: median {duration(times.percentile(50))}, longest "
            f"{duration(times.longest)}, of {duration(clock.move_seconds)} a move."
        )
        if times.longest > clock.move_seconds:
            show("It overran the move time, and so draws on its reserve.")
    show(f"{name} failed {count(len(failed), 'check')}." if failed else f"{name} passed them all.")
    raise typer.Exit(1 if failed else 0)
