"""The command `zsir connect`."""

from typing import Annotated

import typer

from zsir.score import Score
from zsir_arena.cli import options
from zsir_arena.cli.terminal import show
from zsir_arena.common.text import count
from zsir_arena.ladder.client import LadderClient
from zsir_arena.ladder.local_bot_relay import connect_bot


def connect(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="As for zsir match, but not remote.")],
    address: options.Server = None,
    division: options.Division = "",
    ca: options.Ca = None,
    insecure: options.Insecure = False,
) -> None:
    """Play a bot on a ladder from this machine, until Ctrl-C."""

    def report(name: str, score: Score) -> None:
        if score.matches:
            show(f"{name} won {score.wins:,} of {count(score.matches, 'match')}.")

    connect_bot(LadderClient.of(address, ca, insecure, division), bot, report)
