"""Finds the students, the column of marks and the full points in a course's own file.

The forms are those of Moodle's mod/assign/gradingtable.php and gradebook export, whose headings are
in the teacher's language, and of Canvas's lib/gradebook_importer.rb, whose headings are English.
"""

import re
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from zsir_arena.classes.course_table import Table, read_tables
from zsir_arena.classes.roster_file import PARTICIPANT, emails_by_row, tidy_cell
from zsir_arena.classes.roster_students import SCHOOLS_OWN_ID, holds_names
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.labels import name_key

_NUMBER = re.compile(r"-?[0-9]+(?:[., ][0-9]+)*")
_DECIMAL_COMMA = re.compile(r",[0-9]+$")
_IN_BRACKETS = re.compile(r"(?P<title>.*?) ?\((?P<detail>[^()]*)\)")
_TOTAL = re.compile(r"total \(|gesamt \(|^summe |összesítve \(", re.IGNORECASE)
_MARK_HEADINGS = ("grade", "bewertung", "mark", "points", "score")
_MAXIMUM_HEADINGS = ("maximum grade", "bestwertung")
_GROUP_HEADINGS = ("group", "gruppe", "csoport", "groupe", "grupo", "gruppo", "groep")
_CANVAS_IDS = ("id", "sis user id", "sis login id")
_NO = ("no", "nein", "nem", "non", "nee", "nie", "ne", "não", "nej", "nei", "ei", "нет", "いいえ")
_NO_MARK = ("", "-")


class Kind(StrEnum):
    WORKSHEET = "Moodle's grading worksheet"
    CANVAS = "Canvas's gradebook"
    GRADEBOOK = "a gradebook"


class CourseRow(NamedTuple):
    line: int
    cells: list[str]
    name: str
    email: str
    ids: list[str]
    """These are its cells in each column that may hold ids. The site's own id comes first."""
    mark: str
    """This is the mark that it has already, or empty."""
    fixed: str = ""
    """This says why its mark is not to be changed, if so."""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.ids[0] or self.email})" if self.name else self.ids[0]


class CourseFile(NamedTuple):
    table: Table
    kind: Kind
    rows: list[CourseRow]
    column: int
    heading: str
    points: float | None = None
    has_decimal_comma: bool = False
    steps: Sequence[str] = ()
    """If Moodle grades with a scale of words, these are its words, from the lowest."""
    group_columns: Sequence[int] = ()
    """Any of these columns of a worksheet may name the students' groups."""
    is_for_groups: bool = False
    """This is true if a worksheet's heading shows that groups hand in the assignment."""


class _Sheet(NamedTuple):
    """A sheet is a table's header and the rows below it, with tidy cells."""

    table: Table
    header: list[str]
    rows: dict[int, list[str]]

    def cells(self, column: int) -> list[str]:
        return [cells[column] for cells in self.rows.values()]

    def headed(self, headings: Sequence[str]) -> list[int]:
        return [at for at, heading in enumerate(self.header) if name_key(heading) in headings]

    def emails(self) -> dict[int, str]:
        found = emails_by_row({str(line): cells for line, cells in self.rows.items()})
        return {line: found.get(str(line), "") for line in self.rows}


def read_course_file(file: Path, column: str = "") -> CourseFile:
    """Read the file. `column` is the heading of the marks, or a part of it, if the user gave it."""
    sheets = [sheet for sheet in map(_below_header, read_tables(file)) if sheet]
    if not sheets:
        raise ArenaError(f"{file} has no header row with students below it.")
    for sheet in sheets:
        if found := _canvas(sheet, column) or _worksheet(sheet, column):
            return found
    return _gradebook(max(sheets, key=lambda sheet: len(sheet.rows)), column)


def read_number(cell: str) -> float | None:
    """Read a number as Canvas does, for which the last comma or point begins the decimals."""
    if not _NUMBER.fullmatch(cell):
        return None
    *whole, last = re.split("[.,]", cell.replace(" ", ""))
    return float(f"{''.join(whole)}.{last}" if whole else last)


def read_canvas_groups(file: Path) -> dict[str, str]:
    """Give each user's group by the user's id, from the CSV of a group set."""
    for sheet in filter(None, map(_below_header, read_tables(file))):
        users, groups = sheet.headed(["canvas_user_id"]), sheet.headed(["group_name"])
        if users and groups:
            pairs = zip(sheet.cells(users[0]), sheet.cells(groups[0]), strict=True)
            return {user: group for user, group in pairs if user and group}
    raise ArenaError(
        f"{file} has no header row with the columns canvas_user_id and group_name. "
        "Give the CSV that Canvas exports for the assignment's group set."
    )


def _below_header(table: Table) -> _Sheet | None:
    """Take as the header the first row that is nearly full, which a title is not."""
    filled = {line: sum(map(bool, cells)) for line, cells in table.rows.items()}
    enough = max(2, 0.75 * max(filled.values(), default=0))
    first = next((line for line in filled if filled[line] >= enough), None)
    if first is None:
        return None
    written = {line: cells for line, cells in table.rows.items() if line >= first}
    width = max(len(written[first]), median_low(map(len, written.values())))
    for line, cells in written.items():
        if len(cells) > width:
            raise ArenaError(
                f"{table.file}, line {line}: there are more cells than columns, so a mark could "
                "land in the wrong one. Put quotes around a text that holds the separator."
            )
    padded = {line: cells + [""] * (width - len(cells)) for line, cells in written.items()}
    rows = {line: list(map(tidy_cell, cells)) for line, cells in padded.items()}
    below = {line: cells for line, cells in rows.items() if any(cells) and cells != rows[first]}
    return _Sheet(table._replace(rows=padded), rows[first], below) if below else None


def _canvas(sheet: _Sheet, chosen: str) -> CourseFile | None:
    names = sheet.headed(["student", "lastname", "firstname"])
    if not names or not sheet.headed(["id"]):
        return None
    ids = [at for heading in _CANVAS_IDS for at in sheet.headed([heading])]
    assignments = [at for at, text in enumerate(sheet.header) if re.search(r"\(\d+\)$", text)]
    column = _mark_column(sheet, chosen, assignments or sheet.headed(_MARK_HEADINGS))
    possible, rows, emails = "", [], sheet.emails()
    for line, cells in sheet.rows.items():
        name, mark = ", ".join(filter(None, (cells[at] for at in names))), cells[column]
        if name_key(name) == "points possible":
            possible = mark
        elif name or cells[ids[0]]:
            fixed = {"ex": "excused in Canvas", "n/a": "not assigned in Canvas"}.get(mark.lower())
            own = [cells[at] for at in ids]
            rows.append(CourseRow(line, cells, name, emails[line], own, mark, fixed or ""))
    heading = sheet.header[column]
    if "read only" in possible:
        raise UsageError(f'Canvas works out "{heading}" itself. Choose an assignment\'s --column.')
    has_comma = _has_decimal_comma([possible, *sheet.cells(column)])
    points = read_number(possible)
    return CourseFile(sheet.table, Kind.CANVAS, rows, column, heading, points, has_comma)


def _worksheet(sheet: _Sheet, chosen: str) -> CourseFile | None:
    columns = range(len(sheet.header))
    identifier = next((at for at in columns if _holds_participants(sheet.cells(at))), None)
    if identifier is None:
        return None
    # A note below the table is no student.
    students = {n: row for n, row in sheet.rows.items() if PARTICIPANT.fullmatch(row[identifier])}
    sheet = sheet._replace(rows=students)
    maxima = sheet.headed(_MAXIMUM_HEADINGS) or [at for at in columns if _is_maximum(sheet, at)]
    if not maxima and identifier:
        return None  # these are a gradebook's user names
    maximum = maxima[-1] if maxima else None
    likely = sheet.headed(_MARK_HEADINGS[:2]) or ([maximum - 1] if maximum else [])
    column = _mark_column(sheet, chosen, likely)
    between = range(identifier + 1, column)
    emails, rows = sheet.emails(), []
    named = next((at for at in between[:1] if holds_names(sheet.cells(at))), None)
    for line, cells in sheet.rows.items():
        number = cells[identifier][len(cells[identifier].rstrip("0123456789")) :]
        ids = [number, cells[identifier], *(cells[at] for at in between)]
        # Whether the grade can be changed comes next, or after the state of a marking workflow.
        is_locked = maximum and any(name_key(cell) in _NO for cell in cells[maximum + 1 :][:2])
        fixed = "Moodle does not let this grade be changed" if is_locked else ""
        name = cells[named] if named else ""
        rows.append(CourseRow(line, cells, name, emails[line], ids, cells[column], fixed))
    heading = sheet.header[column]
    most = sheet.table.rows[rows[0].line][maximum] if maximum else ""
    # Moodle reads a point in every language, but in English it reads 7,5 as 7.
    has_comma = heading != "Grade" and _has_decimal_comma([most, *sheet.cells(column)])
    points, steps = read_number(tidy_cell(most)), _steps(most)
    course = CourseFile(
        sheet.table, Kind.WORKSHEET, rows, column, heading, points, has_comma, steps
    )
    groups = sheet.headed(_GROUP_HEADINGS)
    return course._replace(group_columns=groups or between[1:], is_for_groups=bool(groups))


def _holds_participants(cells: Sequence[str]) -> bool:
    """Say whether most cells are one word before different numbers, as in "Participant 101"."""
    found = [each for each in map(PARTICIPANT.fullmatch, cells) if each]
    if len(found) <= len(cells) / 2 or SCHOOLS_OWN_ID.fullmatch(found[0][0]):
        return False
    return len({each["prefix"] for each in found}) == 1


def _is_maximum(sheet: _Sheet, column: int) -> bool:
    """The maximum, or the scale, is the same in every row, and stands right after the grade."""
    if not column or not any(sheet.header[column + 1 :]) or len(set(sheet.cells(column))) > 1:
        return False
    if _IN_BRACKETS.fullmatch(sheet.header[column - 1]):
        return False  # that is a date, or an item of a gradebook
    most, marks = sheet.table.rows[next(iter(sheet.rows))][column], sheet.cells(column - 1)
    if steps := _steps(most):
        return all(not mark or mark in map(tidy_cell, steps) for mark in marks)
    fitting = [mark for mark in marks if not mark or read_number(mark) is not None]
    return read_number(tidy_cell(most)) is not None and len(fitting) > len(marks) / 2


def _steps(cell: str) -> list[str]:
    lines = [line.strip() for line in cell.splitlines()]
    return lines if len(lines) > 1 else []


def _gradebook(sheet: _Sheet, chosen: str) -> CourseFile:
    """Read Moodle's gradebook, whose items are headed like "Quiz: A (Real)", or a list like it."""
    items = [at for at, heading in enumerate(sheet.header) if _IN_BRACKETS.fullmatch(heading)]
    likely = [
        at
        for at in items
        if not _TOTAL.search(sheet.header[at])
        if not sheet.header[at].endswith("(Feedback)")
    ]
    column = _mark_column(sheet, chosen, likely or sheet.headed(_MARK_HEADINGS))
    others = [at for at, text in enumerate(sheet.header) if text and at not in (column, *items)]
    names = [at for at in others if not re.search("[0-9@]", "".join(sheet.cells(at)))][:2]
    emails, rows = sheet.emails(), []
    for line, cells in sheet.rows.items():
        name = " ".join(cells[at] for at in names).strip()
        ids = [emails[line] or f"line {line}", *(cells[at] for at in others)]
        mark = "" if cells[column] in _NO_MARK else cells[column]
        rows.append(CourseRow(line, cells, name, emails[line], ids, mark))
    has_comma = _has_decimal_comma([cell for at in (column, *items) for cell in sheet.cells(at)])
    heading = sheet.header[column]
    return CourseFile(sheet.table, Kind.GRADEBOOK, rows, column, heading, None, has_comma)


def _mark_column(sheet: _Sheet, chosen: str, likely: list[int]) -> int:
    """Give the column that the user chose, or else the only likely one. Otherwise, ask."""
    everything = [at for at, heading in enumerate(sheet.header) if heading]
    found = likely
    if wanted := name_key(tidy_cell(chosen)):
        keys = {at: name_key(sheet.header[at]) for at in everything}
        parts = {at: _IN_BRACKETS.fullmatch(key) for at, key in keys.items()}
        found = (
            [at for at in everything if keys[at] == wanted]
            or [at for at, part in parts.items() if part and wanted in part.groups()]
            or [at for at in likely if wanted in keys[at]]
        )
    if len(found) == 1:
        return found[0]
    file = sheet.table.file
    headings = ", ".join(f'"{sheet.header[at]}"' for at in found or likely or everything)
    problem = f'{file} has no column "{chosen}". Which' if chosen and not found else "which"
    raise UsageError(
        f"{problem} column of {file} takes the marks? Give --column with one of these: {headings}."
    )


def _has_decimal_comma(cells: Sequence[str]) -> bool:
    return any(_NUMBER.fullmatch(cell) and _DECIMAL_COMMA.search(cell) for cell in cells)
