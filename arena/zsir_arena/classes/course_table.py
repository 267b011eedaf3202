"""Reads a course's CSV or .xlsx as a table, and writes a copy in which only some cells differ."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from zsir_arena.classes.roster_file import LARGEST_FILE, SAVE_AS, SEPARATORS, is_workbook
from zsir_arena.common.settings import as_saved, read_as_saved

_LINE_END = re.compile(r"\r\n?|\n")


class Table(NamedTuple):
    file: Path
    rows: dict[int, list[str]]
    """These are the rows that are not empty, by the number of their line."""
    sheet: int = 0
    separator: str = ""
    """A workbook has none."""


class NewCell(NamedTuple):
    text: str
    number: float | None
    """A workbook gets this instead of the text, so that it can calculate with it."""


def read_tables(file: Path) -> list[Table]:
    """Give each sheet of a workbook, or the one table of a text file."""
    if is_workbook(file):
        # openpyxl is slow to load.
        from zsir_arena.classes.spreadsheet import sheets_of  # noqa: PLC0415

        return [Table(file, dict(rows), at) for at, rows in enumerate(sheets_of(file))]
    text, _ = read_as_saved(file, LARGEST_FILE, SAVE_AS)
    splits = {separator: _split(text, separator) for separator in SEPARATORS}
    separator = max(splits, key=lambda separator: _regularity(splits[separator]))
    return [Table(file, splits[separator], separator=separator)]


def write_copy(table: Table, column: int, new: Mapping[int, NewCell], out: Path) -> None:
    """Copy the table's file, with a new cell in this column on each of some lines."""
    if not table.separator:
        # openpyxl is slow to load.
        from zsir_arena.classes.spreadsheet import copy_workbook  # noqa: PLC0415

        values = {at: cell.text if cell.number is None else cell.number for at, cell in new.items()}
        copy_workbook(table.file, table.sheet, column, values, out)
        return
    text, _ = read_as_saved(table.file, LARGEST_FILE, SAVE_AS)
    pieces = []
    for line, cells, end in _records(text, table.separator):
        if line in new:
            cells.extend([""] * (column + 1 - len(cells)))
            cells[column] = _written_like(cells[column], new[line].text, table.separator)
        pieces.append(table.separator.join(cells) + end)
    out.write_bytes(as_saved("".join(pieces), table.file, LARGEST_FILE))


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str], str]]:
    """Yield each row's line, its cells as they are written, and its line end.

    The module csv cannot do this, as it forgets the quotes and spaces around a cell.
    """
    between = re.escape(separator)
    cell = re.compile(rf'((?: *"(?:[^"]|"")*+")?[^{between}\r\n]*)({between}|\r\n?|\n|\Z)')
    line, cells = 1, []
    for found in cell.finditer(text):
        cells.append(found[1])
        if found[2] != separator:
            yield line, cells, found[2]
            line += 1 + sum(len(_LINE_END.findall(written)) for written in cells)
            cells = []


def _split(text: str, separator: str) -> dict[int, list[str]]:
    rows = {line: list(map(_unquoted, cells)) for line, cells, _ in _records(text, separator)}
    return {line: cells for line, cells in rows.items() if any(cells)}


def _regularity(rows: Mapping[int, list[str]]) -> tuple[int, int]:
    """Count the rows that have the usual number of cells, and give that number too."""
    widths = Counter(len(cells) for cells in rows.values() if len(cells) > 1)
    return max(((times, width) for width, times in widths.items()), default=(0, 0))


def _unquoted(written: str) -> str:
    cell = written.strip()
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"').strip()
    return cell


def _written_like(old: str, text: str, separator: str) -> str:
    if old.lstrip().startswith('"') or separator in text or '"' in text:
        return '"' + text.replace('"', '""') + '"'
    return text
