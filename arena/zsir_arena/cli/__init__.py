"""The zsir command. Each of its commands has a module here, which parses, calls and prints."""

import atexit
import gc
import io
import signal
import sys
from typing import Annotated

import typer

from zsir_arena.cli.commands import SETTINGS, Commands
from zsir_arena.cli.terminal import write_out
from zsir_arena.common.errors import UsageError, explained, first_error
from zsir_arena.common.notices import say
from zsir_arena.common.system import restart_in_utf8

app = typer.Typer(cls=Commands, no_args_is_help=True, **SETTINGS)


def _print_version(asked: bool) -> None:
    if asked:
        # The metadata reader is slow to load.
        from importlib.metadata import version  # noqa: PLC0415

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
