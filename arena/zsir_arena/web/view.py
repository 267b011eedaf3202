"""`zsir view`: serves the pages of files of records, a tournament or a ladder."""

import socket
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

import trio

from zsir_arena.errors import ArenaError, UsageError
from zsir_arena.interrupts import run_to_end
from zsir_arena.labels import tidy_name
from zsir_arena.referee.recorded_match import choose_match
from zsir_arena.review.judge import JUDGE
from zsir_arena.store.database import STORE
from zsir_arena.store.importing import Importer
from zsir_arena.store.store import Store
from zsir_arena.text import count, say
from zsir_arena.transport.address import Tls, listening, parse_address, url_of
from zsir_arena.web.app import make_app
from zsir_arena.web.followed_files import FollowedFiles, files_in
from zsir_arena.web.reviews import open_reviews
from zsir_arena.web.server import serve_pages
from zsir_arena.web.site import OwnRecords, Site


@contextmanager
def open_site(
    sources: Sequence[Path],
    players: int | None,
    target: int | None,
    own: bool,
    run: str | None = None,
) -> Iterator[tuple[Site, Callable[[], object]]]:
    """With what reads on in its files. What is private is shown only of one's `own` files."""
    title = count(len(sources), "file") if sources[1:] else tidy_name(sources[0].resolve().name)
    if stores := [source for source in sources if (source / STORE).exists()]:
        if sources[1:]:
            raise UsageError(f"{stores[0]} is a tournament or a ladder, which is viewed by itself.")
        with Store(stores[0]) as store:
            site = Site(store, title)
            held = site.standings.format
            if held and (players not in (None, held.players) or target not in (None, held.target)):
                raise UsageError(f"{stores[0]} has only matches of {held}.")
            yield site, bool
        return
    empty = [source for source in sources if not files_in(source)]
    if len(empty) == len(sources):
        raise ArenaError(f"{sources[0]} holds no tournament, no ladder and no run's matches.jsonl.")
    for source in empty:  # no error, since runs/* also names folders that are no runs
        say(f"{source} holds no run's matches.jsonl.")
    with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch), create=True) as store:
        followed = FollowedFiles(sources, importer := Importer(store), players, target, run)
        run_to_end(followed.load)
        yield Site(store, title, OwnRecords(importer.files, []) if own else None), followed.read_on


async def serve_live(
    site: Site,
    server: socket.socket,
    tls: Tls | None,
    started: Callable[[], object] = bool,
    judge: str = JUDGE,
    read_on: Callable[[], object] = bool,
) -> None:
    async with (
        open_reviews(site, judge) if site.own else nullcontext() as reviews,
        trio.open_nursery() as nursery,
    ):
        nursery.start_soon(site.keep_fresh, read_on)
        started()
        await serve_pages(make_app(site, local=bool(site.own), reviews=reviews), server, tls)


class Opening(NamedTuple):
    """Which replay a link is to open, if any."""

    match: str | None = None
    run: str | None = None
    move: int | None = None

    def link(self, site: Site) -> str:
        if self == Opening():
            return ""
        if self.match is None:
            raise UsageError("--run and --move go with --match.")
        stored = (site.match(number) for number, _ in site.store.matches.with_id(self.match))
        shown = f"the view of {site.title}"  # which has one format, as its files may not
        found = choose_match(map(site.recorded, stored), shown, self.match, self.run)
        if self.move and self.move > (moves := len(found.steps()) + bool(found.fault)):
            raise UsageError(f"this match has moves 1 to {moves}, not {self.move}.")
        return site.page_of(found.line, found.record) + (f"#move-{self.move}" if self.move else "")


def serve_site(
    sources: Sequence[Path],
    players: int | None,
    target: int | None,
    web: str | None,
    announce: Callable[[str], None],
    opening: Opening,
    judge: str,
) -> None:
    """Until it is stopped. `announce` is given the link."""
    address = parse_address(web)
    with (
        open_site(sources, players, target, address.local, opening.run) as (site, read_on),
        listening(address) as server,
    ):
        started = partial(announce, url_of(server) + opening.link(site))
        run_to_end(partial(serve_live, site, server, None, started, judge, read_on))
