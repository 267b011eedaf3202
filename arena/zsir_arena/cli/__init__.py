"""The zsir command. Each subcommand parses, calls and prints, and loads only what it needs."""

import atexit
import gc
import io
import signal
import sys
from typing import Annotated

import typer

from zsir_arena.cli import (
    authoring,
    bot,
    export,
    ladder,
    match,
    pages,
    records,
    review,
    tournament,
    tune,
    versions,
)
from zsir_arena.cli.repeated_options import RefusingRepeats
from zsir_arena.cli.terminal import write_out
from zsir_arena.common.errors import UsageError, explained, first_error
from zsir_arena.common.system import restart_in_utf8
from zsir_arena.common.text import say

app = typer.Typer(
    cls=RefusingRepeats,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in (
    *(authoring.new, match.match, authoring.check, authoring.debug, authoring.vectors),
    *(review.review, tune.tune, versions.versions),
    *(records.verify, records.show, records.rate),
    *(authoring.pack, tournament.tournament, export.export),
    *(ladder.serve, ladder.submit, ladder.connect, pages.view, pages.play),
):
    app.command()(_command)
app.add_typer(bot.app, name="bot", cls=RefusingRepeats)
app.add_typer(ladder.user_app, name="user", cls=RefusingRepeats)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        write_out([f"zsir {version('zsir-arena')}\n"])
        raise typer.Exit


@app.callback()
def _zsir(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Write and rank bots for Zsírozás. Start with: zsir match greedy random"""


def _end_in_order(number: int, frame: object) -> None:
    """Temporary files, such as a class's unpacked download, are removed on the way out."""
    sys.exit(128 + number)


def main() -> None:
    restart_in_utf8()
    # Collections while modules load, and the last one at exit, would be a fifth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, _end_in_order)
    try:
        app(prog_name="zsir")
    except (Exception, BaseExceptionGroup, KeyboardInterrupt) as raised:
        if isinstance(first_error(raised), BrokenPipeError):  # as in: zsir show FILE | head
            sys.exit(1)
        if isinstance(first_error(raised), KeyboardInterrupt):
            sys.exit(130)
        if not (error := explained(raised)):
            raise
        say(f"zsir: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
