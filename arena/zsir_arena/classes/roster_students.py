"""Reads a roster as people, and recognises those whom an earlier roster listed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from zsir_arena.classes.roster_file import UNNAMED, Roster, id_key, read_roster
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import Student
from zsir_arena.common.labels import name_key

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
SCHOOLS_OWN_ID = re.compile("[A-Za-z]{1,3}-?[0-9]+")  # too short for Moodle's "Participant"
_ADDRESS_OR_TIME = re.compile(r"@|\d:\d\d")


class StudentList(NamedTuple):
    file: Path
    students: list[Student]
    is_worksheet: bool
    """Moodle numbers its participants anew for each assignment, so their ids prove little."""


def read_students(file: Path) -> StudentList:
    roster = read_roster(file, needs_paths=False)
    students = _of_worksheet(roster) if roster.worksheet else _of_rows(roster)
    seen: dict[str, str] = {}
    for student in students:
        if _ROUNDED.fullmatch(student.id):
            raise ArenaError(
                f"{file}: a spreadsheet has rounded an id to {student.id}. Give the roster as it "
                "was downloaded, or as .xlsx."
            )
        if other := seen.get(id_key(student.id)):
            raise ArenaError(f"{file}: the id {other} is there twice, once as {student.id}.")
        seen[id_key(student.id)] = student.id
    return StudentList(file, students, bool(roster.worksheet))


def _of_rows(roster: Roster) -> list[Student]:
    names = {row.roster_id: row.handed_in.owner or row.name for row in roster.rows}
    return [
        Student(id, "" if name == UNNAMED else name, roster.emails.get(id, ""))
        for id, name in names.items()
    ]


def _of_worksheet(roster: Roster) -> list[Student]:
    """Find the names by their looks, as headings are in any language. Blind marking has none."""
    ids, *columns = zip(*roster.worksheet.values(), strict=True)
    names = next(filter(holds_names, columns), None)
    if not names:
        has_few_names = roster.emails and not any("@" in cell for cell in columns[0])
        names = columns[0] if has_few_names else ("",) * len(ids)
    return [
        Student(id if SCHOOLS_OWN_ID.fullmatch(id) else number, name, roster.emails.get(number, ""))
        for number, id, name in zip(roster.worksheet, ids, names, strict=True)
    ]


def holds_names(column: Sequence[str]) -> bool:
    """Names are words that nearly all differ, unlike the statuses and groups beside them."""
    words = {c for c in column if any(map(str.isalpha, c)) and not _ADDRESS_OR_TIME.search(c)}
    return len(words) > 0.75 * len(column)


def recognise(listed: StudentList, known: Sequence[Student]) -> dict[Student, Student]:
    """Give the known person for each row that is one. Stop if that cannot be told.

    An id decides, unless the address and the name, or a worksheet's address, are somebody else's.
    """
    by_id = {id_key(student.id): student for student in known}
    by_email, rows_by_email = _by_unique(known, _email), _by_unique(listed.students, _email)
    same_email = {row: by_email[key] for key, row in rows_by_email.items() if key in by_email}
    found = {
        row: person
        for row, person in same_email.items()
        if listed.is_worksheet or _name(row) == _name(person)
    }
    same_id = {row: by_id[id_key(row.id)] for row in listed.students if id_key(row.id) in by_id}
    taken = set(found.values())
    # Two people may share an address, so under another id it takes a part of the name too.
    alike = {row: person for row, person in same_email.items() if not _names_differ(row, person)}
    for row, person in [*same_id.items(), *alike.items()]:
        if row not in found and person not in taken:
            found[row] = person
            taken.add(person)

    for row, person in same_id.items():
        if person not in taken or (found.get(row) == person and _are_strangers(row, person)):
            raise ArenaError(
                f"{listed.file} gives the id {row.id} to {_described(row)}, but on the ladder it "
                f"belongs to {_described(person)}. Correct the id. If they are one person, import "
                "the new name first and the new address afterwards."
            )
    unlisted = _by_unique((person for person in known if person not in taken), _name)
    for row in listed.students:
        namesake = None if row in found else unlisted.get(_name(row))
        if namesake and not (row.email and namesake.email):
            raise ArenaError(
                f"{row.name} has the id {row.id} in {listed.file}, but {namesake.id} on the "
                "ladder, and no e-mail address shows whether that is one person. Give a roster "
                "with the earlier ids, which lists both if they are two people."
            )
    return found


def updated(person: Student, row: Student) -> Student:
    """Take a row's id, name and address, but nothing that is empty or that a spreadsheet spoilt."""
    id = row.id
    if id_key(id) == id_key(person.id):
        id = max(person.id, id, key=lambda id: (len(id.removesuffix(".0")), -len(id)))
    return Student(id, row.name or person.name, row.email or person.email)


def _are_strangers(one: Student, other: Student) -> bool:
    has_addresses = bool(one.email and other.email)
    return has_addresses and _email(one) != _email(other) and _names_differ(one, other)


def _names_differ(one: Student, other: Student) -> bool:
    """Say whether both have a name, and the two have no word in common."""
    words, others = set(_name(one).split()), set(_name(other).split())
    return bool(words and others) and words.isdisjoint(others)


def _by_unique(students: Iterable[Student], clue: Callable[[Student], str]) -> dict[str, Student]:
    """Index people by a clue, leaving out those who lack it or share it."""
    groups = defaultdict(list)
    for student in students:
        groups[clue(student)].append(student)
    return {key: group[0] for key, group in groups.items() if key and len(group) == 1}


def _email(student: Student) -> str:
    return name_key(student.email)


def _name(student: Student) -> str:
    """Make "Kiss, Anna" and "Anna Kiss" equal."""
    return " ".join(sorted(name_key(student.name).replace(",", " ").split()))


def _described(student: Student) -> str:
    return f"{student.name} ({student.email})" if student.email else student.name or student.id
