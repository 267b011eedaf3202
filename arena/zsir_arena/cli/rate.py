"""zsir rate"""

from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.terminal import say, show, show_json


def rate(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Records.")],
    players: options.OnlyPlayers = None,
    target: options.OnlyTarget = None,
    as_json: options.Json = False,
) -> None:
    """Rate every version of every bot in these records."""
    from zsir_arena.cli.standings_table import standings_table
    from zsir_arena.ladder.rated_records import Sieve, forfeited, sides
    from zsir_arena.stats.standings import Results

    results, sieve = Results(), Sieve(players, target)
    for record in sieve.read(files):
        if versions := sides(record):
            winner = record["winner"]
            results.add(versions[winner], versions[1 - winner], 1, forfeited(record))
    for notice in sieve.notices():
        say(notice)
    sieve.require_rated()
    standings = results.standings()
    if as_json:
        show_json({"ratings": [standing.as_dict() for standing in standings]})
    else:
        show(standings_table(standings))
