"""Reads a roster: a class list of ids, names and paths, as CSV or .xlsx."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from zsir_arena.bots.spec import Spec, spec_of_path
from zsir_arena.errors import ArenaError
from zsir_arena.labels import name_fault
from zsir_arena.settings import read_text

_COLUMNS = ("id", "name", "path")
_LARGEST_FILE = 5_000_000

_Rows = Iterable[tuple[int, list[str]]]


def read_roster(file: Path, needs_paths: bool = True) -> list[Spec]:
    """Paths are relative to the roster. Other columns are ignored."""
    needed = _COLUMNS if needs_paths else _COLUMNS[:2]
    try:
        found = (_below_header(file, table, needed) for table in _tables(file))
        rows = next((rows for rows in found if rows is not None), None)
    except csv.Error as error:
        raise ArenaError(f"{file} cannot be read as CSV: {error}.") from None
    if rows is None:
        columns = f"{', '.join(needed[:-1])} and {needed[-1]}"
        raise ArenaError(f"{file} has no header row with the columns {columns}.")

    listed: dict[str, Spec] = {}
    for line, (id, name, path) in rows:
        # Never the id, which is private. Joiners shape some scripts, but are not printable.
        name = " ".join(re.sub("[\u200c\u200d]", "", name).split()) or "unnamed"
        fault = "the id is empty" if not id else name_fault(name) or name_fault(id)
        if fault or id in listed:
            raise ArenaError(f"{file}, line {line}: {fault or f'the id {id} is there twice'}.")
        spec = spec_of_path(_locate(file.parent, path)) if path else Spec()
        listed[id] = spec._replace(name=name, roster_id=id)
    if not listed:
        raise ArenaError(f"{file} lists nobody.")
    return list(listed.values())


def _tables(file: Path) -> Iterator[_Rows]:
    """A workbook's sheets, or a text's rows by each separator that it may have."""
    if file.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise ArenaError(f"{file} cannot be read. Save it as .xlsx or as CSV.")
    if file.suffix.lower() in (".xlsx", ".xlsm"):
        from zsir_arena.runs.spreadsheet import sheets_of  # slow to load

        yield from sheets_of(file)
        return
    text = read_text(file, _LARGEST_FILE, '"CSV UTF-8" or .xlsx')
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        yield ((reader.line_num, cells) for cells in reader)  # it is used up at once


def _below_header(file: Path, table: _Rows, needed: Sequence[str]) -> _Rows | None:
    """Each row's id, name and path, if there is a header, which may come after a title."""
    lines = iter(table)
    for _, cells in lines:
        header = [cell.strip(" \t\xa0#:").lower() for cell in cells]
        if set(needed) <= set(header):
            break
    else:
        return None
    if twice := [column for column in _COLUMNS if header.count(column) > 1]:
        raise ArenaError(f'{file} has two columns called "{twice[0]}".')
    rows = []
    for line, cells in lines:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise ArenaError(
                f"{file}, line {line}: there are more cells than columns. "
                "Put quotes around a name that holds the separator."
            )
        by_column = dict(zip(header, map(str.strip, cells), strict=False))
        row = [by_column.get(column, "") for column in _COLUMNS]
        if any(row) and [cell.lower() for cell in row[:2]] != ["id", "name"]:
            rows.append((line, row))
    return rows


def _locate(folder: Path, written: str) -> Path:
    """macOS and Windows spell the same accents and separators in other ways."""
    spellings = [written, *(unicodedata.normalize(form, written) for form in ("NFC", "NFD"))]
    paths = [folder / spelling.replace("\\", "/") for spelling in spellings]
    return next((path for path in paths if os.path.exists(path)), paths[0])
