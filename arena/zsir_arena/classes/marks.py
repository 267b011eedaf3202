"""Fills in the marks in a copy of a course's own file, and says what the teacher must look at."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zsir_arena.classes.course_file import (
    CourseFile,
    CourseRow,
    Kind,
    read_canvas_groups,
    read_course_file,
    read_number,
)
from zsir_arena.classes.course_rows import Graded, match_rows, with_canvas_groups
from zsir_arena.classes.course_table import NewCell, write_copy
from zsir_arena.classes.grades import Row, grades_by_student
from zsir_arena.classes.grades_file import note_written, refuse_users_work
from zsir_arena.classes.roster_file import id_key, is_workbook
from zsir_arena.classes.scale import WIN_RATE, Scale, read_scale
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.notices import say
from zsir_arena.common.output import writing_whole
from zsir_arena.common.text import count, listed
from zsir_arena.store.standings import PROVISIONAL_MATCHES, Standings
from zsir_arena.store.store import Store

_WRITTEN = "marks_written"
_UPLOADING = (
    "Upload it with Moodle in the worksheet's language, and before any feedback files. Moodle "
    "skips a row that it has changed since the row's date, and reads only English dates, unless "
    'you tick "Allow updating records that have been modified more recently".'
)


class MarksOptions(NamedTuple):
    file: Path
    scale: str
    out: Path
    points: float | None
    column: str
    groups: Path | None
    skipped: Sequence[str]


class Marks:
    """Making this checks everything and works out the marks. Only `write` writes."""

    def __init__(self, store: Store, standings: Standings, options: MarksOptions) -> None:
        self._store, self._standings, self._out = store, standings, options.out
        grades = grades_by_student(store, standings, None)
        if not grades:
            raise ArenaError(f"{store.folder} has no bots, so there is nothing to mark.")
        self._scale = read_scale(options.scale, grades[0])
        self.course = course = read_course_file(options.file, options.column)
        _check_out(store, options.file, options.out)
        _refuse_a_column_of_text(course)
        self._points = _full_points(course, options.points)
        self.by_line = match_rows(course, grades, options.skipped)
        if options.groups:
            if course.kind != Kind.CANVAS:
                raise UsageError(f"--groups goes with Canvas's gradebook, not with {course.kind}.")
            self.by_line = with_canvas_groups(
                course, self.by_line, read_canvas_groups(options.groups)
            )
        self._may_lack_groups = course.kind == Kind.CANVAS and not options.groups
        self._skipped = set(map(id_key, options.skipped))
        self._excluded = {
            bot.name for bot in store.before_its_final().bots.versions() if bot.excluded
        }
        self._marks: dict[int, NewCell] = {}
        self._left: list[tuple[CourseRow, str]] = []
        for row in course.rows:
            self._decide(row, self.by_line.get(row.line))

    def _decide(self, row: CourseRow, graded: Graded | None) -> None:
        why = _why_no_mark(graded, self._scale)
        if graded and not why and graded.grades["name"] in self._excluded:
            why = f"the bot {graded.grades['name']} was excluded after the final was published"
        if graded and id_key(graded.id) in self._skipped:
            why = "left out by --skip"
        if why or not graded:
            self._left.append((row, why))
            return
        mark = self._mark(self._scale.share(float(str(graded.grades[self._scale.column]))))
        if row.fixed:
            self._left.append((row, f"{row.fixed}; the mark would be {mark.text}"))
        else:
            self._marks[row.line] = mark

    def _mark(self, share: float) -> NewCell:
        if steps := self.course.steps:
            return NewCell(steps[int(share * (len(steps) - 1) + 0.5)], None)
        number = round(share * self._points, 2)
        text = f"{number:.2f}"
        return NewCell(text.replace(".", ",") if self.course.has_decimal_comma else text, number)

    def write(self) -> str:
        """Write the copy, say what needs a look, and give a line that sums it up."""
        course = self.course
        changed = [
            (row, self._marks[row.line])
            for row in course.rows
            if row.line in self._marks and not _is_same(row.mark, self._marks[row.line])
        ]
        with writing_whole(self._out) as draft:
            write_copy(course.table, course.column, {row.line: new for row, new in changed}, draft)
        with suppress(ArenaError):  # an archived store is read-only
            note_written(self._store, _WRITTEN, self._out)
        replaced = [
            f"{row.label}: {row.mark} becomes {new.text}" for row, new in changed if row.mark
        ]
        _say_each("Marks that were there already, and change", replaced)
        _say_each("Left for you to decide", [_left_line(row, why) for row, why in self._left])
        self._say_doubts()
        if course.kind == Kind.WORKSHEET:
            say(_UPLOADING)
        most = course.steps[-1] if course.steps else f"{self._points:g}"
        return (
            f'Wrote {self._out}, with {count(len(self._marks), "mark")} in "{course.heading}". '
            f"The full mark is {most}."
        )

    def _say_doubts(self) -> None:
        marked = {self.by_line[line].id: self.by_line[line].grades for line in self._marks}
        matches = self._matches_behind(marked)
        if few := [f"{id} ({n})" for id, n in matches.items() if n < PROVISIONAL_MATCHES]:
            say(
                f"These marks rest on fewer than {PROVISIONAL_MATCHES} matches, so luck has a "
                f"large part in them: {listed(few, 10)}."
            )
        if short := [id for id, row in marked.items() if row["complete"] == "no"]:
            say(f"The run is unfinished. These still had matches to play: {listed(short, 10)}.")
        different = {mark.text for mark in self._marks.values()}
        if len(marked) > 1 and len(different) == 1:
            say(f"Everybody has the same mark, {different.pop()}. Check the ends of --scale.")
        is_a_class = not any("student" in each.grades for each in self.by_line.values())
        handed_in = {line for line, each in self.by_line.items() if each.has_handed_in}
        if self._may_lack_groups and is_a_class and len(handed_in) < len(self.course.rows):
            say("If groups handed in, --groups FILE gives each member the group's mark.")

    def _matches_behind(self, marked: Mapping[str, Row]) -> dict[str, int]:
        """Count the matches that each value comes from, which for a win rate are one pairing's."""
        standings, column = self._standings, self._scale.column
        against = {}
        for opponent in standings.rated:
            if opponent.latest and column == WIN_RATE + opponent.name:
                scores = standings.scores(opponent).items()
                against = {(e.name, e.hash): score.matches for e, score in scores if e.latest}
        return {
            id: against.get((str(row["name"]), str(row["version"])), int(row["matches"] or 0))
            for id, row in marked.items()
        }


def _check_out(store: Store, file: Path, out: Path) -> None:
    if out.exists() and out.samefile(file):
        raise UsageError(f"{file} is the course's own, and stays as it is. Give --out a new name.")
    suffix = file.suffix.lower() if is_workbook(file) else ".csv"
    if out.suffix.lower() not in (suffix, file.suffix.lower()):
        raise UsageError(f"--out is a copy of {file.name}, so it ends with {suffix}.")
    refuse_users_work(out, store.database.setting(_WRITTEN))


def _refuse_a_column_of_text(course: CourseFile) -> None:
    marks = [row.mark for row in course.rows if row.mark and not row.fixed]
    texts = [mark for mark in marks if read_number(mark) is None]
    if not course.steps and len(texts) > len(course.rows) / 2:
        raise UsageError(
            f'the column "{course.heading}" of {course.table.file} holds text such as '
            f"{texts[0]!r:.40}, not points. Choose another with --column."
        )


def _full_points(course: CourseFile, given: float | None) -> float:
    file = course.table.file
    if course.steps:
        if given is not None:
            raise UsageError(f"{file} grades with words ({listed(course.steps)}), not --points.")
        return 0.0
    if given is None:
        if not course.points or course.points < 0:
            raise UsageError(f'{file} gives no full points for "{course.heading}". Add --points N.')
        return course.points
    if not 0 < given < float("inf"):
        raise UsageError(f"--points is a number above 0, not {given:g}.")
    if course.kind == Kind.WORKSHEET and course.points and given > course.points:
        raise UsageError(
            f"Moodle skips a grade above the maximum, which is {course.points:g} in {file}. "
            f"--points {given:g} is more."
        )
    return given


def _why_no_mark(graded: Graded | None, scale: Scale) -> str:
    if not graded:
        return "not handed in"
    row = graded.grades
    if not graded.has_handed_in:
        return str(row["reason"])
    if row["status"] != "active":
        state = "failed" if row["status"] == "failed" else f"is {row['status']}"
        return f"the bot {row['name']} {state}" + (f": {row['reason']}" if row["reason"] else "")
    if row[scale.column] is None or not row["matches"]:
        return f"the bot {row['name']} has no result in {scale.column}"
    return ""


def _is_same(old: str, new: NewCell) -> bool:
    return old == new.text or (new.number is not None and read_number(old) == new.number)


def _left_line(row: CourseRow, why: str) -> str:
    kept = f" (keeps {row.mark})" if row.mark else ""
    return f"{row.label}: {' '.join(why.split())}{kept}"


def _say_each(title: str, lines: Sequence[str]) -> None:
    if lines:
        say(f"{title}:")
    for line in lines:
        say(f"  {line}")
