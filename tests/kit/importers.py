"""Readers that follow the rules by which Moodle and Canvas import marks and feedback."""

import csv
import io
import re
import zipfile
from pathlib import Path
from typing import NamedTuple


class Language(NamedTuple):
    header: str
    """These are a worksheet's headings, in the order of `worksheet`'s cells."""
    participant: str
    decimal: str
    yes: str
    no: str
    date: str


ENGLISH = Language(
    "Identifier|Full name|Email address|Status|Group|Grade|Maximum grade|Grade can be changed|"
    "Last modified (submission)|Last modified (grade)|Feedback comments",
    *("Participant ", ".", "Yes", "No", "Monday, 4 January 2027, 9:00 AM"),
)
GERMAN = Language(
    "ID|Vollständiger Name|E-Mail-Adresse|Status|Gruppe|Bewertung|Bestwertung|"
    "Bewertung kann geändert werden|Zuletzt geändert (Abgabe)|Zuletzt geändert (Bewertung)|"
    "Feedback als Kommentar",
    *("Teilnehmer/in", ",", "Ja", "Nein", "Montag, 4. Januar 2027, 09:00"),
)
# These are translations and not Moodle's own strings, so the columns must be found by their cells.
HUNGARIAN = Language(
    "Azonosító|Teljes név|E-mail cím|Állapot|Csoport|Pont|Maximális pont|A pont módosítható|"
    "Utolsó módosítás (leadás)|Utolsó módosítás (pont)|Megjegyzések",
    *("Résztvevő", ",", "Igen", "Nem", "2027. január 4., hétfő, 09:00"),
)
LANGUAGES = {"English": ENGLISH, "German": GERMAN, "Hungarian": HUNGARIAN}


def worksheet(language, names, most="10.00", marks=None, locked=(), groups=None, blind=False):
    """Write w.csv as Moodle gives it, for these names by their participants' numbers."""
    rows = [language.header.split("|")]
    for number, name in names.items():
        mark, maximum = (
            t.replace(".", language.decimal) for t in ((marks or {}).get(number, ""), most)
        )
        rows.append(
            [
                *(f"{language.participant}{number}", name, f"{name.split()[-1]}@example.org"),
                *("OK", (groups or {}).get(number), mark, maximum),
                language.no if number in locked else language.yes,
                *(language.date, language.date if mark else "-", ""),
            ]
        )
    hidden = [*([] if groups else [4]), *([1, 2] if blind else [])]
    with Path("w.csv").open("w", encoding="utf-8-sig", newline="") as file:
        shown = ([cell for at, cell in enumerate(row) if at not in hidden] for row in rows)
        csv.writer(file, lineterminator="\n").writerows(shown)
    return "w.csv"


def _table(file, separator=","):
    text = Path(file).read_text("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text.strip()), delimiter=separator)
    assert {len(row) for row in rows} == {len(header)}
    return header, rows


def _moodles_number(cell, decimal):
    """PHP reads as much of a text as is a number, so an English 7,5 is 7."""
    return float(re.match(r"[0-9.]*", cell.replace(decimal, "."))[0] or 0)


def import_worksheet(file, language, most=10, scale=()):
    """Give the grades that Moodle would take, by participant."""
    header, rows = _table(file)
    headings = language.header.split("|")
    id_at, grade_at, _ = (header.index(headings[at]) for at in (0, 5, 9))
    grades = {}
    for row in rows:
        number, cell = int(row[id_at][len(language.participant) :]), row[grade_at]
        if scale and cell in scale:
            grades[number] = cell
        elif cell and not scale and 0 <= _moodles_number(cell, language.decimal) <= most:
            grades[number] = _moodles_number(cell, language.decimal)
    return grades


def import_gradebook(file, user, item):
    """Give an item's grades by the column that is mapped to users. Any other text aborts."""
    header, rows = _table(file)
    cells = {row[header.index(user)]: row[header.index(item)].strip() for row in rows}
    return {user: float(cell) for user, cell in cells.items() if cell not in ("", "-")}


def import_canvas(file, assignment, separator=","):
    header, rows = _table(file, separator)
    assert ("Student" in header[0], "ID" in header[1], "Section" in header) == (True,) * 3
    (column,) = (at for at, title in enumerate(header) if title.endswith(f"({assignment})"))
    students = [row for row in rows if row[1] and "Points Possible" not in row[0]]
    return {int(row[1]): row[column].replace(",", ".") for row in students if row[column]}


def import_feedback(file):
    """Give the page that each participant or group gets."""
    pages = {}
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            _, number, kind, plugin, own_name = name.split("_", 4)
            assert (kind, plugin, own_name) == ("assignfeedback", "file", "feedback.html")
            assert name[0] not in ".~"
            assert int(number) not in pages
            pages[int(number)] = archive.read(name).decode()
    return pages
