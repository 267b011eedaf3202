"""Puts a roster's people on a ladder, and writes the file of their personal links."""

from pathlib import Path
from typing import NamedTuple

from zsir_arena.classes.grades import Row
from zsir_arena.classes.grades_file import check_replaceable, note_written, write_table
from zsir_arena.classes.roster_students import StudentList, read_students, recognise, updated
from zsir_arena.common.errors import ArenaError, trying_to
from zsir_arena.common.identity import Student
from zsir_arena.common.output import writing_whole
from zsir_arena.ladder.organiser import Organiser, link_url
from zsir_arena.store.database import STORE
from zsir_arena.store.links import link_path
from zsir_arena.store.store import Store

_WRITTEN = "links_written"
_PRIVATE = 0o600


class Imported(NamedTuple):
    listed: list[Student]
    new: int
    changed: int
    """This many have another id, name or address than before."""
    renumbered: int
    unlisted: list[Student]
    """These came from an earlier roster, and are not in this one."""


def import_roster(roster: Path, folder: Path, out: Path) -> Imported:
    """Add the new people and update the known, but only if the file of links can be written."""
    listed = read_students(roster)
    with trying_to(f"write {out}"):
        if out.exists() and out.samefile(roster):
            raise ArenaError(f"{out} is the roster, and is left as it is. Choose another --out.")
        if (folder / STORE).exists():
            with Store(folder) as store:
                check_replaceable(out, store.database.setting(_WRITTEN))
        else:
            check_replaceable(out, None)
            if out.parent.resolve() == folder.resolve():
                folder.mkdir(parents=True, exist_ok=True)
    with (
        writing_whole(out, _PRIVATE) as draft,
        Store(folder, create=True, kind="ladder") as store,
        store.database.writing(),
    ):
        imported = _update_people(store, listed)
        rows = _rows(store, [*imported.listed, *imported.unlisted])
        write_table(rows, draft, out.suffix, "Links")
        note_written(store, _WRITTEN, draft)
        counts = f"{len(imported.listed)} listed, {imported.new} new, {imported.changed} changed"
        Organiser(store).log_action("imported", f"{roster.name}: {counts}")
    return imported


def _update_people(store: Store, listed: StudentList) -> Imported:
    people = store.people
    numbers = {
        Student(p.roster_id, p.full_name, p.email): p.id for p in people.all() if p.roster_id
    }
    known = recognise(listed, list(numbers))
    now = {row: updated(known[row], row) if row in known else row for row in listed.students}
    changed = {person: now[row] for row, person in known.items() if now[row] != person}
    renumbered = [person for person, student in changed.items() if student.id != person.id]
    for person in renumbered:  # Ids are unique, and another row may be about to take this one.
        people.describe(numbers[person], f"\n{person.id}", person.name, person.email)
    for person, student in changed.items():
        people.describe(numbers[person], student.id, student.name, student.email)
    new = [row for row in listed.students if row not in known]
    for student in new:
        people.describe(people.add(), student.id, student.name, student.email)
    still_listed = set(known.values())
    unlisted = [person for person in numbers if person not in still_listed]
    return Imported(list(now.values()), len(new), len(changed), len(renumbered), unlisted)


def _rows(store: Store, students: list[Student]) -> list[Row]:
    """Give each person's row, with the link that they had before or else with a new one."""
    site = link_url(store, "").removesuffix(link_path(""))  # It reads ladder.toml, so ask once.
    numbers = {person.roster_id: person.id for person in store.people.all()}
    has_emails = any(student.email for student in students)
    rows = []
    for student in students:
        number = numbers[student.id]
        links = store.links.of_person(number, "personal")
        secret = links[-1].secret if links else store.links.add("personal", person=number, uses=1)
        row: Row = {"id": student.id, "name": student.name, "link": site + link_path(secret)}
        if has_emails:
            row["email"] = student.email
        rows.append(row)
    return rows
