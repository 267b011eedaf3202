"""The command `zsir export`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.classes.grades import grades_by_student
from zsir_arena.classes.grades_file import as_csv, write_grades
from zsir_arena.cli import options
from zsir_arena.cli.terminal import columns, show, write_lines
from zsir_arena.common.errors import UsageError
from zsir_arena.common.notices import say
from zsir_arena.common.quantities import read_time
from zsir_arena.common.text import count
from zsir_arena.store.divisions import say_other_divisions
from zsir_arena.store.enrolment import say_unlisted
from zsir_arena.store.standings import Standings
from zsir_arena.store.store import Store
from zsir_arena.tournament.export_bots import write_bots


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A tournament or a ladder.")],
    standings: Annotated[
        bool, typer.Option("--standings", help="Instead, CSV with a row for every entrant.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --standings: a .csv or an .xlsx.")
    ] = None,
    deadline: Annotated[
        str | None, typer.Option(metavar="TIME", help="With --standings: what came later is late.")
    ] = None,
    feedback: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Instead, a private page for each student.")
    ] = None,
    deals: Annotated[
        int, typer.Option(min=0, metavar="N", help="With --feedback: of each bot, to review.")
    ] = 100,
    bots: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Instead, the current bots, as zips.")
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="With --bots: 2027-01-15T23:59+01:00.")
    ] = None,
    backup: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Instead, a copy of the whole store.")
    ] = None,
    division: options.Division = "",
) -> None:
    """Write every record to stdout. It works while the folder is in use."""
    if len([chosen for chosen in (standings, bots, backup, feedback) if chosen]) > 1:
        raise UsageError("choose one of --standings, --feedback, --bots and --backup.")
    if (as_of and not bots) or ((out or deadline) and not standings):
        raise UsageError("--as-of goes with --bots, and --out and --deadline with --standings.")
    moment = read_time("--as-of", as_of) if as_of else datetime.now().astimezone()
    due = read_time("--deadline", deadline).timestamp() if deadline else None
    if backup and division:
        raise UsageError("a backup has every division, so it takes no --division.")
    with Store(folder, division=division) as store:
        if not backup and not division:
            say_other_divisions(store.division.name, store.other_divisions())
        if standings:
            _export_standings(store, out, due)
        elif feedback:
            # Pages and reviews would double the time of every other export.
            from zsir_arena.web.feedback import write_feedback  # noqa: PLC0415

            show(f"Wrote {count(write_feedback(store, feedback, deals), 'page')} in {feedback}.")
        elif bots:
            written = write_bots(store, bots, moment.timestamp())
            say(f"{count(len(written), 'bot')} as of {moment.isoformat(timespec='seconds')}.")
            show(columns([[str(path), e.hash, e.owner] for e, path in written.items()], "<"))
        elif backup:
            store.database.back_up(backup)
        else:
            write_lines(store.matches.records())


def _export_standings(store: Store, out: Path | None, deadline: float | None) -> None:
    standings = Standings(store)
    rows = grades_by_student(store, standings, deadline)
    if out:
        write_grades(store, rows, out)
        show(f"Wrote {out}, with {count(len(rows), 'row')}.")
    else:
        write_lines([as_csv(rows).removesuffix("\n")])
    if standings.groups > 1:
        say(
            f"These bots are in {standings.groups} groups that never met. Ranks and ratings "
            "compare only within a group: see that column, or play more matches."
        )
    if short := {r["name"] for r in rows if r["complete"] == "no" and r["status"] == "active"}:
        say(f"{count(len(short), 'bot')} still had matches to play: see the column complete.")
    say_unlisted(store)
