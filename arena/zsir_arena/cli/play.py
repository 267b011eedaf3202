"""The command `zsir play`."""

from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.browser import announce
from zsir_arena.web.play import play_in_browser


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
    play_in_browser(bot, partner, players, target, web, announce)
