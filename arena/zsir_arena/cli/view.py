"""The command `zsir view`."""

from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.browser import announce
from zsir_arena.cli.terminal import show
from zsir_arena.common.errors import UsageError
from zsir_arena.common.text import count
from zsir_arena.review.judge import JUDGE
from zsir_arena.web.static_site import write_site
from zsir_arena.web.view import Opening, serve_site


def view(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="FILE_OR_DIR...", help="Records, runs/, a tournament or a ladder."),
    ],
    web: options.Web = None,
    static: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write the public pages as files instead.")
    ] = None,
    players: options.OnlyPlayers = None,
    target: options.OnlyTarget = None,
    match: Annotated[str | None, typer.Option(metavar="ID", help="Open this replay.")] = None,
    run: options.Run = None,
    move: Annotated[int | None, typer.Option(min=1, metavar="N", help="At this move.")] = None,
    judge: options.Judge = "champion",
    division: options.Division = "",
) -> None:
    """See standings and replays in the browser."""
    if static and Opening(match, run, move) != Opening():
        raise UsageError("--static writes every replay, so it takes no --match, --run or --move.")
    if static and (web or judge != JUDGE):
        raise UsageError("--static writes public files, with no reviews: drop --web and --judge.")
    if static:
        replays = write_site(sources, players, target, static, division)
        show(f"Wrote {static}, with {count(replays, 'replay')}.")
    else:
        opening = Opening(match, run, move)
        serve_site(sources, players, target, web, announce, opening, judge, division)
