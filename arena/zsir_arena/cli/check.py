"""The command `zsir check`."""

from textwrap import indent
from typing import Annotated

import typer

from zsir_arena.authoring.check import Finding, check_bot
from zsir_arena.authoring.pack import list_files
from zsir_arena.bots.spec import read_spec
from zsir_arena.cli import options
from zsir_arena.cli.file_list import show_files
from zsir_arena.cli.resource_table import resource_table
from zsir_arena.cli.terminal import show, show_json
from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import UsageError
from zsir_arena.common.format import Format
from zsir_arena.common.quantities import read_size
from zsir_arena.common.text import count, duration
from zsir_arena.launch.sandbox.mounts import Limits
from zsir_arena.launch.sandbox.sandbox import Sandbox
from zsir_arena.match.summary import sandbox_report
from zsir_arena.stats.think_times import ThinkTimes


def check(
    bot: options.Bot,
    move_time: options.MoveTime = "1s",
    reserve: options.Reserve = "5s",
    listen: options.Listen = None,
    sandbox: Annotated[
        bool, typer.Option("--sandbox", help="Build and run the bot as a tournament would.")
    ] = False,
    memory: Annotated[
        str | None, typer.Option(metavar="SIZE", help="With --sandbox.  [default: 1GiB]")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Test a bot against the protocol, and list its files.

    It is led through every kind of situation, and told how to mend what it gets wrong.
    """
    clock = Format.read(move_time=move_time, reserve=reserve).clock
    if memory is not None and not sandbox:
        raise UsageError("--memory goes with --sandbox.")
    limits = Limits() if memory is None else Limits(memory=read_size("--memory", memory))
    findings: list[Finding] = []

    def report(finding: Finding) -> None:
        if not as_json:
            _show_finding(finding, findings)
        findings.append(finding)

    checked = check_bot(bot, clock, listen, report, Sandbox(limits=limits) if sandbox else None)
    name, use = checked.name, checked.resource_use
    used = sandbox_report({name: use}, limits.memory) if use else None
    failed = [finding for finding in findings if finding.trouble]
    if as_json:
        checks = list(map(_as_json, findings))
        show_json({"name": name, "passed": not failed, "checks": checks, **(used or {})})
    else:
        _show_shared_causes(failed)
        if files := list_files(read_spec(bot)):
            show()
            show_files(files)
        if used:
            show(f"\n{resource_table(**used)}")
        _show_think_times(checked.think_times, clock)
        failures = count(len(failed), "check")
        show(f"{name} failed {failures}." if failed else f"{name} passed them all.")
    raise typer.Exit(1 if failed else 0)


def _as_json(finding: Finding) -> dict[str, str | bool]:
    if not finding.trouble:
        return {"situation": finding.situation, "passed": True}
    failure = {"trouble": finding.trouble, "explanation": finding.explanation}
    return {"situation": finding.situation, "passed": False, **failure}


def _show_finding(finding: Finding, earlier: list[Finding]) -> None:
    if not finding.trouble:
        show(f"passed  {finding.situation}")
    elif not any(other.trouble and other.cause == finding.cause for other in earlier):
        show(f"FAILED  {finding.situation}: {finding.trouble}.")
        show(indent(finding.explanation, " " * 8))


def _show_shared_causes(failed: list[Finding]) -> None:
    by_cause: dict[str, list[Finding]] = {}
    for finding in failed:
        by_cause.setdefault(finding.cause, []).append(finding)
    for first, *rest in by_cause.values():
        if rest:
            others = ", ".join(finding.situation for finding in rest)
            show(f'The cause of "{first.situation}" also fails: {others}.')


def _show_think_times(times: ThinkTimes, clock: Clock) -> None:
    if times.moves:
        show(
            f"\nThink time: median {duration(times.percentile(50))}, longest "
            f"{duration(times.longest)}, of {duration(clock.move_seconds)} a move."
        )
        if times.longest > clock.move_seconds:
            show("It overran the move time, and so draws on its reserve.")
