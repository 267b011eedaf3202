"""The command `zsir match`."""

from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.match_summary import as_text
from zsir_arena.cli.terminal import show, show_json
from zsir_arena.common.quantities import MOST_MATCHES
from zsir_arena.match.play import play_match
from zsir_arena.scheduling.options import MatchOptions


def match(
    context: typer.Context,
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="BOT BOT [BOT BOT]",
            help="random, greedy, sampler, champion, a folder, a zip, a .py file, a quoted "
            "command, or remote. NAME=BOT,KEY=VALUE gives it a name and parameters. BOT@previous "
            "is the version that played before it.",
        ),
    ] = None,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="Let both bots play this one on the same deals, and not each other. Give it once "
            "for each opponent of a pool.",
        ),
    ] = None,
    partner: options.Partner = None,
    players: Annotated[
        int | None, typer.Option(metavar="2|4", help="Seats at the table.  [default: one a bot]")
    ] = None,
    target: options.Target = MatchOptions.target,
    matches: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=MOST_MATCHES,
            metavar="N",
            help="How many to play.  [default: 1000; with --sprt, no cap]",
        ),
    ] = None,
    move_time: options.MoveTime = MatchOptions.move_time,
    reserve: options.Reserve = MatchOptions.reserve,
    seed: Annotated[
        str | None, typer.Option(metavar="S", help="Repeat the deals of an earlier run.")
    ] = None,
    jobs: options.Jobs = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A new file for the records.  [default: under runs/]"),
    ] = None,
    listen: options.Listen = None,
    sprt: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="ELO0 ELO1",
            help="Stop when it is clear which of these the first side leads by.",
        ),
    ] = None,
    alpha: Annotated[
        float | None, typer.Option(metavar="P", help="Chance of a false H1.  [default: 0.05]")
    ] = None,
    beta: Annotated[
        float | None, typer.Option(metavar="P", help="Chance of a false H0.  [default: 0.05]")
    ] = None,
    adjust: Annotated[
        bool | None,
        typer.Option(
            "--adjust/--no-adjust",
            help="Also give the result with the luck of the cards taken out.  "
            "[default: with --sprt, or if that is quick]",
            show_default=False,
        ),
    ] = None,
    paired: Annotated[
        bool | None,
        typer.Option(
            "--paired/--no-paired",
            help="Play each deal from both sides.  "
            "[default: with --sprt or --partner, if no bot is remote]",
            show_default=False,
        ),
    ] = None,
    resume: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Go on with the run that wrote these records."),
    ] = None,
    batch: options.Batch = MatchOptions.batch,
    sandbox: Annotated[
        bool, typer.Option("--sandbox", help="Build and run the bots as a tournament would.")
    ] = MatchOptions.sandbox,
    memory: options.Memory = MatchOptions.memory,
    as_json: options.Json = False,
) -> None:
    """Play two sides against each other, and say which is stronger.

    Two bots at four seats sit A B A B. Four bots sit in the order given. With --against, it says
    which of two bots does better against a pool of opponents.
    """
    play_match(
        **MatchOptions.among(options.given(context)),
        jobs=jobs,
        out=out,
        listen=listen,
        resume=resume,
        report=lambda run: show_json(run.as_dict()) if as_json else show(as_text(run)),
    )
