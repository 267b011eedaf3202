"""The command `zsir rate`."""

from pathlib import Path
from typing import Annotated

import typer

import zsir_arena
from zsir_arena.cli import options, terminal
from zsir_arena.cli.standings_table import standings_table


def rate(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Records, a run's folder, or runs/.")
    ],
    players: options.OnlyPlayers = None,
    target: options.OnlyTarget = None,
    pool_clocks: Annotated[
        bool, typer.Option("--pool-clocks", help="Rate matches of different clocks together.")
    ] = False,
    mixed: Annotated[
        bool, typer.Option("--mixed", help="Only sides of two different bots, if there are others.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Rate every version of every bot in these records."""
    ratings = zsir_arena.rate(files, players, target, pool_clocks=pool_clocks, mixed=mixed)
    if as_json:
        terminal.show_json({"ratings": [standing._asdict() for standing in ratings]})
    else:
        terminal.show(standings_table(ratings))
