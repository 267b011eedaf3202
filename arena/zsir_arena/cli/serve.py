"""zsir serve"""

import signal
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.terminal import show
from zsir_arena.errors import ArenaError
from zsir_arena.transport.address import parse_address


def serve(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the ladder is kept.")],
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="For bots.  [default: 127.0.0.1:7470]")
    ] = None,
    web: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="For pages.  [default: 127.0.0.1:7480]")
    ] = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    trusted: options.Trusted = False,
) -> None:
    """Run a ladder until it is stopped. Its settings are in DIR/ladder.toml."""
    from zsir_arena.cli.confinement import make_workshop
    from zsir_arena.cli.running import run_to_end
    from zsir_arena.hosting.system import cores
    from zsir_arena.ladder.database import owning
    from zsir_arena.ladder.store import Store
    from zsir_arena.serving.config import CONFIG, load_config
    from zsir_arena.serving.ladder import open_ladder
    from zsir_arena.web.live import Joining, Live
    from zsir_arena.web.process import run_site_apart
    from zsir_arena.web.sockets import listening, url_of

    with Store(folder, create=True, kind="ladder") as store:
        config = load_config(folder, store.options)
    tls, addresses = config.tls(folder), (listen or config.listen, web or config.web)
    for_bots, for_pages = map(parse_address, addresses)
    if not (for_bots.local and for_pages.local) and not tls and not config.behind_tls_proxy:
        raise ArenaError(
            "beyond loopback, tokens and cards would travel in the clear. In "
            f"{folder / CONFIG}, set tls_certificate and tls_key, or behind_tls_proxy = true."
        )
    base_env = folder / config.base_env if config.base_env else None
    workshop = make_workshop(folder / "cache", trusted, config.memory_bytes, base_env)

    async def work() -> None:
        if workshop.sandbox:
            await workshop.sandbox.prove(folder, *(tls or ()))
        async with open_ladder(
            store, config, workshop, jobs or cores(), for_bots, cluster
        ) as ladder:
            given = {"trusted": trusted, "jobs": jobs, "cluster": cluster}
            for setting, (old, new) in store.keep_options(config.remembered | given).items():
                ladder.watch.log("setting changed", setting=setting, old=old, new=new)
            address, url = ladder.address.from_anywhere, url_of(pages, bool(tls))
            ladder.watch.log("started", listen=address, web=url, format=str(config.format))
            show(f"The ladder is at {url}, and takes bots at {address}.")
            joining = Joining(config.public_address, address, config.admits_remote_bots)
            try:
                await run_site_apart(
                    (folder, config.title, joining),
                    pages,
                    tls,
                    lambda: Live(ladder.online, ladder.watch.metrics()),
                )
            finally:
                ladder.watch.log("stopping")

    with Store(folder) as store, owning(folder), listening(for_pages) as pages:
        store.keep_format(config.format, clock_may_change=True)
        outcome = run_to_end(work)
    if outcome.signal != signal.SIGTERM:  # which is how a service is meant to end
        outcome.exit()
