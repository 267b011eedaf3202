"""zsir view"""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.terminal import say, show
from zsir_arena.text import count
from zsir_arena.transport.address import LOOPBACK, parse_address


def view(
    source: Annotated[
        Path, typer.Argument(metavar="FILE_OR_DIR", help="Records, a tournament or a ladder.")
    ],
    web: options.Web = None,
    static: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write the public pages as files instead.")
    ] = None,
    players: options.OnlyPlayers = None,
    target: options.OnlyTarget = None,
) -> None:
    """See standings and replays in the browser."""
    import trio

    from zsir_arena.cli.browser import invite
    from zsir_arena.cli.running import run_to_end
    from zsir_arena.hosting.names import tidy_name
    from zsir_arena.ladder.database import STORE
    from zsir_arena.ladder.importing import Importer
    from zsir_arena.ladder.rated_records import Sieve
    from zsir_arena.ladder.store import Store
    from zsir_arena.web.app import make_app
    from zsir_arena.web.server import serve_pages
    from zsir_arena.web.site import Site
    from zsir_arena.web.sockets import listening
    from zsir_arena.web.static_site import write_site

    address, title = parse_address(web) if web else LOOPBACK, tidy_name(source.resolve().name)
    if (source / "matches.jsonl").is_file() and not (source / STORE).exists():
        source /= "matches.jsonl"  # a run's folder
    with ExitStack() as stack:
        if source.is_dir():
            site = Site(stack.enter_context(Store(source)), title)
        else:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            store, sieve = stack.enter_context(Store(scratch, create=True)), Sieve(players, target)
            Importer(store).read(source, sieve)
            for notice in sieve.notices():
                say(notice)
            site = Site(store, title, own_file=str(source) if address.local and not static else "")
        if static:
            write_site(site, static)
            show(f"Wrote {static}, with {count(site.board.stored, 'replay')}.")
            return
        server = stack.enter_context(listening(address))

        async def work() -> None:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(site.keep_fresh)
                invite(server)
                await serve_pages(make_app(site, local=bool(site.own_file)), server)

        run_to_end(work).exit()
