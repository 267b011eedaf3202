"""zsir new"""

from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli.terminal import say, show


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
    from zsir_arena.workbench.starters import write_starter

    commands, lacking = write_starter(language, folder)
    show(f"Wrote {folder}. Its README.md says what is where. Play it:\n")
    for command in commands:
        show(f"    {command}")
    if lacking:
        say(f"\nFirst, it {lacking}.")
