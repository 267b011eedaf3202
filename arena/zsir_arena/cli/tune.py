"""The command `zsir tune`."""

from pathlib import Path
from typing import Annotated

import typer

from zsir.score import ELO_LIMIT
from zsir_arena.cli import options
from zsir_arena.cli.match_summary import ELO_OF_SIDES, elo_in_words
from zsir_arena.cli.pool_summary import forfeits_in_words, pool_table, trade_off_in_words
from zsir_arena.cli.terminal import changed_data_in_words, columns, show, show_json
from zsir_arena.common.errors import UsageError
from zsir_arena.common.notices import say
from zsir_arena.common.quantities import MOST_MATCHES
from zsir_arena.common.text import count
from zsir_arena.scheduling.options import TuningOptions, seats_with_a_partner
from zsir_arena.tuning import tune as tuner
from zsir_arena.tuning.state import STATE, read_tuning
from zsir_arena.tuning.summary import TuningSummary

_WITH_RESUME = {"resume", "jobs", "cluster", "write", "as_json"}
_BARS = "▁▂▃▄▅▆▇█"


def tune(
    context: typer.Context,
    bot: Annotated[
        str | None, typer.Argument(metavar="BOT", help="A folder, a zip or a .py file.")
    ] = None,
    ranges: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME=LOW..HIGH...", help="Such as depth=1..8 greed=0.0..1.0"),
    ] = None,
    matches: Annotated[
        int,
        typer.Option(
            min=200, max=MOST_MATCHES, metavar="N", help="In all. The last fifth tests the result."
        ),
    ] = TuningOptions.matches,
    against: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="Tune against this bot. Give it once for each opponent of a pool.  "
            "[default: itself]",
        ),
    ] = None,
    partner: options.Partner = None,
    write: Annotated[
        bool, typer.Option("--write", help="Put the result into bot.toml, if it shows a gain.")
    ] = False,
    resume: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Go on with the tuning in this folder.")
    ] = None,
    players: options.Seats = TuningOptions.players,
    target: options.Target = TuningOptions.target,
    move_time: options.MoveTime = TuningOptions.move_time,
    reserve: options.Reserve = TuningOptions.reserve,
    seed: Annotated[
        str | None, typer.Option(metavar="S", help="Repeat the deals of an earlier tuning.")
    ] = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Find better values for a bot's parameters.

    It ends by testing them against the defaults, on fresh deals.
    """
    given = options.given(context)
    if jobs and cluster:
        say("--jobs limits nothing with --cluster, whose workers decide how many tables there are.")
    if resume:
        if given.keys() - _WITH_RESUME:
            raise UsageError("--resume takes only --jobs, --cluster, --write and --json.")
        if resume.name == STATE:
            resume = resume.parent
        tuning = read_tuning(resume)
        if write:
            tuner.ask_to_write(tuning)
    elif bot:
        if partner is not None:
            given["players"] = seats_with_a_partner(given.get("players"))
        chosen = TuningOptions(**TuningOptions.among(given))
        tuning = tuner.plan_tuning(bot, ranges or (), against or (), chosen, write, partner)
    else:
        raise UsageError("give a bot and its ranges, as in: zsir tune my-bot depth=1..8")
    tuner.tune(tuning, resume, jobs, cluster, _show_json if as_json else _show)


def _show_json(result: TuningSummary) -> None:
    show_json(result.as_dict())


def _show(result: TuningSummary) -> None:
    rows = [["parameter", "default", "best", "range", "path"]]
    for name, best in result.best.items():
        low, high = result.ranges[name]
        default = result.defaults[name]
        places = ((value - low) / (high - low) for value in result.paths[name])
        path = "".join(_BARS[round(place * (len(_BARS) - 1))] for place in places)
        rows.append(
            [name, "-" if default is None else str(default), str(best), f"{low}..{high}", path]
        )
    show(columns(rows, "<>><"))
    if result.failures:
        show(f"\n{count(len(result.failures), 'setting')} crashed or forfeited; --json lists them.")
    if result.partner_forfeits:
        show(f"\nThe partner {result.partner} forfeited {count(result.partner_forfeits, 'match')}.")
    if result.changed_data:
        show(f"\n{changed_data_in_words(result.changed_data)}")
    if forfeits := forfeits_in_words(result.opponents):
        show(f"\nIn the test:\n{forfeits}")
    if len(result.opponents) > 1 and result.opponents[0]["pairs"]:
        show(f"\n{pool_table(['best', 'defaults'], result.opponents, '95% interval')}")
    show(f"\n{_verdict(result)}")
    if result.trade_off:
        show(trade_off_in_words("the best setting", result.trade_off))
    if result.partner and result.gain:
        show(f"Each side had {result.partner} as its partner.\n{ELO_OF_SIDES}")
    if result.written:
        show(f"They are now in {result.written}.")
    elif result.gain and result.gain.is_shown:
        show("As a bot's parameters: " + "".join(f",{k}={v}" for k, v in result.best.items()))


def _verdict(result: TuningSummary) -> str:
    gain = result.gain
    if not gain:
        return "These values have not been tested yet."
    if not gain.matches:
        return "These values could not be tested, as forfeits made the pairs void."
    if not result.mattered and not result.failures:
        return "There is no gain: no setting changed a result. Does the bot read these parameters?"
    if result.best == result.defaults:
        return "There is no gain: the best values found are the defaults."
    if gain.elo <= -ELO_LIMIT:
        return "There is no gain: these values lost every match of the test."
    low, high = gain.elo_interval
    against = f" against {result.against}" if result.against else ""
    interval = " to ".join(map(elo_in_words, gain.elo_interval))
    figures = (
        f"{round(gain.elo):+} Elo{against} (95% interval {interval}), "
        f"in {count(gain.matches, 'match')} on fresh deals."
    )
    if low > 0:
        return f"These values are stronger than the defaults: {figures}"
    if high < 0:
        return f"There is no gain: these values are weaker than the defaults, by {figures}"
    return f"There is no gain that the test could show: {figures}"
