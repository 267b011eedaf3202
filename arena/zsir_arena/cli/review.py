"""The command `zsir review`."""

from collections.abc import Iterator
from textwrap import indent
from typing import Annotated

import typer

import zsir_arena
from zsir_arena.cli import options
from zsir_arena.cli.terminal import columns, show, show_json
from zsir_arena.common.text import count
from zsir_arena.review.report import MistakeReport, Review

_SITUATIONS = 8
_WORST = 5


def review(
    file: options.RecordsFile,
    bot: Annotated[
        str | None,
        typer.Option(metavar="BOT", help="Whose decisions.  [default: if only one can be meant]"),
    ] = None,
    judge: options.Judge = "champion",
    matches: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only its first N.  [default: all]")
    ] = None,
    jobs: options.Jobs = None,
    players: options.OnlyPlayers = None,
    target: options.OnlyTarget = None,
    as_json: options.Json = False,
) -> None:
    """Say which of a bot's decisions cost it the most.

    A judge values each legal move, seeing only what the bot saw.
    """
    zsir_arena.review_bot(
        file,
        bot,
        judge=judge,
        matches=matches,
        jobs=jobs,
        players=players,
        target=target,
        report=lambda done: show_json(done.as_dict()) if as_json else show(as_text(done)),
    )


def as_text(review: Review) -> str:
    return "\n\n".join(_parts(review))


def _parts(review: Review) -> Iterator[str]:
    low, high = review.cost_interval or (None, None)
    interval = "" if low is None else f" (95% interval {low:.3f} to {high:.3f})"
    yield (
        f"{review.bot} made {count(review.decisions, 'decision')} in {count(review.deals, 'deal')}."
        f"\nJudged by {review.judge}, they cost {review.cost_per_deal:.3f} wins a deal{interval}."
    )
    if review.forfeits:
        yield f"It also forfeited {review.forfeits:,} of {count(review.matches, 'match')}."
    rows = [["cost a deal", "times a deal", "judge agrees", "situation"]]
    for its in review.situations[:_SITUATIONS]:
        cost, times = its["cost_per_deal"], its["decisions"] / review.deals
        rows.append([f"{cost:.3f}", f"{times:.2f}", f"{its['judge_agrees']:.0%}", its["situation"]])
        if its["judge_prefers"] and cost > 0:
            same = its["judge_prefers"] == its["situation"]
            rows.append(
                ["", "", "", f"  rather: {'another such card' if same else its['judge_prefers']}"]
            )
        if its["example"] and cost > 0:
            rows.append(
                ["", "", "", "  example: match {match}, move {move}".format(**its["example"])]
            )
    yield columns(rows, ">>><")
    if review.worst:
        yield "The worst decisions, with the chance of winning after each move:"
        yield from map(_mistake, review.worst[:_WORST])


def _mistake(worst: MistakeReport) -> str:
    played, better, values = worst["played"], worst["better"], worst["values"]
    trick = f"on {' '.join(worst['trick'])}" if worst["trick"] else "to lead"
    return (
        f"Match {worst['match']}, move {worst['move']}, cost {worst['cost']:.2f}: holding "
        f"{' '.join(worst['hand'])} {trick}, it chose {played} ({values[played]:.0%}) and not "
        f"{better} ({values[better]:.0%}).\n"
        + indent(f"{worst['debug']}\n{worst['replay']}", "    ")
    )
