"""The command `zsir tournament`."""

import math
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options, remembered_options
from zsir_arena.cli.terminal import columns, show, show_json
from zsir_arena.quantities import LARGEST_BOT, MOST_MATCHES, read_seconds, read_size


def tournament(
    context: typer.Context,
    folder: Annotated[
        Path,
        typer.Option(
            "--dir",
            metavar="DIR",
            callback=remembered_options.recall,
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
        int, typer.Option(min=1, max=MOST_MATCHES, metavar="N", help="For each pairing.")
    ] = 1000,
    players: options.Seats = 2,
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
        bool, typer.Option("--dry-run", help="Only build, check and time the entrants.")
    ] = False,
    batch: options.Batch = True,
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
    from zsir_arena.bots.cache import BuildCache
    from zsir_arena.bots.spec import read_spec
    from zsir_arena.cli.standings_table import show_tournament
    from zsir_arena.referee.format import Format
    from zsir_arena.runs.roster_file import read_roster
    from zsir_arena.runs.tournament import Tournament

    format = Format.read(players, target, move_time, reserve)
    seconds = read_seconds("--budget", budget) if budget else math.inf
    room, limit = read_size("--memory", memory), read_size("--max-size", max_size)
    specs = [*map(read_spec, bots or ()), *(read_roster(roster) if roster else ())]
    remembered_options.tell_recalled(context, enters_code=not all(spec.word for spec in specs))
    cache = BuildCache.of(folder / "cache", trusted, room, base_env)
    run = Tournament(folder, cache, format, limit, jobs, cluster, batch)
    if not dry_run:
        remember = partial(remembered_options.remember, context)
        report = partial(show_tournament, folder, as_json)
        run.hold(specs, matches, gauntlet, all_versions, seconds, remember, report)
        return
    entrants, estimate = run.dry_run(specs, matches, gauntlet)
    rows = [
        {"id": e.roster_id, "name": e.name, "version": e.hash}
        | {"status": "failed" if e.failure else "ok", "reason": e.failure}
        for e in entrants
    ]
    if as_json:
        show_json({"entrants": rows, "estimated_seconds": round(estimate, 1)})
    else:
        show(columns([list(rows[0]), *(list(row.values()) for row in rows)], "<"))
    raise typer.Exit(1 if any(row["reason"] for row in rows) else 0)
