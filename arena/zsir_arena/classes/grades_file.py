"""Writes a table, such as the grades, as CSV or as .xlsx, in which every text stays text."""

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

_WRITTEN = "grades_written"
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
    check_replaceable(out, store.database.setting(_WRITTEN))
    with writing_whole(out) as draft:
        write_table(rows, draft, out.suffix, "Standings")
    with suppress(ArenaError):  # an archived store is read-only
        note_written(store, _WRITTEN, out)


def check_replaceable(out: Path, written: Sequence[str] | None) -> None:
    """Refuse an --out of the wrong kind, or one that exists and has none of these digests."""
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise UsageError(f"--out ends with .csv or .xlsx, and {out.name} does not.")
    refuse_users_work(out, written)


def refuse_users_work(out: Path, written: Sequence[str] | None) -> None:
    """Refuse a file that exists and has none of these digests."""
    if out.exists() and not (out.is_file() and digest(out) in (written or ())):
        raise ArenaError(f"{out} may hold work of yours, and is left as it is. Choose a new name.")


def note_written(store: Store, setting: str, file: Path) -> None:
    """Add a file's digest to those in a setting, so that `check_replaceable` will know it."""
    written = store.database.setting(setting) or []
    store.database.set(setting, [*written[-_REMEMBERED:], digest(file)])


def write_table(rows: Sequence[Row], file: Path, suffix: str, title: str) -> None:
    """Fill a file with rows that each have an id, in the format that the suffix names."""
    if suffix.lower() == ".xlsx":
        _write_workbook(rows, file, title)
        return
    file.write_bytes(as_csv(rows, "\r\n").encode("utf-8-sig"))  # Excel needs the mark for accents
    if any(str(row["id"]).startswith("0") for row in rows):
        say("Excel drops the leading zeros of ids when it opens a CSV. An .xlsx keeps them.")


def _write_workbook(rows: Sequence[Row], file: Path, title: str) -> None:
    # openpyxl is slow to load, and only an .xlsx needs it.
    from openpyxl import Workbook  # noqa: PLC0415
    from openpyxl.styles import Font  # noqa: PLC0415
    from openpyxl.utils import get_column_letter  # noqa: PLC0415

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = title, "C2"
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
