"""The command `zsir serve`."""

from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.terminal import show
from zsir_arena.ladder.server import serve_ladder
from zsir_arena.web.process import run_site_apart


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

    def announce(url: str, address: str) -> None:
        show(f"The ladder is at {url}, and takes bots at {address}.")

    serve_ladder(folder, listen, web, jobs, cluster, trusted, announce, run_site_apart)
