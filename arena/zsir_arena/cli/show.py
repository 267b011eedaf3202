"""zsir show"""

from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import terminal


def show(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Records.")],
    match: Annotated[
        str | None, typer.Option(metavar="ID", help="Which match.  [default: the first]")
    ] = None,
) -> None:
    """Print a match, trick by trick."""
    from zsir_arena.cli.transcript import transcript
    from zsir_arena.records.reader import BadRecord, find_record

    line, record = find_record(file, match)
    try:
        terminal.show("\n".join(transcript(record)))
    except BadRecord as bad:
        raise bad.at(file, line) from None
