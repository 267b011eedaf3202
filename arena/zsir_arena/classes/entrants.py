"""Puts a tournament's entrants together from its arguments, a class's download and a roster."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from zsir_arena.bots.resolver import Resolver
from zsir_arena.bots.spec import Spec, read_spec
from zsir_arena.classes.class_download import open_download
from zsir_arena.classes.class_list import match_roster
from zsir_arena.classes.download_names import read_name
from zsir_arena.classes.roster_file import read_roster
from zsir_arena.common.notices import say
from zsir_arena.tournament.export_bots import with_its_owner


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
    if site := next((part.site for part in parts if part and part.site), ""):
        say(f"These look like a download from {site}. --class would keep students' names private.")
    listed = read_roster(roster, needs_paths=not download) if roster else None
    rows = listed.rows if listed else []
    with ExitStack() as stack:
        if download:
            ids = {row.roster_id for row in rows}
            students, site = stack.enter_context(open_download(download, limit, ids))
            rows = match_roster(students, site, listed) if listed else students
        yield list(map(with_its_owner, [*specs, *rows]))
