"""Writes each student's feedback as a page that needs no other file."""

import re
from base64 import b64encode
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from zsir_arena.classes.feedback import BotFeedback, ClassFeedback, LostMatch
from zsir_arena.classes.feedback_files import feedback_files
from zsir_arena.classes.grades_file import note_written, refuse_users_work
from zsir_arena.classes.marks import Marks
from zsir_arena.common.errors import ArenaError, trying_to
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.labels import tell_apart
from zsir_arena.common.output import FEEDBACK_MARK, claim_folder, writing_whole
from zsir_arena.records.writer import encode
from zsir_arena.store.store import Store
from zsir_arena.web.charts import think_chart
from zsir_arena.web.pages import TEMPLATES

_WRITTEN = "feedback_written"


def write_feedback(store: Store, out: Path, deals: int) -> int:
    """Write the pages into a new folder, or over earlier feedback, and give their number."""
    feedback = ClassFeedback(store, deals)
    stems = tell_apart({student: _file_stem(student) for student in feedback.students})

    def write_page(student: str, bots: list[BotFeedback]) -> None:
        name, page = f"{stems[student]}.html", _page(feedback, student, bots)
        with trying_to(f"write in {out}"), (out / FEEDBACK_MARK).open("ab") as listed:
            listed.write(f"{name}\n".encode())
            (out / name).write_bytes(page)

    _remove_earlier_pages(out)
    run_to_end(lambda: feedback.work_out(write_page))
    return len(feedback.students)


def write_feedback_zip(store: Store, out: Path, deals: int, marks: Marks | None) -> int:
    """Write the zip that Moodle takes as feedback files, and give the number of its pages."""
    refuse_users_work(out, store.database.setting(_WRITTEN))
    feedback = ClassFeedback(store, deals)
    files = feedback_files(store, feedback.students, marks)
    feedback.students = {key: bots for key, bots in feedback.students.items() if files[key]}
    with writing_whole(out) as draft, ZipFile(draft, "w", ZIP_DEFLATED) as archive:

        def add_page(student: str, bots: list[BotFeedback]) -> None:
            page = _page(feedback, student, bots)
            for name in files[student]:
                archive.writestr(name, page)

        run_to_end(lambda: feedback.work_out(add_page))
    with suppress(ArenaError):  # an archived store is read-only
        note_written(store, _WRITTEN, out)
    return sum(map(len, files.values()))


def _page(feedback: ClassFeedback, student: str, bots: list[BotFeedback]) -> bytes:
    page = TEMPLATES.get_template("feedback.html").render(
        student=student,
        bots=bots,
        graded=feedback.graded,
        format=feedback.format,
        style=(Path(__file__).with_name("static") / "site.css").read_text(encoding="utf-8"),
        think_chart=think_chart,
        records_in_base64=_records_in_base64,
    )
    return page.encode(errors="replace")


def _file_stem(student: str) -> str:
    return re.sub(r"^[.-]|[^\w .,+-]", "_", student)[:60]


def _records_in_base64(matches: list[LostMatch]) -> str:
    lines = "".join(f"{encode(match.record)}\n" for match in matches)
    return b64encode(lines.encode()).decode()


def _remove_earlier_pages(out: Path) -> None:
    """Remove the pages that the folder's mark lists, and nothing else."""
    with trying_to(f"write in {out}"):
        mark = out / FEEDBACK_MARK
        claim_folder(out, FEEDBACK_MARK)
        for name in mark.read_text("utf-8").splitlines():
            (out / Path(name).name).unlink(missing_ok=True)
        mark.write_text("")
