"""zsir play"""

import secrets
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.terminal import say
from zsir_arena.errors import UsageError
from zsir_arena.transport.address import LOOPBACK, parse_address


def play(
    bot: options.Bot,
    players: options.Players = None,
    target: options.Target = 1,
    partner: Annotated[
        str | None, typer.Option(metavar="BOT", help="With four players.  [default: the same bot]")
    ] = None,
    web: options.Web = None,
) -> None:
    """Take a seat against a bot, in the browser."""
    players = (4 if partner else 2) if players is None else players
    options.check_format(players, target)
    if partner and players == 2:
        raise UsageError("a --partner needs --players 4.")

    import trio

    from zsir_arena.cli.browser import invite
    from zsir_arena.cli.run_files import RunFiles
    from zsir_arena.cli.running import run_to_end
    from zsir_arena.hosting.finding import find_bot
    from zsir_arena.hosting.venue import open_venue
    from zsir_arena.ladder.importing import Importer
    from zsir_arena.ladder.store import Store
    from zsir_arena.referee.match import Result, Terms
    from zsir_arena.web.app import make_app
    from zsir_arena.web.pages import Pages
    from zsir_arena.web.server import serve_pages
    from zsir_arena.web.site import Site
    from zsir_arena.web.sitting import PERSON, Sitting
    from zsir_arena.web.sockets import listening
    from zsir_arena.web.table_routes import table_routes

    address, rival = parse_address(web) if web else LOOPBACK, find_bot(bot, say)
    mate = find_bot(partner, say) if partner else replace(rival, name="partner")
    bots = [rival] if players == 2 else [rival, mate, rival]
    secret = "" if address.local else secrets.token_hex(16)

    def keep(result: Result) -> int:
        files.writer.write(result.record)
        if result.detail:
            say(result.detail)
        importer.add(result.record)
        importer.flush()
        site.refresh()
        return store.ledger.count()

    async def work() -> None:
        async with open_venue(files.logs, say) as venue, trio.open_nursery() as nursery:
            seats = venue.seat(bots, first_seat=1)
            for seat in seats:
                await seat.prepare()
            sitting = Sitting(seats, Terms(players, target), keep)
            nursery.start_soon(sitting.run)
            invite(server, secret)
            routes = table_routes(sitting, Pages(site, playing=True))
            await serve_pages(make_app(site, routes, address.local, secret), server)

    with (
        listening(address) as server,
        closing(RunFiles([PERSON.lower(), rival.name or "remote"], None)) as files,
        tempfile.TemporaryDirectory() as scratch,
        Store(Path(scratch), create=True) as store,
    ):
        importer, site = Importer(store), Site(store, "Zsírozás", own_file=str(files.records))
        run_to_end(work).exit()
