"""Reads a roster: a class list of ids, names and paths, as a spreadsheet saves it."""

import csv
import io
import os
import re
import unicodedata
from pathlib import Path

from zsir_arena.bots.spec import Spec, spec_of_path
from zsir_arena.errors import ArenaError
from zsir_arena.labels import name_fault
from zsir_arena.settings import read_text

_COLUMNS = ("id", "name", "path")
_LARGEST_FILE = 5_000_000


def read_roster(file: Path) -> list[Spec]:
    """Paths are relative to the roster. Other columns are ignored."""
    try:
        rows = _rows(file, read_text(file, _LARGEST_FILE, '"CSV UTF-8"'))
    except csv.Error as error:
        raise ArenaError(f"{file} cannot be read as CSV: {error}.") from None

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


def _rows(file: Path, text: str) -> list[tuple[int, list[str]]]:
    """The separator is the one that gives a header, which may come after a title."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            header = [cell.strip(" \t\xa0#:").lower() for cell in cells]
            if not set(_COLUMNS) <= set(header):
                continue
            if twice := [column for column in _COLUMNS if header.count(column) > 1]:
                raise ArenaError(f'{file} has two columns called "{twice[0]}".')
            places, rows = [header.index(column) for column in _COLUMNS], []
            for cells in reader:
                if any(cell.strip() for cell in cells[len(header) :]):
                    raise ArenaError(
                        f"{file}, line {reader.line_num}: there are more cells than columns. "
                        f"Put quotes around a name that holds {separator!r}."
                    )
                row = [cells[place].strip() if place < len(cells) else "" for place in places]
                if any(row) and tuple(cell.lower() for cell in row) != _COLUMNS:
                    rows.append((reader.line_num, row))
            return rows
    raise ArenaError(f"{file} has no header row with the columns id, name and path.")


def _locate(folder: Path, written: str) -> Path:
    """macOS and Windows spell the same accents and separators in other ways."""
    spellings = [written, *(unicodedata.normalize(form, written) for form in ("NFC", "NFD"))]
    paths = [folder / spelling.replace("\\", "/") for spelling in spellings]
    return next((path for path in paths if os.path.exists(path)), paths[0])
