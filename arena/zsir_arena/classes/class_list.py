"""Matches the rows of a roster with the submissions of a class's download."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from zsir_arena.bots.spec import Spec
from zsir_arena.classes.class_download import neutral_name
from zsir_arena.classes.roster_file import PARTICIPANT, Roster, id_key
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import HandedIn
from zsir_arena.common.labels import name_key, tidy_name
from zsir_arena.common.notices import say
from zsir_arena.common.text import count, listed

_OF_A_GROUP = "not handed in under this id; Canvas files a group's work under one member's"


def match_roster(students: list[Spec], site: str, roster: Roster) -> list[Spec]:
    """Give one entrant for each student or team, whether in the download, the roster or both."""
    rows = roster.rows
    if roster.worksheet:
        rows = _of_worksheet(students, site, roster)
    elif site == "Moodle":
        rows = _without_prefix(students, rows)
    rows = _with_ids_as_downloaded(students, rows)
    by_id, ids = {spec.roster_id: spec for spec in students}, {row.roster_id for row in rows}
    unlisted = [spec for spec in students if spec.roster_id not in ids]
    absent = [row for row in rows if row.roster_id not in by_id and not row.path]
    _refuse_other_ids(roster, site, unlisted, absent, len(unlisted) == len(students))

    by_groups = site == "Canvas" and _names_groups(by_id, rows)
    for row in rows:
        student, owner = by_id.get(row.roster_id), row.handed_in.owner
        if student and (by_groups or not owner):
            owner = student.handed_in.owner
        if student and not row.path:
            handed_in = student.handed_in._replace(owner=owner)
            by_id[row.roster_id] = student._replace(name=row.name, handed_in=handed_in)
        else:
            by_id[row.roster_id] = row._replace(
                handed_in=HandedIn(owner),
                neutral_name="" if row.name else neutral_name(),
                failure=_OF_A_GROUP if by_groups and not row.path else "",
            )
    if unlisted:
        others = ", ".join(spec.roster_id for spec in unlisted)
        say(f"Entered, but not in the roster: {count(len(unlisted), 'student')}: {others}")
    return list(by_id.values())


def _of_worksheet(students: list[Spec], site: str, roster: Roster) -> list[Spec]:
    """Find the column of names by the download's names, since its heading is in any language."""
    if site != "Moodle":
        raise ArenaError(
            f"{roster.file} has no header row with the columns id and name. "
            "Moodle's grading worksheet needs none, but this download is not from Moodle."
        )
    owners = {as_in_a_folder(spec.handed_in.owner) for spec in students}
    columns = list(zip(*roster.worksheet.values(), strict=True))
    found = [len(owners.intersection(map(as_in_a_folder, column))) for column in columns]
    best = found.index(max(found))
    if best > 1 and not _are_individuals(students, roster, best):
        return _teams(students, roster, best)
    is_blind = not any(found) and len(owners) == 1  # every folder is "Participant"
    if not any(found) and not is_blind and not _share_a_word(students, roster):
        raise ArenaError(
            f"{roster.file} has none of the download's names, such as "
            f"{students[0].handed_in.owner}. Give this assignment's own grading worksheet, with "
            "its column of groups if teams handed in."
        )
    return [
        Spec(roster_id=id, handed_in=HandedIn("" if is_blind else cells[best or 1]))
        for id, cells in roster.worksheet.items()
    ]


def _are_individuals(students: list[Spec], roster: Roster, column: int) -> bool:
    """Say whether each folder has the number and the name of one row, and no name is on two."""
    names = {id: as_in_a_folder(cells[column]) for id, cells in roster.worksheet.items()}
    return len(set(names.values())) == len(names) and all(
        names.get(spec.roster_id) == as_in_a_folder(spec.handed_in.owner) for spec in students
    )


def _share_a_word(students: list[Spec], roster: Roster) -> bool:
    """Say whether any student's folder and worksheet row have a word of the name in common.

    A site may write the same name differently in the two.
    """
    return any(
        word in as_in_a_folder(roster.worksheet[spec.roster_id][1]).split()
        for spec in students
        if spec.roster_id in roster.worksheet
        for word in as_in_a_folder(spec.handed_in.owner).split()
    )


def _teams(students: list[Spec], roster: Roster, column: int) -> list[Spec]:
    """Return a row for each team in the worksheet, matched with its folder by name.

    A team's folder has the group's id, but the worksheet does not.
    """
    ids = {as_in_a_folder(spec.handed_in.owner): spec.roster_id for spec in students}
    members = defaultdict[str, list[str]](list)
    for cells in roster.worksheet.values():
        members[cells[column]].append(cells[1])
    names = Counter(as_in_a_folder(spec.handed_in.owner) for spec in students)
    for name, times in (names | Counter(map(as_in_a_folder, members))).items():
        if times > 1:
            raise ArenaError(
                f'{roster.file} cannot tell apart the teams whose folders are called "{name}". '
                "Rename one in Moodle, or leave out --roster."
            )
    has_names = column > 2  # under blind marking, only the status is between it and the number
    return [
        Spec(
            roster_id=ids.get(as_in_a_folder(team), _id_by_name(team)),
            handed_in=HandedIn(f"{team} ({', '.join(own)})" if has_names else team),
        )
        for team, own in members.items()
    ]


def _id_by_name(team: str) -> str:
    """Give an id, unlike any group's own, to a team that handed in nothing."""
    return f"team {team}" if team.isdigit() else tidy_name(team)


def as_in_a_folder(name: str) -> str:
    """Reduce a name to what Moodle keeps of it in a folder's name."""
    kept = re.sub(r"""&?(amp|lt|gt);|[&<>"`|':\\/]""", "", name_key(name))
    return " ".join(re.sub("[_*?]", " ", kept).split())


def _without_prefix(students: list[Spec], rows: list[Spec]) -> list[Spec]:
    """Take the number from ids that were copied from a worksheet, such as Participant 101."""
    found = [PARTICIPANT.fullmatch(row.roster_id) for row in rows]
    numbers = [each["number"] for each in found if each]
    prefixes = {each and each["prefix"] for each in found}
    if len(prefixes) > 1 or not {spec.roster_id for spec in students} <= set(numbers):
        return rows
    return [row._replace(roster_id=number) for row, number in zip(rows, numbers, strict=True)]


def _with_ids_as_downloaded(students: list[Spec], rows: list[Spec]) -> list[Spec]:
    """Respell the rows' ids as the download spells them."""

    def by_key(specs: list[Spec]) -> dict[str, list[str]]:
        ids = defaultdict(list)
        for spec in specs:
            ids[id_key(spec.roster_id)].append(spec.roster_id)
        return ids

    downloaded = by_key(students)
    same = {
        ids[0]: downloaded[key][0]
        for key, ids in by_key(rows).items()
        if len(ids) == len(downloaded.get(key, ())) == 1
    }
    return [row._replace(roster_id=same.get(row.roster_id, row.roster_id)) for row in rows]


def _refuse_other_ids(
    roster: Roster, site: str, unlisted: Sequence[Spec], absent: Sequence[Spec], none_match: bool
) -> None:
    """Stop where a student would get two rows: one that plays, and one "not handed in"."""
    kind = {
        "Moodle": "Moodle's are those of this assignment's grading worksheet",
        "Canvas": "Canvas's are in the gradebook's ID column, unless grading is anonymous",
    }.get(site, "An id is the name of a student's folder or file")
    if absent and none_match:
        theirs, ours = ([spec.roster_id for spec in specs] for specs in (absent, unlisted))
        raise ArenaError(
            f"no id in {roster.file} ({listed(theirs, 3)}) is that of a submission "
            f"({listed(ours, 3)}). {kind}. Correct the ids, or leave out --roster."
        )
    by_name = {_letters(row.name or row.handed_in.owner): row for row in absent}
    for student in unlisted:
        name = _letters(student.handed_in.owner)
        if name and name in by_name:
            raise ArenaError(
                f"{student.handed_in.owner} has the id {by_name[name].roster_id} in {roster.file}, "
                f"but {student.roster_id} in the download. {kind}. Correct the id, or add a row "
                "if they are two people."
            )


def _names_groups(students: dict[str, Spec], rows: list[Spec]) -> bool:
    """Say whether Canvas's files are named after groups, and not after the gradebook's students."""
    pairs = [
        (row.handed_in.owner, students[row.roster_id].handed_in.owner)
        for row in rows
        if row.handed_in.owner and row.roster_id in students
    ]
    differing = sum(_letters(name) != _letters(owner) for name, owner in pairs)
    return differing > len(pairs) / 2


def _letters(name: str) -> str:
    return "".join(c for c in name_key(name) if unicodedata.category(c)[0] in "LMN")
