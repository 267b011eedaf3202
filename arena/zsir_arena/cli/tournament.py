"""The command `zsir tournament`."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from zsir_arena.classes.entrants import open_entrants
from zsir_arena.cli import options
from zsir_arena.cli.standings_table import show_tournament
from zsir_arena.cli.terminal import columns, show, show_json
from zsir_arena.common.quantities import MOST_MATCHES, read_seconds, read_size
from zsir_arena.scheduling.options import TournamentOptions
from zsir_arena.tournament.kept_options import ChosenOptions
from zsir_arena.tournament.run import Checked, Tournament


def tournament(
    context: typer.Context,
    folder: Annotated[
        Path,
        typer.Option("--dir", metavar="DIR", help="Where it is kept, and resumed from."),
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
        int,
        typer.Option(
            min=1,
            max=MOST_MATCHES,
            metavar="N",
            help="For each pairing, or with --mixed for each bot.",
        ),
    ] = TournamentOptions.matches,
    top: Annotated[
        int | None,
        typer.Option(min=1, metavar="K", help="Play a final, until the first K places are sure."),
    ] = None,
    margin: Annotated[
        float, typer.Option(metavar="ELO", help="In a final, bots this close share a place.")
    ] = TournamentOptions.margin,
    players: options.Seats = TournamentOptions.players,
    mixed: Annotated[
        bool, typer.Option("--mixed", help="With four players: rate bots as partners of strangers.")
    ] = TournamentOptions.mixed,
    target: options.Target = TournamentOptions.target,
    move_time: options.MoveTime = TournamentOptions.move_time,
    reserve: options.Reserve = TournamentOptions.reserve,
    budget: Annotated[
        str | None, typer.Option(metavar="TIME", help="Stop after this long, such as 8h.")
    ] = None,
    gauntlet: Annotated[
        str | None, typer.Option(metavar="NAME", help="Play only this bot against the rest.")
    ] = None,
    all_versions: Annotated[
        bool, typer.Option("--all-versions", help="Let replaced versions play on too.")
    ] = TournamentOptions.all_versions,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only build, check and time the entrants.")
    ] = False,
    batch: options.Batch = TournamentOptions.batch,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    trusted: options.Trusted = TournamentOptions.trusted,
    memory: options.Memory = TournamentOptions.memory,
    max_size: options.MaxSize = TournamentOptions.max_size,
    base_env: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The environment that Python bots run on.")
    ] = None,
    forget: Annotated[
        list[str] | None,
        typer.Option(metavar="OPTION", help="Put a remembered option back to its default."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Rank bots by a round robin or by a final, each in a sandbox.

    Run it again on the same folder to resume, or to add or change bots. The folder remembers the
    bots, and every option but --class, --roster, --budget, --dry-run and --json.
    """
    given = TournamentOptions.among(options.given(context))
    chosen = ChosenOptions.recall(folder, given, forget or ())
    seconds = read_seconds("--budget", budget) if budget else math.inf
    max_bytes = read_size("--max-size", chosen.options.max_size)
    with open_entrants(bots or (), download, roster, max_bytes) as specs:
        run = Tournament(folder, chosen.settle(specs))
        if not dry_run:
            run.hold(specs, seconds, partial(show_tournament, folder, as_json))
            return
        checked, estimate = run.dry_run(specs)
    rows = list(map(_row, checked))
    if as_json:
        entrants = [row._asdict() for row in rows]
        show_json({"entrants": entrants, "estimated_seconds": round(estimate, 1)})
    else:
        show(_table(rows))
    raise typer.Exit(1 if any(row.reason for row in rows) else 0)


class _Row(NamedTuple):
    """Its fields are the keys of an entrant in `--dry-run --json`."""

    id: str
    owner: str
    name: str
    version: str
    status: str
    reason: str
    remark: str


def _row(checked: Checked) -> _Row:
    entrant = checked.entrant
    return _Row(
        id=entrant.roster_id,
        owner=checked.owner,
        name=entrant.name,
        version=entrant.hash,
        status="ok" if entrant.status == "active" else entrant.status,
        reason=entrant.held or entrant.failure,
        remark=checked.remark,
    )


def _table(rows: Sequence[_Row]) -> str:
    """Lay out a dry run's rows, without the columns that are empty in all of them."""
    optional = "id", "owner", "name", "version", "status"
    shown = [key for key in optional if any(getattr(row, key) for row in rows)]
    cells = [[*shown, "reason"]]
    for row in rows:
        cells.append([*(getattr(row, key) for key in shown), row.reason or row.remark])
    return columns(cells, "<")
