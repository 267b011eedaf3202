"""`zsir view`: serves or writes the pages of a file of records, a tournament or a ladder."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import trio

from zsir_arena.identity import tidy_name
from zsir_arena.interrupts import run_to_end
from zsir_arena.store.database import STORE
from zsir_arena.store.importing import Importer
from zsir_arena.store.store import Store
from zsir_arena.transport.address import Address
from zsir_arena.web.app import make_app
from zsir_arena.web.server import serve_pages
from zsir_arena.web.site import Site
from zsir_arena.web.sockets import listening, url_of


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


def serve_site(site: Site, address: Address, announce: Callable[[str], None]) -> None:
    """Until it is stopped. `announce` is given the link."""

    async def work() -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(site.keep_fresh)
            announce(url_of(server))
            await serve_pages(make_app(site, local=bool(site.own_file)), server)

    with listening(address) as server:
        run_to_end(work)
