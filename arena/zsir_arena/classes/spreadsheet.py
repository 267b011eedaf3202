"""Reads the rows of an .xlsx workbook, as the text that Excel shows, and writes a copy."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from openpyxl import load_workbook

from zsir_arena.common.errors import ArenaError, trying_to

_LARGEST_UNPACKED = 50_000_000
_MOST_ROWS, _MOST_COLUMNS = 20_000, 200

Rows = list[tuple[int, list[str]]]
"""Each row is its number and its cells."""


def sheets_of(file: Path) -> Iterator[Rows]:
    with trying_to(f"read {file}"), file.open("rb") as content:
        try:
            unpacked = sum(part.file_size for part in zipfile.ZipFile(content).infolist())
            if unpacked > _LARGEST_UNPACKED:
                raise ArenaError(f"{file} is over the limit of {_LARGEST_UNPACKED:,} bytes.")
            with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
                book, sheets = load_workbook(content, read_only=True, data_only=True), []
                for sheet in book.worksheets:
                    rows = sheet.iter_rows(max_row=_MOST_ROWS + 1, max_col=_MOST_COLUMNS)
                    texts = (
                        [_shown(cell.value, cell.number_format) for cell in row] for row in rows
                    )
                    sheets.append([row for row in enumerate(texts, 1) if any(row[1])])
        except (ArenaError, OSError):
            raise
        except Exception as error:  # openpyxl passes on whatever its parts raise
            raise ArenaError(f"{file} cannot be read as an .xlsx workbook: {error}.") from None
    if any(rows and rows[-1][0] > _MOST_ROWS for rows in sheets):
        raise ArenaError(f"{file} is over the limit of {_MOST_ROWS:,} rows.")
    yield from sheets


def copy_workbook(
    file: Path, sheet: int, column: int, values: Mapping[int, str | float], out: Path
) -> None:
    """Copy a workbook, with new values in one column of one sheet, by the number of their row."""
    with warnings.catch_warnings(action="ignore"):  # of styles that it does not know
        book = load_workbook(file, keep_vba=file.suffix.lower() == ".xlsm", rich_text=True)
    for row, value in values.items():
        cell = book.worksheets[sheet].cell(row, column + 1, value)
        if isinstance(value, str):
            cell.data_type = "s"  # never a formula
    book.save(out)


def _shown(value: object, number_format: str | None) -> str:
    """Return a cell as text, with the leading zeros that its number format shows."""
    if isinstance(value, int | float) and float(value).is_integer():
        zeros = re.fullmatch("0*", number_format or "")
        return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    return "" if value is None else str(value)
