"""Names each student's page in the zip that Moodle takes as feedback files.

Moodle's mod/assign/feedback/file/importziplib.php splits a file's name at "_", and gives the file
to the participant, or the group, whose number is the second part.
"""

import re
from collections.abc import Mapping, Sequence

from zsir_arena.classes.course_file import Kind
from zsir_arena.classes.download_names import is_from_moodle
from zsir_arena.classes.marks import Marks
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import Entrant, Student
from zsir_arena.common.notices import say
from zsir_arena.common.text import listed
from zsir_arena.store.store import Store
from zsir_arena.store.students import students_of

_NUMBER = re.compile("[0-9]+")


def feedback_files(
    store: Store, pages: Mapping[str, Sequence[Entrant]], marks: Marks | None
) -> dict[str, list[str]]:
    """Give the file names of each page, which is a student's or a team's, and has these bots."""
    students = students_of(store)
    numbers = _numbers(store, students.everybody, marks)
    files, reached = {}, set()
    for page, bots in pages.items():
        team = {student for bot in bots for student in students.by_bot.get(bot.bot, ())}
        members = sorted(student for student in team if student.id in numbers)
        files[page] = [_file_name(student.name, numbers[student.id]) for student in members]
        reached.update(members)
    if not reached:
        raise ArenaError(
            "Moodle knows a feedback file by its participant's number, and no bot here has one. "
            "Play Moodle's download with --class, or on a ladder give the assignment's grading "
            "worksheet with --marks. --feedback also takes a folder."
        )
    if others := [student.id for student in students.everybody if student not in reached]:
        say(f"The zip has no page for those with no bot or no number: {listed(others, 20)}.")
    return files


def _numbers(store: Store, students: Sequence[Student], marks: Marks | None) -> dict[str, str]:
    """Give the number by which the assignment knows each student or group, by their id here."""
    numbers = {student.id: student.id for student in students if _NUMBER.fullmatch(student.id)}
    if any(is_from_moodle(store.bots.handed_in(bot).source) for bot in store.bots.versions()):
        return numbers
    if not marks:
        if numbers:
            say(
                "The zip takes the students' ids as their numbers in Moodle's assignment. If they "
                "are not from that assignment's grading worksheet, give that with --marks."
            )
        return numbers
    file = marks.course.table.file
    if marks.course.kind != Kind.WORKSHEET:
        raise ArenaError(
            f"the zip is for Moodle, and needs the numbers of a grading worksheet, which {file} "
            "is not. --feedback also takes a folder."
        )
    if marks.course.is_for_groups:
        raise ArenaError(
            f"{file} is of an assignment for groups, whose feedback Moodle knows by ids that are "
            "only in its download. Use an assignment for single students, or --feedback DIR."
        )
    rows = (row for row in marks.course.rows if row.line in marks.by_line)
    return {marks.by_line[row.line].id: row.ids[0] for row in rows}


def _file_name(name: str, number: str) -> str:
    words = " ".join(re.findall(r"[^\W_]+", name))[:40].strip()
    return f"{words or 'Participant'}_{number}_assignfeedback_file_feedback.html"
