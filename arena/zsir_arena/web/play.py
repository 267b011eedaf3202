"""`zsir play`: starts the bots and the pages for a person's table."""

import secrets
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import trio

from zsir_arena.bots.load import load_bots
from zsir_arena.bots.spec import read_spec
from zsir_arena.errors import UsageError
from zsir_arena.interrupts import run_to_end
from zsir_arena.launch.seating import open_seating
from zsir_arena.referee.format import Format
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.review.judge import JUDGE
from zsir_arena.runs.run_folder import RunFiles
from zsir_arena.store.importing import Importer
from zsir_arena.store.store import Store
from zsir_arena.text import say
from zsir_arena.transport.address import listening, parse_address, url_of
from zsir_arena.web.app import make_app
from zsir_arena.web.pages import Pages
from zsir_arena.web.reviews import open_reviews
from zsir_arena.web.server import serve_pages
from zsir_arena.web.site import Site
from zsir_arena.web.table import PERSON, PersonsTable, table_routes


def play_in_browser(
    bot: str,
    partner: str | None,
    players: int | None,
    target: int,
    web: str | None,
    announce: Callable[[str], None],
) -> None:
    """Until it is stopped. `announce` is given the link."""
    format = Format.read((4 if partner else 2) if players is None else players, target)
    if partner and format.players == 2:
        raise UsageError("a --partner needs --players 4.")
    address, rival = parse_address(web), read_spec(bot)
    mate = read_spec(partner) if partner else rival._replace(name="partner")
    bots = run_to_end(partial(load_bots, [rival, mate, rival][: format.players - 1]))
    secret = "" if address.local else secrets.token_hex(16)

    def keep(result: Result) -> int:
        files.writer.write(result.record)
        if result.detail:
            say(result.detail)
        importer.add(result.record, result.movers)
        importer.flush()
        site.refresh()
        return store.matches.count()

    async def work() -> None:
        async with (
            open_seating(files.logs) as seating,
            open_reviews(site, JUDGE, PERSON) as reviews,
            trio.open_nursery() as nursery,
        ):
            seats = seating.seat(bots, first_seat=1)
            for seat in seats:
                await seat.prepare()
            table = PersonsTable(seats, MatchSettings(*format), keep, reviews.judge)
            nursery.start_soon(table.run)
            announce(url_of(server) + (secret and f"{secret}/"))
            routes = table_routes(table, Pages(site, playing=True))
            await serve_pages(make_app(site, routes, address.local, secret, reviews), server)

    with (
        listening(address) as server,
        closing(RunFiles([PERSON.lower(), bots[0].entrant.name or "remote"], None)) as files,
        tempfile.TemporaryDirectory() as scratch,
        Store(Path(scratch), create=True) as store,
    ):
        importer, site = Importer(store), Site(store, "Zsírozás", own_file=str(files.records))
        run_to_end(work)
