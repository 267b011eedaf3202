"""The commands `zsir new`, `check`, `debug`, `pack` and `vectors`."""

from itertools import groupby
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from zsir import Move
from zsir_arena.cli import options
from zsir_arena.cli.terminal import columns, show, write_lines
from zsir_arena.common.quantities import LARGEST_BOT, read_size
from zsir_arena.common.text import count, duration, say, size
from zsir_arena.records.values import values_in_words

if TYPE_CHECKING:
    from zsir_arena.authoring.debug import Rerun
    from zsir_arena.bots.version import Version
    from zsir_arena.common.identity import Entrant

_MOST_FILES_LISTED = 20  # of one folder


def new(
    language: Annotated[
        str,
        typer.Argument(
            metavar="LANGUAGE",
            help="python, typescript, go, rust, java or c; or an example: learner or champion.",
        ),
    ],
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write it.")],
) -> None:
    """Write a starter bot that plays at once and is yours to change."""
    from zsir_arena.authoring.new import write_starter

    commands, lacking = write_starter(language, folder)
    show(f"Wrote {folder}. Its README.md says what is where. Play it:\n")
    show(indent("\n".join(commands), "    "))
    if lacking:
        say(f"\nFirst, it {lacking}.")


def check(
    bot: options.Bot,
    move_time: options.MoveTime = "1s",
    reserve: options.Reserve = "5s",
    listen: options.Listen = None,
) -> None:
    """Test a bot against the protocol, and list its files.

    It is led through every kind of situation, and told how to mend what it gets wrong.
    """
    from zsir_arena.authoring.check import Finding, check_bot
    from zsir_arena.authoring.pack import list_files
    from zsir_arena.bots.spec import read_spec
    from zsir_arena.common.format import Format

    clock, failed = Format.read(move_time=move_time, reserve=reserve).clock, []

    by_cause: dict[str, list[Finding]] = {}

    def report(finding: Finding) -> None:
        if finding.trouble:
            failed.append(finding.situation)
            if (first := by_cause.setdefault(finding.cause, [finding]))[0] is not finding:
                first.append(finding)
                return
            show(f"FAILED  {finding.situation}: {finding.trouble}.")
            show(indent(finding.explanation, " " * 8))
        else:
            show(f"passed  {finding.situation}")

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
    listen: options.Listen = None,
) -> None:
    """Give a bot the turns of a recorded match again.

    There is no clock, and the bot has this terminal.
    """
    from zsir_arena.authoring.debug import debug_bot
    from zsir_arena.records.recorded_match import find_match

    recorded, reruns = find_match(file, match, run), []

    def begin(number: int, entrant: "Entrant") -> None:
        settings = "".join(f", {key}={value}" for key, value in entrant.values.items())
        show(f"Match {recorded.id}, seat {number} ({recorded.seats[number]}){settings}")

    def report(turn: "Rerun") -> None:
        reruns.append(turn)
        show(_describe(turn))

    debug_bot(bot, recorded, seat, move, listen, begin, report)
    if changed := [str(turn.view.move_number) for turn in reruns if not turn.same]:
        show(f"Of {count(len(reruns), 'turn')}, these differ from the record: {', '.join(changed)}")
    else:
        show(f"It moved as recorded in {count(len(reruns), 'turn')}.")


def pack(
    bot: options.BotWithFiles,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="[default: BOT.zip, beside it]")
    ] = None,
    max_size: options.MaxSize = LARGEST_BOT,
) -> None:
    """Zip a bot with its dependencies, and list its files.

    It is then ready for a tournament, where there is no network.
    """
    from zsir_arena.authoring.pack import write_pack
    from zsir_arena.bots.spec import read_spec

    out = write_pack(read_spec(bot), out, read_size("--max-size", max_size), show_files)
    show(f"Wrote {out} ({size(out.stat().st_size)}).")


def vectors() -> None:
    """Print deals with every step, for testing your own rules."""
    from zsir_arena.authoring.vectors import vectors
    from zsir_arena.records.writer import encode

    write_lines(map(encode, vectors()))


def show_files(version: "Version") -> None:
    rows = []
    for top, group in groupby(version.names, lambda name: name.partition("/")[0]):
        names = list(group)
        if len(names) > _MOST_FILES_LISTED:
            rows.append(["in", f"{top}/", count(len(names), "file")])
        else:
            rows += (["in", name, ""] for name in names)
    show(columns([*rows, *(["out", name, why] for name, why in version.left_out.items())], "<"))


def _describe(turn: "Rerun") -> str:
    view, then, now = turn.view, turn.then, turn.now
    position = f"hand {' '.join(view.hand):11}  trick {' '.join(view.trick.moves) or '-':11}"
    line = f"move {view.move_number:3}  {position}  "
    was = f"was {then.notation}" if then else "was forfeited"
    if not isinstance(now, Move):
        return f"{line}{was}, now forfeits: {now.reason}"
    line += now.notation if turn.same else f"{was}, now {now.notation}"
    line += f"  ({duration(turn.seconds)})"
    line += f"  [{values_in_words(now.values)}]" if now.values else ""
    return line + (f"  # {now.note}" if now.note else "")
