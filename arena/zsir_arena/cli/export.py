"""The command `zsir export`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli.terminal import columns, show, write_lines
from zsir_arena.errors import UsageError
from zsir_arena.text import count, say


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A tournament or a ladder.")],
    standings: Annotated[
        bool, typer.Option("--standings", help="Instead, CSV with a row for every entrant.")
    ] = False,
    bots: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Instead, the current bots, as zips.")
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="With --bots: 2027-01-15T23:59+01:00.")
    ] = None,
    backup: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Instead, a copy of the whole store.")
    ] = None,
) -> None:
    """Write every record to stdout. It works while the folder is in use."""
    from zsir_arena.store.export_bots import write_bots
    from zsir_arena.store.export_csv import standings_csv
    from zsir_arena.store.standings import Standings
    from zsir_arena.store.store import Store

    if standings + bool(bots) + bool(backup) > 1 or (as_of and not bots):
        raise UsageError("choose one of --standings, --backup, or --bots with its --as-of.")
    deadline = _read_time(as_of) if as_of else datetime.now().astimezone()
    with Store(folder) as store:
        if standings:
            table = Standings(store)
            write_lines([standings_csv(table).removesuffix("\n")])
            if table.groups > 1:
                say(
                    f"These bots are in {table.groups} groups that never met. Ranks and ratings "
                    "compare only within a group: see that column, or play more matches."
                )
        elif bots:
            written = write_bots(store, bots, deadline.timestamp())
            say(f"{count(len(written), 'bot')} as of {deadline.isoformat(timespec='seconds')}.")
            show(columns([[str(path), e.hash, e.owner] for e, path in written.items()], "<"))
        elif backup:
            store.database.back_up(backup)
        else:
            write_lines(store.matches.records())


def _read_time(text: str) -> datetime:
    """A date alone could mean its start or its end. With no offset, it is this machine's time."""
    try:
        if ":" in text:
            return datetime.fromisoformat(text.strip().upper()).astimezone()
    except (ValueError, OverflowError):
        pass
    raise UsageError(f"--as-of is a date and a time, such as 2027-01-15T23:59+01:00, not {text!r}.")
