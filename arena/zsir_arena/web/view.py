"""`zsir view`: serves or writes the pages of a file of records, a tournament or a ladder."""

import json
import shutil
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

import trio

from zsir_arena.errors import ArenaError, UsageError, trying_to
from zsir_arena.interrupts import run_to_end
from zsir_arena.labels import tidy_name
from zsir_arena.output import SITE_MARK
from zsir_arena.referee.recorded_match import choose_match
from zsir_arena.review.judge import JUDGE
from zsir_arena.store.database import STORE
from zsir_arena.store.importing import Importer
from zsir_arena.store.store import Store
from zsir_arena.transport.address import Tls, listening, parse_address, url_of
from zsir_arena.web.app import make_app
from zsir_arena.web.pages import Pages
from zsir_arena.web.reviews import open_reviews
from zsir_arena.web.server import serve_pages
from zsir_arena.web.site import Site


@contextmanager
def open_site(source: Path, players: int | None, target: int | None, own: bool) -> Iterator[Site]:
    """Notes and parameters are shown only for one's `own` file."""
    title = tidy_name(source.resolve().name)
    if (source / "matches.jsonl").is_file() and not (source / STORE).exists():
        source /= "matches.jsonl"  # a run's folder
    if source.is_dir():
        with Store(source) as store:
            yield Site(store, title)
        return
    with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch), create=True) as store:
        Importer(store).read(source, players, target)
        yield Site(store, title, own_file=str(source) if own else "")


async def serve_live(
    site: Site,
    server: socket.socket,
    tls: Tls | None,
    started: Callable[[], object] = bool,
    judge: str = JUDGE,
) -> None:
    async with (
        open_reviews(site, judge) if site.own_file else nullcontext() as reviews,
        trio.open_nursery() as nursery,
    ):
        nursery.start_soon(site.keep_fresh)
        started()
        await serve_pages(make_app(site, local=bool(site.own_file), reviews=reviews), server, tls)


class Opening(NamedTuple):
    """Which replay a link is to open, if any."""

    match: str | None = None
    run: str | None = None
    move: int | None = None

    def link(self, site: Site) -> str:
        if self == Opening():
            return ""
        matches = (site.recorded(stored) for stored in site.store.matches.with_id(self.match))
        found = choose_match(matches, site.own_file or site.title, self.match, self.run)
        if self.move and self.move > (moves := len(found.steps()) + bool(found.fault)):
            raise UsageError(f"this match has moves 1 to {moves}, not {self.move}.")
        return f"matches/{found.line}/" + (f"#move-{self.move}" if self.move else "")


def serve_site(
    source: Path,
    players: int | None,
    target: int | None,
    web: str | None,
    announce: Callable[[str], None],
    opening: Opening,
    judge: str,
) -> None:
    """Until it is stopped. `announce` is given the link."""
    address = parse_address(web)

    with open_site(source, players, target, address.local) as site, listening(address) as server:
        started = partial(announce, url_of(server) + opening.link(site))
        run_to_end(partial(serve_live, site, server, None, started, judge))


_OURS = ("matrix", "bots", "matches", "rules", "api", "static")


def write_site(source: Path, players: int | None, target: int | None, out: Path) -> int:
    """The public pages, into a new folder or over an earlier site. Gives how many replays."""
    with open_site(source, players, target, own=False) as site, trying_to(f"write in {out}"):
        if out.exists() and not (out / SITE_MARK).exists() and any(out.iterdir()):
            raise ArenaError(f"{out} is not empty, and is left as it is. Choose a new folder.")
        out.mkdir(parents=True, exist_ok=True)
        (out / SITE_MARK).touch()
        for folder in _OURS:
            shutil.rmtree(out / folder, ignore_errors=True)
        _write(site, out)
        return site.standings.stored


def _write(site: Site, out: Path) -> None:
    def save(path: str, text: str) -> None:
        file = out / (f"{path}index.html" if path.endswith("/") else path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    pages = Pages(site, static=True)
    shutil.copytree(Path(__file__).with_name("static"), out / "static")
    save("./", pages.standings())
    save("rules/", pages.render("rules", 1))
    save("matrix/", pages.matrix())
    save("api/standings", json.dumps(site.summary()))
    for row in pages.blocks():
        for column in pages.blocks():
            save(f"matrix/{row}-{column}/", pages.matrix(row, column))
    for number in site.standings.entrants:
        save(f"bots/{number}/", pages.bot(number))
        before = None
        while before := site.matches(number, before)["next"]:
            save(f"bots/{number}/{before}/", pages.bot(number, before))
    for number in range(1, site.standings.stored + 1):
        save(f"matches/{number}/", pages.replay(number))
        save(f"api/matches/{number}", site.record(number))
