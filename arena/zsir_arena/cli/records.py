"""The commands `zsir verify`, `show` and `rate`."""

from pathlib import Path
from typing import Annotated

import typer

import zsir_arena
from zsir_arena.cli import options, terminal
from zsir_arena.common.text import count


def verify(file: options.RecordsFile) -> None:
    """Replay records by the rules, and name the first wrong move."""
    moves = [len(match.steps()) for match in zsir_arena.read_records(file, strict=True)]
    terminal.show(
        f"{file}: {count(len(moves), 'match')} and {count(sum(moves), 'move')}, all by the rules."
    )


def show(file: options.RecordsFile, match: options.MatchId = None, run: options.Run = None) -> None:
    """Print a match, trick by trick."""
    from zsir_arena.records.recorded_match import find_match
    from zsir_arena.records.transcript import transcript
    from zsir_arena.stats.luck import luck_of_matches

    recorded = find_match(file, match, run)
    recorded.steps()  # which raises if it breaks the rules
    (luck,) = luck_of_matches([recorded.record])
    terminal.show("\n".join(transcript(recorded.record, luck)))


def rate(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Records, a run's folder, or runs/.")
    ],
    players: options.OnlyPlayers = None,
    target: options.OnlyTarget = None,
    pool_clocks: Annotated[
        bool, typer.Option("--pool-clocks", help="Rate matches of different clocks together.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Rate every version of every bot in these records."""
    from zsir_arena.cli.standings_table import standings_table

    ratings = zsir_arena.rate(files, players, target, pool_clocks=pool_clocks)
    if as_json:
        terminal.show_json({"ratings": [standing._asdict() for standing in ratings]})
    else:
        terminal.show(standings_table(ratings))
