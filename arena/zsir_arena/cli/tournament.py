"""zsir tournament"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options, remembered
from zsir_arena.errors import UsageError
from zsir_arena.quantities import LARGEST_BOT


def tournament(
    context: typer.Context,
    folder: Annotated[
        Path,
        typer.Option(
            "--dir",
            metavar="DIR",
            callback=remembered.recall,
            help="Where it is kept, and resumed from.",
        ),
    ],
    bots: Annotated[
        list[str] | None,
        typer.Argument(metavar="BOT...", help="Built-ins, folders, zips or .py files."),
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Entrants by id, name and path.")
    ] = None,
    matches: Annotated[
        int, typer.Option(min=1, max=options.MOST_MATCHES, metavar="N", help="For each pairing.")
    ] = 1000,
    players: Annotated[int, typer.Option(metavar="2|4", help="Seats at the table.")] = 2,
    target: options.Target = 1,
    move_time: options.MoveTime = "1s",
    reserve: options.Reserve = "5s",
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
    forget: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OPTION", is_eager=True, help="Put a remembered option back to its default."
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Rank bots by a round robin, each in a sandbox.

    Run it again on the same folder to resume, or to add or change bots. The folder remembers the
    bots, and every option but --budget, --dry-run and --json.
    """
    options.check_format(players, target)
    clock = options.read_clock(move_time, reserve)
    if dry_run and not bots and not roster:
        raise UsageError("--dry-run needs bots or a --roster.")
    seconds = options.read_seconds("--budget", budget) if budget else float("inf")

    from zsir_arena.cli.confinement import make_workshop
    from zsir_arena.cli.tournament_run import TournamentRun
    from zsir_arena.hosting.finding import names_built_in
    from zsir_arena.ladder.store import Format

    enters_code = roster or not all(map(names_built_in, bots or ()))
    if trusted and enters_code and remembered.is_recalled(context, "trusted"):
        raise UsageError(
            f"{folder} plays with no sandbox, so say whether these bots may: give --trusted, or "
            "--forget trusted to put all of them into the sandbox."
        )
    room, limit = options.read_size("--memory", memory), options.read_size("--max-size", max_size)
    remembered.tell_recalled(context)
    workshop = make_workshop(folder / "cache", trusted, room, base_env)
    run = TournamentRun(folder, workshop, Format(players, target, clock), jobs, cluster, as_json)
    if dry_run:
        run.rehearse(bots or [], roster, limit)
    else:
        remember = partial(remembered.remember, context)
        run.hold(bots or [], roster, limit, matches, gauntlet, all_versions, seconds, remember)
