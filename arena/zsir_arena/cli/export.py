"""The command `zsir export`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.classes.grades import grades_by_student
from zsir_arena.classes.grades_file import as_csv, write_grades
from zsir_arena.classes.marks import Marks, MarksOptions
from zsir_arena.cli import options
from zsir_arena.cli.terminal import columns, show, write_lines
from zsir_arena.common.errors import UsageError
from zsir_arena.common.notices import say
from zsir_arena.common.quantities import read_time
from zsir_arena.common.text import count
from zsir_arena.ladder.graded_results import (
    graded_results,
    require_a_named_division,
    require_an_ended_season,
)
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
        Path | None,
        typer.Option(metavar="FILE", help="With --standings or --marks: a .csv or an .xlsx."),
    ] = None,
    deadline: Annotated[
        str | None, typer.Option(metavar="TIME", help="With --standings: what came later is late.")
    ] = None,
    marks: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Instead, fill in a copy of Moodle's or Canvas's file."),
    ] = None,
    scale: Annotated[
        str,
        typer.Option(metavar="COLUMN=LOW..HIGH", help="With --marks: such as vs_greedy=30..70."),
    ] = "",
    points: Annotated[
        float | None,
        typer.Option(metavar="N", help="With --marks: full points, if not the file's."),
    ] = None,
    column: Annotated[
        str, typer.Option(metavar="HEADING", help="With --marks: the column to fill in.")
    ] = "",
    groups: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --marks: Canvas's CSV of a group set.")
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="With --marks: one who has left.")
    ] = None,
    feedback: Annotated[
        Path | None,
        typer.Option(metavar="DIR|FILE.zip", help="Instead, a private page for each student."),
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
    if len([chosen for chosen in (standings, bots, backup, feedback or marks) if chosen]) > 1:
        raise UsageError(
            "choose one of --standings, --marks, --feedback, --bots and --backup. "
            "Only --marks and --feedback go together."
        )
    if (as_of and not bots) or (deadline and not standings) or (out and not (standings or marks)):
        raise UsageError(
            "--as-of goes with --bots, --deadline with --standings, and --out with --standings "
            "or --marks."
        )
    marking = None
    if marks and scale and out:
        marking = MarksOptions(marks, scale, out, points, column, groups, skip or ())
    elif marks:
        raise UsageError("--marks needs --scale, such as vs_greedy=30..70, and --out FILE.")
    elif scale or points is not None or column or groups or skip:
        raise UsageError("--scale, --points, --column, --groups and --skip go with --marks.")
    moment = read_time("--as-of", as_of) if as_of else datetime.now().astimezone()
    due = read_time("--deadline", deadline).timestamp() if deadline else None
    if backup and division:
        raise UsageError("a backup has every division, so it takes no --division.")
    with Store(folder, division=division) as store:
        if not division and (marks or _is_zip(feedback)):
            require_a_named_division(store)
        elif not division and not backup:
            say_other_divisions(store.division.name, store.other_divisions())
        if marks:
            require_an_ended_season(store)
        if standings:
            _export_standings(graded_results(store), out, due)
        elif marks or feedback:
            _export_to_the_course(graded_results(store), marking, feedback, deals)
        elif bots:
            written = write_bots(store, bots, moment.timestamp())
            say(f"{count(len(written), 'bot')} as of {moment.isoformat(timespec='seconds')}.")
            show(columns([[str(path), e.hash, e.owner] for e, path in written.items()], "<"))
        elif backup:
            store.database.back_up(backup)
        else:
            write_lines(store.matches.records())


def _is_zip(feedback: Path | None) -> bool:
    return feedback is not None and feedback.suffix.lower() == ".zip" and not feedback.is_dir()


def _export_to_the_course(
    store: Store, marking: MarksOptions | None, feedback: Path | None, deals: int
) -> None:
    """Check the marks first and write them last, so that a refusal of either writes nothing."""
    marks = None
    if marking:
        standings = Standings(store)
        marks = Marks(store, standings, marking)
        _say_separate_groups(standings)
        say_unlisted(store)
    if feedback:
        # Pages and reviews would double the time of every other export.
        from zsir_arena.web.feedback import write_feedback, write_feedback_zip  # noqa: PLC0415

        if _is_zip(feedback):
            pages = write_feedback_zip(store, feedback, deals, marks)
        else:
            pages = write_feedback(store, feedback, deals)
        show(f"Wrote {count(pages, 'page')} in {feedback}.")
    if marks:
        show(marks.write())


def _say_separate_groups(standings: Standings) -> None:
    if standings.groups > 1:
        say(
            f"These bots are in {standings.groups} groups that never met. Ranks and ratings "
            "compare only within a group: see that column, or play more matches."
        )


def _export_standings(store: Store, out: Path | None, deadline: float | None) -> None:
    standings = Standings(store)
    rows = grades_by_student(store, standings, deadline)
    if out:
        write_grades(store, rows, out)
        show(f"Wrote {out}, with {count(len(rows), 'row')}.")
    else:
        write_lines([as_csv(rows).removesuffix("\n")])
    _say_separate_groups(standings)
    if short := {r["name"] for r in rows if r["complete"] == "no" and r["status"] == "active"}:
        say(f"{count(len(short), 'bot')} still had matches to play: see the column complete.")
    say_unlisted(store)
