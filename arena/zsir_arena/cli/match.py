"""zsir match"""

from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.errors import UsageError
from zsir_arena.stats.sprt import Sprt


def match(
    bots: Annotated[
        list[str],
        typer.Argument(
            metavar="BOT BOT [BOT BOT]",
            help="random, greedy, sampler, a folder, a .py file, a quoted command, or remote. "
            "NAME=BOT,KEY=VALUE gives it a name and parameters.",
        ),
    ],
    players: options.Players = None,
    target: options.Target = 1,
    matches: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=options.MOST_MATCHES,
            metavar="N",
            help="How many to play.  [default: 1000; with --sprt, no cap]",
        ),
    ] = None,
    move_time: options.MoveTime = "1s",
    reserve: options.Reserve = "5s",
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
            "[default: if that is quick]",
            show_default=False,
        ),
    ] = None,
    sandbox: Annotated[
        bool, typer.Option("--sandbox", help="Build and run the bots as a tournament would.")
    ] = False,
    memory: options.Memory = "1GiB",
    as_json: options.Json = False,
) -> None:
    """Play two sides against each other, and say which is stronger.

    Two bots at four seats sit A B A B. Four bots sit in the order given.
    """
    if len(bots) not in (2, 4):
        raise UsageError(f"a match takes 2 or 4 bots, not {len(bots)}: {', '.join(bots)}.")
    players = len(bots) if players is None else players
    options.check_format(players, target)
    if players < len(bots):
        raise UsageError("four bots need --players 4.")
    if adjust and out and out.exists() and not out.is_file():
        raise UsageError(f"--adjust reads the records back, so --out must be a file, not {out}.")
    clock = options.read_clock(move_time, reserve)
    test = _read_sprt(sprt, alpha, beta)
    matches = matches or (options.MOST_MATCHES if test else 1000)

    from zsir.dealing import Seed
    from zsir_arena.cli.match_run import MatchRun
    from zsir_arena.cli.match_summary import as_dict, as_text
    from zsir_arena.cli.terminal import say, show, show_json
    from zsir_arena.hosting.finding import find_bot
    from zsir_arena.hosting.program import Remote
    from zsir_arena.hosting.system import cores
    from zsir_arena.referee.match import Terms

    if seed is not None and not seed.strip():
        raise UsageError("--seed is empty.")
    terms = Terms(players, target, clock, Seed.random() if seed is None else Seed(seed))
    address = options.read_listen(listen)
    tables = min(jobs or cores(), matches)
    if sandbox:
        from zsir_arena.cli.confinement import confine

        found, sandboxes = confine(bots, options.read_size("--memory", memory), tables)
        tables = len(sandboxes)
    else:
        found, sandboxes = [find_bot(spec, say) for spec in bots], []
    remote = any(isinstance(bot, Remote) for bot in found)
    if remote and terms.seed.guessable:
        raise UsageError(
            "a remote bot could work out so short a --seed from one hand. Give the 32 hex digits "
            "that an earlier run printed, or no seed."
        )

    run = MatchRun(
        bots * (players // len(bots)), found * (players // len(bots)), terms, matches, out, test
    )
    outcome = run.play(1 if remote else tables, address, sandboxes)
    if run.tally.score.matches:
        of_luck = run.take_out_luck(adjust)  # however that ends, the raw result is reported
        outcome = of_luck if outcome.complete else outcome
        if as_json:
            show_json(as_dict(run))
        else:
            show(as_text(run))
    outcome.exit()


def _read_sprt(
    bounds: tuple[float, float] | None, alpha: float | None, beta: float | None
) -> Sprt | None:
    rates = {name: rate for name, rate in (("alpha", alpha), ("beta", beta)) if rate is not None}
    if rates and not bounds:
        raise UsageError("--alpha and --beta need --sprt.")
    try:
        return Sprt(*bounds, **rates) if bounds else None
    except ValueError as error:
        raise UsageError(f"{error}.") from None
