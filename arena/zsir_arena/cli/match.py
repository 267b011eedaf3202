"""zsir match"""

from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.errors import UsageError


def match(
    bots: Annotated[
        list[str],
        typer.Argument(
            metavar="BOT BOT [BOT BOT]",
            help="random, greedy, sampler, a .py file, a quoted command, or remote. "
            "NAME=BOT,KEY=VALUE gives it a name and parameters.",
        ),
    ],
    players: options.Players = None,
    target: options.Target = 1,
    matches: Annotated[
        int, typer.Option(min=1, max=options.MOST_MATCHES, metavar="N", help="How many to play.")
    ] = 1000,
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
    listen: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Where bots dial in.  [default: loopback]"),
    ] = None,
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
    clock = options.read_clock(move_time, reserve)

    from zsir.dealing import Seed
    from zsir_arena.cli.match_run import MatchRun
    from zsir_arena.cli.match_summary import as_dict, as_text
    from zsir_arena.cli.terminal import say, show, show_json
    from zsir_arena.hosting.finding import find_bot
    from zsir_arena.hosting.program import Remote
    from zsir_arena.hosting.system import cores
    from zsir_arena.referee.match import Terms
    from zsir_arena.transport.address import LOOPBACK, parse_address

    if seed is not None and not seed.strip():
        raise UsageError("--seed is empty.")
    terms = Terms(players, target, clock, Seed.random() if seed is None else Seed(seed))
    address = parse_address(listen) if listen else LOOPBACK
    found = [find_bot(spec) for spec in bots]
    remote = any(isinstance(bot, Remote) for bot in found)
    if remote and terms.seed.guessable:
        raise UsageError(
            "a remote bot could work out so short a --seed from one hand. Give the 32 hex digits "
            "that an earlier run printed, or no seed."
        )
    if not address.local:
        say(f"Listening on {listen} without TLS: anyone on the way can read cards and tokens.")

    tables = 1 if remote else min(jobs or cores(), matches)
    run = MatchRun(found * (players // len(found)), terms, matches, out)
    outcome = run.play(tables, address)
    if run.tally.score.matches:
        if as_json:
            show_json(as_dict(run))
        else:
            show(as_text(run))
    outcome.exit()
