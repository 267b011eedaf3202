"""zsir export"""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A tournament or a ladder.")],
    standings: Annotated[
        bool, typer.Option("--standings", help="Write CSV with a row for every entrant instead.")
    ] = False,
) -> None:
    """Write every record to stdout. It works while the folder is in use."""
    from zsir_arena.ladder.gradebook import write_gradebook
    from zsir_arena.ladder.store import Store

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    with Store(folder) as store:
        if standings:
            write_gradebook(store, sys.stdout)
        else:
            sys.stdout.writelines(f"{record}\n" for record in store.ledger.records())
