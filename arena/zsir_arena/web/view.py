"""`zsir view`: serves the pages of files of records, a tournament or a ladder."""

import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

import trio
from starlette.types import Receive, Scope, Send

from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.labels import tidy_name
from zsir_arena.common.notices import say
from zsir_arena.common.text import count
from zsir_arena.records.recorded_match import choose_match
from zsir_arena.review.judge import JUDGE, open_judge
from zsir_arena.store.database import STORE
from zsir_arena.store.divisions import say_other_divisions
from zsir_arena.store.store import Store
from zsir_arena.transport.address import Tls, listening, parse_address, url_of
from zsir_arena.web.app import make_app
from zsir_arena.web.followed_files import files_in
from zsir_arena.web.reviews import Reviews, judges
from zsir_arena.web.server import serve_pages
from zsir_arena.web.site import Site
from zsir_arena.web.site_of_files import SiteOfFiles


@contextmanager
def open_site(
    sources: Sequence[Path],
    players: int | None,
    target: int | None,
    own: bool,
    run: str | None = None,
    division: str = "",
) -> Iterator[tuple[Site, Callable[[], Site] | None]]:
    """Give the site, and what reads on in its files. Only `own` files show what is private."""
    several = len(sources) > 1
    title = count(len(sources), "file") if several else tidy_name(sources[0].resolve().name)
    if stores := [source for source in sources if (source / STORE).exists()]:
        if several:
            raise UsageError(f"{stores[0]} is a tournament or a ladder, which is viewed by itself.")
        with Store(stores[0], division=division) as store:
            if not division:
                say_other_divisions(store.division.name, store.other_divisions())
            site = Site(store, title)
            held = site.standings.format
            if held and (players not in (None, held.players) or target not in (None, held.target)):
                raise UsageError(f"{stores[0]} has only matches of {held}.")
            yield site, None
        return
    if division:
        raise UsageError("--division goes with a ladder's folder.")
    empty = [source for source in sources if not files_in(source)]
    if len(empty) == len(sources):
        raise ArenaError(f"{sources[0]} holds no tournament, no ladder and no run's matches.jsonl.")
    for source in empty:  # no error, since runs/* also names folders that are no runs
        say(f"{source} holds no run's matches.jsonl.")
    with closing(SiteOfFiles(sources, title, players, target, run, own)) as files:
        yield run_to_end(files.load), files.read_on


async def serve_live(
    site: Site,
    server: socket.socket,
    tls: Tls | None,
    started: Callable[[], object] | None = None,
    judge: str = JUDGE,
    read_on: Callable[[], Site] | None = None,
) -> None:
    """Serve the site, and then each that `read_on` puts in its place."""

    async def current_app(scope: Scope, receive: Receive, send: Send) -> None:
        await app(scope, receive, send)

    async with (
        open_judge(judge, judges()) if site.own else nullcontext() as opened,
        trio.open_nursery() as nursery,
    ):
        nursery.start_soon(serve_pages, current_app, server, tls)
        if started:
            started()
        while True:
            reviews = Reviews(site, opened, nursery) if opened else None
            app = make_app(site, local=bool(site.own), reviews=reviews)
            site = await site.keep_fresh(read_on)
            if reviews:
                reviews.stop()


class Opening(NamedTuple):
    """Says which replay a link is to open, if any."""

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
        page = site.page_of(found.line, found.record)
        if not self.move:
            return page
        moves = len(found.steps())
        if found.fault:
            moves += 1  # the turn that was forfeited
        if self.move > moves:
            raise UsageError(f"this match has moves 1 to {moves}, not {self.move}.")
        return f"{page}#move-{self.move}"


def serve_site(
    sources: Sequence[Path],
    players: int | None,
    target: int | None,
    web: str | None,
    announce: Callable[[str], None],
    opening: Opening,
    judge: str,
    division: str,
) -> None:
    """Serve the pages until the command is stopped. `announce` is given the link."""
    address = parse_address(web)
    chosen = open_site(sources, players, target, address.local, opening.run, division)
    with chosen as (site, read_on), listening(address) as server:
        started = partial(announce, url_of(server) + opening.link(site))
        run_to_end(partial(serve_live, site, server, None, started, judge, read_on))
