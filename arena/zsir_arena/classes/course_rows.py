"""Finds whose row of the grades belongs to each row of a course's own file."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from zsir_arena.classes.class_list import as_in_a_folder
from zsir_arena.classes.course_file import CourseFile, CourseRow, Kind
from zsir_arena.classes.download_names import is_from_moodle
from zsir_arena.classes.grades import NO_BOT, Row
from zsir_arena.classes.roster_file import id_key
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.labels import name_key
from zsir_arena.common.notices import say
from zsir_arena.common.text import count, listed

_ADVICE = {
    Kind.WORKSHEET: "Give this assignment's own worksheet, downloaded with all groups shown.",
    Kind.CANVAS: "Give this course's gradebook, exported with all sections.",
    Kind.GRADEBOOK: "It needs a column with their ids or their e-mail addresses.",
}


class Graded(NamedTuple):
    """This is a student or a class's team, with the row of the grades that counts for them."""

    id: str
    name: str
    email: str
    grades: Row

    @property
    def has_handed_in(self) -> bool:
        is_absent = str(self.grades["reason"]).startswith("not handed in")
        return self.grades["status"] != NO_BOT and not is_absent

    @property
    def label(self) -> str:
        return f"{self.id} ({self.name})" if self.name and self.name != self.id else self.id


def match_rows(
    course: CourseFile, grades: Sequence[Row], skipped: Collection[str] = ()
) -> dict[int, Graded]:
    """Give the student or team of each line that has one. Stop if an entrant has no line."""
    if course.kind != Kind.WORKSHEET and any(is_from_moodle(str(r["source"])) for r in grades):
        raise ArenaError(
            f"{course.table.file} is not Moodle's grading worksheet, the only file that has the "
            "numbers in Moodle's download. Give this assignment's worksheet, which its feedback "
            'type "Offline grading worksheet" offers.'
        )
    everybody = _graded(grades)
    is_a_class = not any(each.grades.get("student") for each in everybody)
    by_line = _by_group(course, everybody) if is_a_class else {}
    by_line = by_line or _by_person(course, everybody)
    settled = {id_key(id) for id in (*skipped, *(each.id for each in by_line.values()))}
    missing = [
        each
        for each in everybody
        if id_key(each.id) not in settled and each.has_handed_in
        if each.grades["status"] not in ("retired", "excluded")
    ]
    if with_ids := [each.label for each in missing if each.grades["id"]]:
        raise ArenaError(
            f"{course.table.file} has no row for {listed(with_ids, 20)}, so nothing is written. "
            f"{_ADVICE[course.kind]} For somebody who has left the course, add --skip ID."
        )
    if not by_line:
        raise ArenaError(
            f"nobody in {course.table.file} has a bot here. A bot gets its student's id from "
            "--class or --roster, or on a ladder from `zsir user import`."
        )
    if missing:
        names = listed([str(each.grades["name"]) for each in missing], 20)
        say(f"{count(len(missing), 'bot')} with no student's id earned nobody a mark: {names}.")
    return by_line


def with_canvas_groups(
    course: CourseFile, by_line: Mapping[int, Graded], groups: Mapping[str, str]
) -> dict[int, Graded]:
    """Give a group's bot, which Canvas files under one member's id, to the other members too."""
    group_of = {id_key(user): group for user, group in groups.items()}
    lines = defaultdict[str, list[int]](list)
    for row in course.rows:
        if group := group_of.get(id_key(row.ids[0])):
            lines[group].append(row.line)
    if not lines:
        raise ArenaError(f"nobody in {course.table.file} is in a group of --groups.")
    shared = dict(by_line)
    for group, members in lines.items():
        bots = [by_line[at] for at in members if at in by_line and by_line[at].has_handed_in]
        bots = [bot for bot in bots if bot.grades["status"] != "retired"] or bots[:1]
        if len(bots) > 1:
            raise ArenaError(
                f"the group {group} has bots under several ids: {listed([b.id for b in bots])}. "
                "Give this assignment's own group set, or keep one with `zsir bot retire`."
            )
        if bots:
            shared |= dict.fromkeys(members, bots[0])
    return shared


def _graded(grades: Iterable[Row]) -> list[Graded]:
    """Keep each person's first row. An account that no roster lists goes by its own name."""
    first: dict[str, Graded] = {}
    for row in grades:
        if row["kind"] != "built-in":
            id = str(row["id"] or row["owner"] or row["name"])
            name = row["student"] if "student" in row else row["owner"]
            first.setdefault(id, Graded(id, str(name or ""), str(row.get("email") or ""), row))
    return list(first.values())


def _by_group(course: CourseFile, teams: Sequence[Graded]) -> dict[int, Graded]:
    """Match Moodle's groups by name, as their ids are not in the worksheet. It may have none."""
    by_name = defaultdict[str, list[Graded]](list)
    for team in teams:
        by_name[as_in_a_folder(team.name)].append(team)

    def named(cell: str) -> list[Graded]:
        key = as_in_a_folder(cell)
        if not key:
            return []
        # A tournament that had the worksheet as its roster calls a team "Reds (Anna, Béla)".
        with_members = (name for name in by_name if name.startswith(f"{key} ("))
        return by_name.get(key) or by_name.get(min(with_members, key=len, default=key), [])

    def found_in(cells: Iterable[str]) -> int:
        return sum(bool(named(cell)) for cell in set(cells))

    found = {at: found_in(row.cells[at] for row in course.rows) for at in course.group_columns}
    column = max(found, key=found.__getitem__, default=None)
    if column is None or found[column] < max(1, found_in(row.name for row in course.rows)):
        return {}
    by_line = {}
    for row in course.rows:
        own = named(row.cells[column])
        own = [team for team in own if team.grades["status"] != "retired"] or own[:1]
        if len(own) > 1:
            raise ArenaError(
                f'{course.table.file} cannot tell apart the teams called "{row.cells[column]}": '
                f"{listed([team.id for team in own])}. Keep one with `zsir bot retire`."
            )
        if own:
            by_line[row.line] = own[0]
    return by_line


def _by_person(course: CourseFile, people: Sequence[Graded]) -> dict[int, Graded]:
    """Match by address first, since Moodle numbers its participants anew for each assignment."""
    in_file = Counter(name_key(row.email) for row in course.rows)
    here = Counter(name_key(person.email) for person in people)
    by_email = {name_key(person.email): person for person in people if person.email}
    by_line = {
        row.line: by_email[key]
        for row in course.rows
        if (key := name_key(row.email)) in by_email and in_file[key] == here[key] == 1
    }
    matched = {person.id for person in by_line.values()}
    by_id = {id_key(p.id): p for p in people if p.id not in matched and id_key(p.id)}

    def pairs_in(column: int) -> list[tuple[CourseRow, Graded]]:
        ids = ((row, id_key(row.ids[column])) for row in course.rows if row.line not in by_line)
        return [(row, by_id[id]) for row, id in ids if id in by_id]

    columns = range(len(course.rows[0].ids) if course.rows else 0)
    pairs = max(map(pairs_in, columns), key=lambda pairs: len({p.id for _, p in pairs}), default=[])
    first_lines: dict[str, int] = {}
    for row, person in pairs:
        if _is_somebody_else(course, row, person):
            if not person.has_handed_in:
                continue
            raise ArenaError(
                f"{course.table.file}, line {row.line}: the id {person.id} is {row.name}'s, but "
                f"here it is {person.name}'s, so nothing is written. {_ADVICE[course.kind]}"
            )
        if first_lines.setdefault(person.id, row.line) != row.line:
            raise ArenaError(f"{course.table.file}, line {row.line}: {person.id} is there twice.")
        by_line[row.line] = person
    return by_line


def _is_somebody_else(course: CourseFile, row: CourseRow, person: Graded) -> bool:
    """Say whether both have a name, and no word of the person's is in the row."""
    if course.kind == Kind.CANVAS and "student" not in person.grades:
        return False  # Canvas's download runs a name's words together, or has the group's name
    words = as_in_a_folder(person.name).replace(",", " ").split()
    text = as_in_a_folder(" ".join([row.name, *row.ids[:2]]))
    has_names = bool(words and row.name) and person.name != person.id
    return has_names and not any(word in text for word in words)
