"""The command `zsir new`."""

from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from zsir_arena.authoring.new import write_starter
from zsir_arena.cli.terminal import show
from zsir_arena.common.notices import say


def new(
    language: Annotated[
        str,
        typer.Argument(
            metavar="LANGUAGE",
            help="python, typescript, go, rust, java, c or cpp; "
            "or an example: learner or champion.",
        ),
    ],
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write it.")],
) -> None:
    """Write a starter bot that plays at once and is yours to change."""
    commands, lacking = write_starter(language, folder)
    show(f"Wrote {folder}. Its README.md says what is where. Play it:\n")
    show(indent("\n".join(commands), "    "))
    if lacking:
        say(f"\nFirst, it {lacking}.")
