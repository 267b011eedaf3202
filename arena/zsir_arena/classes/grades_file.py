"""Writes grades as CSV or as an .xlsx workbook, in which every text stays text."""

import csv
import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from zsir_arena.classes.grades import Cell, Row
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.notices import say
from zsir_arena.common.output import writing_whole
from zsir_arena.common.text import printable
from zsir_arena.launch.program import digest
from zsir_arena.store.store import Store

_REMEMBERED = 50
_WIDEST_COLUMN = 40


def as_csv(rows: Sequence[Row], line_end: str = "\n") -> str:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator=line_end)
    writer.writerow(map(_csv_cell, rows[0] if rows else ["id", "name"]))
    writer.writerows(map(_csv_cell, row.values()) for row in rows)
    return file.getvalue()


def write_grades(store: Store, rows: Sequence[Row], out: Path) -> None:
    """Write the grades. Replace only a file that this store wrote and nobody has changed since."""
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise UsageError(f"--out ends with .csv or .xlsx, and {out.name} does not.")
    written = store.database.setting("grades_written") or []
    if out.exists() and not (out.is_file() and digest(out) in written):
        raise ArenaError(f"{out} may hold work of yours, and is left as it is. Choose a new name.")
    with writing_whole(out) as draft:
        if out.suffix.lower() == ".xlsx":
            _write_workbook(rows, draft)
        else:  # Excel needs the byte order mark to read accents
            draft.write_bytes(as_csv(rows, "\r\n").encode("utf-8-sig"))
            if any(str(row["id"]).startswith("0") for row in rows):
                say(
                    "Excel drops the leading zeros of ids when it opens a CSV. An .xlsx keeps them."
                )
    with suppress(ArenaError):  # an archived store is read-only
        store.database.set("grades_written", [*written[-_REMEMBERED:], digest(out)])


def _write_workbook(rows: Sequence[Row], file: Path) -> None:
    # openpyxl is slow to load, and only an .xlsx needs it.
    from openpyxl import Workbook  # noqa: PLC0415
    from openpyxl.styles import Font  # noqa: PLC0415
    from openpyxl.utils import get_column_letter  # noqa: PLC0415

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Standings", "C2"
    for number, column in enumerate(rows[0] if rows else (), 1):
        values = [column, *(row[column] for row in rows)]
        for line, value in enumerate(values, 1):
            if isinstance(value, str):
                cell = sheet.cell(line, number, _tidy(value) or None)
                cell.data_type, cell.number_format = "s", "@"  # never a formula, nor a number
            else:
                sheet.cell(line, number, value)
        sheet.cell(1, number).font = Font(bold=True)
        width = min(_WIDEST_COLUMN, 2 + max(len(str(value or "")) for value in values))
        sheet.column_dimensions[get_column_letter(number)].width = width
    book.save(file)


def _tidy(text: str) -> str:
    return printable(" ".join(text.split()))


def _csv_cell(cell: Cell) -> Cell:
    """A spreadsheet would run a text that begins like a formula."""
    if not isinstance(cell, str):
        return f"{cell:.3f}" if isinstance(cell, float) else cell
    text = _tidy(cell)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
