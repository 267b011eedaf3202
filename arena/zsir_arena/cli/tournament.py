"""zsir tournament"""

from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.errors import UsageError
from zsir_arena.quantities import LARGEST_BOT


def tournament(
    folder: Annotated[
        Path, typer.Option("--dir", metavar="DIR", help="Where it is kept, and resumed from.")
    ],
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="BOT...", help="Built-ins, folders, zips or .py files."),
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Entrants by id, name and path.")
    ] = None,
    matches: Annotated[
        int | None,
        typer.Option(
            min=1, max=options.MOST_MATCHES, metavar="N", help="For each pairing.  [default: 1000]"
        ),
    ] = None,
    players: options.Players = None,
    target: Annotated[
        int | None, typer.Option(metavar="1|5|10", help="Game points that win.  [default: 1]")
    ] = None,
    move_time: Annotated[
        str | None, typer.Option(metavar="TIME", help="For each move.  [default: 1s]")
    ] = None,
    reserve: Annotated[
        str | None, typer.Option(metavar="TIME", help="For overruns in a match.  [default: 5s]")
    ] = None,
    budget: Annotated[
        str | None, typer.Option(metavar="TIME", help="Stop after this long, such as 8h.")
    ] = None,
    gauntlet: Annotated[
        str | None, typer.Option(metavar="NAME", help="Play only this bot against the rest.")
    ] = None,
    all_versions: Annotated[
        bool, typer.Option("--all-versions", help="Let replaced versions play on too.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only build and check the entrants.")
    ] = False,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    trusted: options.Trusted = False,
    memory: options.Memory = "1GiB",
    max_size: options.MaxSize = LARGEST_BOT,
    base_env: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The environment that Python bots run on.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Rank bots by a round robin, each in a sandbox.

    Run it again on the same folder to resume, or to add or change bots. The format, the clock and
    --matches are remembered.
    """
    options.check_format(2 if players is None else players, 1 if target is None else target)
    options.read_clock(move_time or "1s", reserve or "5s")
    if dry_run and not bots and not roster:
        raise UsageError("--dry-run needs bots or a --roster.")
    seconds = options.read_seconds("--budget", budget) if budget else float("inf")

    from zsir_arena.cli.confinement import make_workshop
    from zsir_arena.cli.tournament_run import TournamentRun

    room, limit = options.read_size("--memory", memory), options.read_size("--max-size", max_size)
    workshop = make_workshop(folder / "cache", trusted, room, base_env)
    run = TournamentRun(folder, workshop, jobs, cluster, as_json)
    run.choose_format(players, target, move_time, reserve)
    if dry_run:
        run.rehearse(bots or [], roster, limit)
    else:
        run.hold(bots or [], roster, limit, matches, gauntlet, all_versions, seconds)
