"""Reads a roster, as CSV or .xlsx: a list of ids, public names and paths, or a course's own list.

Canvas's gradebook and Moodle's grading worksheet have the students' real names, which stay private.
"""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from zsir_arena.bots.spec import Spec, spec_of_path
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import HandedIn
from zsir_arena.common.labels import name_fault, name_key
from zsir_arena.common.settings import read_text

PARTICIPANT = re.compile(r"(?P<prefix>[^0-9]+)(?P<number>[0-9]+)")
"""Moodle's worksheet writes an id as a word in the teacher's language, and a number."""
UNNAMED = "unnamed"
_ADDRESS = re.compile(r"[^\s@<>:;,]{1,64}@[^\s@<>:;,]{1,255}")
_COLUMNS = ("id", "name", "path")
_GRADEBOOKS = (("id", "student"), ("id", "lastname", "firstname"))
SEPARATORS = ",;\t|"
LARGEST_FILE = 5_000_000
SAVE_AS = '"CSV UTF-8" or .xlsx'

_Rows = list[tuple[int, list[str]]]


class Roster(NamedTuple):
    file: Path
    rows: list[Spec]
    worksheet: dict[str, list[str]]
    """For a Moodle worksheet, this holds the rows by participant's number, and `rows` is empty.

    Each row's cells are rotated so that the participant's cell comes first.
    """
    emails: dict[str, str]
    """These are the e-mail addresses by id, or by participant's number."""


def id_key(id: str) -> str:
    """Return a key that is equal for all spellings of an id.

    A spreadsheet drops leading zeros or adds ".0", and people type in either letter case.
    """
    return name_key(id).removesuffix(".0").lstrip("0")


def read_roster(file: Path, needs_paths: bool = True) -> Roster:
    """Read a roster. Its paths start from its own folder, and unknown columns are ignored."""
    needed = _COLUMNS if needs_paths else _COLUMNS[:2]
    tables = list(_tables(file))
    for table in tables:
        if (rows := _below_header(file, table, needed, _COLUMNS)) is not None:
            return Roster(file, _listed(file, rows), {}, _emails_in(table, rows))
    roster = _gradebook(file, tables) or _worksheet(file, tables)
    if roster and not needs_paths:
        return roster
    columns = f"{', '.join(needed[:-1])} and {needed[-1]}"
    hint = ""
    if roster:
        hint = " A course's own list of students goes with its download, in --class."
    elif not needs_paths:
        hint = (
            " Nor is it Canvas's gradebook, with the columns Student and ID, or Moodle's grading "
            'worksheet, in which every row has an id such as "Participant 101".'
        )
    raise ArenaError(f"{file} has no header row with the columns {columns}.{hint}")


def _listed(file: Path, rows: _Rows) -> list[Spec]:
    listed: dict[str, Spec] = {}
    for line, (id, name, path) in rows:
        name = tidy_cell(name) or UNNAMED  # never the id, which is private
        fault = "the id is empty" if not id.strip("`") else name_fault(name) or name_fault(id)
        if not fault and id in listed:
            fault = f"the id {id} is there twice"
        if fault:
            raise ArenaError(f"{file}, line {line}: {fault}.")
        spec = spec_of_path(_locate(file.parent, path)) if path else Spec()
        listed[id] = spec._replace(name=name, roster_id=id)
    if not listed:
        raise ArenaError(f"{file} lists nobody.")
    return list(listed.values())


def _emails_in(table: _Rows, rows: _Rows) -> dict[str, str]:
    cells = dict(table)
    above = [row for line, row in table if line < rows[0][0]]
    headed = {at for row in above for at, cell in enumerate(row) if "mail" in cell.lower()}
    return emails_by_row({row[0]: cells[line] for line, row in rows}, headed)


def emails_by_row(rows: Mapping[str, list[str]], headed: Collection[int] = ()) -> dict[str, str]:
    """Find the column of addresses by its cells, since its heading may be in any language.

    One that is `headed` as mail is preferred, and then the one with the most different addresses.
    """
    columns = []
    for at, column in enumerate(zip_longest(*rows.values(), fillvalue="")):
        filled = {id: cell for id, cell in zip(rows, column, strict=True) if cell.strip()}
        matches = {
            id: _ADDRESS.search(tidy_cell(cell)) for id, cell in filled.items() if "@" in cell
        }
        found = {id: match[0] for id, match in matches.items() if match}
        if found and (at in headed or len(found) >= len(filled) / 2):
            columns.append(((at in headed, len(set(found.values()))), found))
    return max(columns, key=itemgetter(0))[1] if columns else {}


def tidy_cell(cell: str) -> str:
    """Normalise a cell's spaces and accents, and remove joiners and marks of direction.

    Those shape some scripts, but a name must be printable.
    """
    return " ".join(re.sub("[\u200b-\u200f\ufeff]", "", unicodedata.normalize("NFC", cell)).split())


def _gradebook(file: Path, tables: list[_Rows]) -> Roster | None:
    """Read the tables as Canvas's gradebook, whose headings are English in every language."""
    for table in tables:
        for columns in _GRADEBOOKS:
            rows = _below_header(file, table, columns, columns)
            if rows is None:
                continue
            students = [
                (line, [id, ", ".join(filter(None, names)), ""])
                for line, (id, *names) in rows
                if id or tidy_cell(names[0]).lower() != "points possible"
            ]
            specs = _listed(file, students)
            private = [spec._replace(name="", handed_in=HandedIn(spec.name)) for spec in specs]
            return Roster(file, private, {}, _emails_in(table, students))
    return None


def _worksheet(file: Path, tables: list[_Rows]) -> Roster | None:
    """Read the tables as Moodle's worksheet, known by its ids as its headings are translated."""
    for table in tables:
        rows = [(line, list(map(tidy_cell, cells))) for line, cells in table]
        rows = [(line, cells) for line, cells in rows if any(cells)]
        width = len(rows[-1][1]) if rows else 0
        for column in range(width):
            if participants := _participants(file, rows, column):
                return Roster(file, [], participants, emails_by_row(participants))
    return None


def _participants(file: Path, rows: _Rows, column: int) -> dict[str, list[str]]:
    """Give the rows below a header, if in this column each has the same word before a number."""
    ids = [PARTICIPANT.fullmatch("".join(cells[column : column + 1])) for _, cells in rows]
    last = ids[-1]
    if not last:
        return {}
    numbers = [id["number"] if id and id["prefix"] == last["prefix"] else "" for id in ids]
    first = next(at for at, number in enumerate(numbers) if number)
    header = rows[first - 1][1]
    below = [row for row in zip(numbers[first:], rows[first:], strict=True) if row[1][1] != header]
    if not first or not all(number for number, _ in below) or len(header) <= max(column, 1):
        return {}
    participants = {}
    for number, (line, cells) in below:
        _refuse_extra_cells(file, line, cells, header)
        if number in participants:
            raise ArenaError(f"{file}, line {line}: {cells[column]} is there twice.")
        padded = [cell for cell, _ in zip_longest(cells[: len(header)], header, fillvalue="")]
        participants[number] = [*padded[column:], *padded[:column]]
    return participants


def is_workbook(file: Path) -> bool:
    """Say whether a table is a workbook and not text. Refuse a kind that cannot be read."""
    if file.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise ArenaError(f"{file} cannot be read. Save it as .xlsx or as CSV.")
    return file.suffix.lower() in (".xlsx", ".xlsm")


def _tables(file: Path) -> Iterator[_Rows]:
    """Yield each sheet of a workbook, or a text file's rows as split by each likely separator."""
    if is_workbook(file):
        # openpyxl is slow to load.
        from zsir_arena.classes.spreadsheet import sheets_of  # noqa: PLC0415

        yield from sheets_of(file)
        return
    text = read_text(file, LARGEST_FILE, SAVE_AS)
    faults = []
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            yield [(reader.line_num, cells) for cells in reader]
        except csv.Error as error:
            faults.append(error)
    if len(faults) == len(SEPARATORS):
        raise ArenaError(f"{file} cannot be read as CSV: {faults[0]}.")


def _below_header(
    file: Path, table: _Rows, needed: Sequence[str], columns: Sequence[str]
) -> _Rows | None:
    """Return each row's cells in these `columns`, or None if no header has the `needed` ones.

    The header may come after a title.
    """
    lines = iter(table)
    for _, cells in lines:
        header = [cell.strip(" \t\xa0#:").lower() for cell in cells]
        if set(needed) <= set(header):
            break
    else:
        return None
    if twice := [column for column in columns if header.count(column) > 1]:
        raise ArenaError(f'{file} has two columns called "{twice[0]}".')
    rows = []
    for line, cells in lines:
        _refuse_extra_cells(file, line, cells, header)
        by_column = dict(zip(header, map(str.strip, cells), strict=False))
        row = [by_column.get(column, "") for column in columns]
        if any(row) and [cell.lower() for cell in row[:2]] != list(columns[:2]):
            rows.append((line, row))
    return rows


def _refuse_extra_cells(file: Path, line: int, cells: list[str], header: list[str]) -> None:
    if any(cell.strip() for cell in cells[len(header) :]):
        raise ArenaError(
            f"{file}, line {line}: there are more cells than columns. "
            "Put quotes around a name that holds the separator."
        )


def _locate(folder: Path, written: str) -> Path:
    """Find a file even if its accents or separators were written as on macOS or Windows."""
    spellings = [written, *(unicodedata.normalize(form, written) for form in ("NFC", "NFD"))]
    paths = [folder / spelling.replace("\\", "/") for spelling in spellings]
    return next((path for path in paths if os.path.exists(path)), paths[0])
