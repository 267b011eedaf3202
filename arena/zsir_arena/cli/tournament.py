"""The command `zsir tournament`."""

import math
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options, remembered_options
from zsir_arena.cli.terminal import columns, show, show_json
from zsir_arena.common.quantities import LARGEST_BOT, MOST_MATCHES, read_seconds, read_size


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
        typer.Argument(
            metavar="BOT...", help="Built-ins, folders, zips, files or quoted commands."
        ),
    ] = None,
    download: Annotated[
        Path | None,
        typer.Option(
            "--class",
            metavar="DOWNLOAD",
            help="A zip or a folder from Moodle, Canvas or cloned repositories.",
        ),
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .csv or .xlsx of entrants by id, name and path."),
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
    bots, and every option but --class, --roster, --budget, --dry-run and --json.
    """
    from zsir_arena.bots.cache import BuildCache
    from zsir_arena.classes.entrants import open_entrants
    from zsir_arena.cli.standings_table import show_tournament
    from zsir_arena.common.format import Format
    from zsir_arena.tournament.export_bots import exported_options
    from zsir_arena.tournament.run import Tournament

    seconds = read_seconds("--budget", budget) if budget else math.inf
    with open_entrants(bots or (), download, roster, read_size("--max-size", max_size)) as specs:
        remembered_options.tell_recalled(context, enters_code=not all(spec.word for spec in specs))
        remembered_options.take_from_export(context, exported_options(specs))
        given = context.params
        format = Format.read(*(given[key] for key in ("players", "target", "move_time", "reserve")))
        room = read_size("--memory", given["memory"])
        limit = read_size("--max-size", given["max_size"])
        environment = Path(given["base_env"]) if given["base_env"] else None
        cache = BuildCache.of(folder / "cache", trusted, room, environment)
        run = Tournament(folder, cache, format, limit, jobs, cluster, given["batch"])
        if not dry_run:
            remember = partial(remembered_options.remember, context)
            report = partial(show_tournament, folder, as_json)
            run.hold(specs, matches, gauntlet, all_versions, seconds, remember, report)
            return
        checked, estimate = run.dry_run(specs, matches, gauntlet)
    rows = [
        {"id": e.roster_id, "owner": owner, "name": e.name, "version": e.hash}
        | {"status": "ok" if e.status == "active" else e.status}
        | {"reason": e.held or e.failure, "remark": remark}
        for e, owner, remark in checked
    ]
    if as_json:
        show_json({"entrants": rows, "estimated_seconds": round(estimate, 1)})
    else:
        keys = [key for key in list(rows[0])[:-2] if any(row[key] for row in rows)]
        cells = ([*map(row.__getitem__, keys), row["reason"] or row["remark"]] for row in rows)
        show(columns([[*keys, "reason"], *cells], "<"))
    raise typer.Exit(1 if any(row["reason"] for row in rows) else 0)
