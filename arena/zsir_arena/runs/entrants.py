"""Puts a tournament's entrants together from its arguments, a class's download and a roster."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from zsir_arena.bots.class_download import open_download
from zsir_arena.bots.download_names import read_name
from zsir_arena.bots.resolver import Resolver
from zsir_arena.bots.spec import Spec, read_spec
from zsir_arena.runs.roster_file import read_roster
from zsir_arena.store.export_bots import with_its_owner
from zsir_arena.text import count, say


@contextmanager
def open_entrants(
    bots: Sequence[str], download: Path | None, roster: Path | None, limit: int
) -> Iterator[list[Spec]]:
    with ExitStack() as held:  # so that no earlier version is removed before it is entered
        specs = list(map(Resolver(held).pin, map(read_spec, bots)))
        with _with_a_class(specs, download, roster, limit) as entrants:
            yield entrants


@contextmanager
def _with_a_class(
    specs: list[Spec], download: Path | None, roster: Path | None, limit: int
) -> Iterator[list[Spec]]:
    parts = (read_name(spec.path.name, True) for spec in specs if spec.path and not spec.name)
    if site := next((part.site for part in parts if part and part.site), None):
        say(f"These look like a download from {site}. --class would keep students' names private.")
    listed = read_roster(roster, needs_paths=not download) if roster else []
    with ExitStack() as stack:
        students = stack.enter_context(open_download(download, limit)) if download else []
        yield list(map(with_its_owner, [*specs, *_join(students, listed)]))


def _join(students: list[Spec], listed: list[Spec]) -> list[Spec]:
    """A roster gives the names. Where it gives a path too, that is played instead."""
    by_id = {spec.roster_id: spec for spec in students}
    for row in listed:
        if student := by_id.get(row.roster_id):
            own = row._replace(handed_in=row.handed_in._replace(owner=student.handed_in.owner))
            by_id[row.roster_id] = own if row.path else student._replace(name=row.name)
        else:
            by_id[row.roster_id] = row
    ids = {row.roster_id for row in listed}
    if listed and (others := [spec.roster_id for spec in students if spec.roster_id not in ids]):
        say(f"Entered, but not in the roster: {count(len(others), 'student')}: {', '.join(others)}")
    return list(by_id.values())
