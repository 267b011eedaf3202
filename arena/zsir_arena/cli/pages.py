"""The commands `zsir view` and `play`."""

import os
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.terminal import show
from zsir_arena.common.text import count, say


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
) -> None:
    """See standings and replays in the browser."""
    from zsir_arena.common.errors import UsageError
    from zsir_arena.review.judge import JUDGE
    from zsir_arena.web.static_site import write_site
    from zsir_arena.web.view import Opening, serve_site

    if static and Opening(match, run, move) != Opening():
        raise UsageError("--static writes every replay, so it takes no --match, --run or --move.")
    if static and (web or judge != JUDGE):
        raise UsageError("--static writes public files, with no reviews: drop --web and --judge.")
    if static:
        show(
            f"Wrote {static}, with {count(write_site(sources, players, target, static), 'replay')}."
        )
    else:
        serve_site(sources, players, target, web, _announce, Opening(match, run, move), judge)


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
    from zsir_arena.web.play import play_in_browser

    play_in_browser(bot, partner, players, target, web, _announce)


def _announce(url: str) -> None:
    show(url)
    say("Open that in a browser. Ctrl-C ends it.")
    # With no desktop, the browser found would be one that takes over this terminal.
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    if desktop and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
