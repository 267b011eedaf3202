"""Puts the summary of `zsir match` into words."""

from collections.abc import Sequence
from textwrap import indent
from typing import Any

from zsir.score import ELO_LIMIT, stronger
from zsir_arena.cli.terminal import changed_data_in_words, columns
from zsir_arena.common.text import count, duration
from zsir_arena.match.summary import AWARDS, PERCENTILES, MatchSummary
from zsir_arena.match.turned_pairs import describe
from zsir_arena.stats.pairs import Turned


def as_text(run: MatchSummary) -> str:
    heading = (
        f"{count(run.matches, 'match')} of {run.players} players to "
        f"{count(run.target, 'game point')}: {count(run.moves, 'move')} in {duration(run.seconds)}"
    )
    kept = columns([["Records", run.records], ["Logs", run.logs], ["Seed", run.seed]], "<")
    verdict = _sprt_verdict(run, run.sprt) if run.sprt else _verdict(run)
    pairs = [_pairs(run, run.pairs)] if run.pairs and run.pairs["pairs"] else []
    changed = [changed_data_in_words(run.changed_data)] if run.changed_data else []
    return "\n\n".join([heading, _results(run), _times(run), *pairs, kept, *changed, verdict])


def _pairs(run: MatchSummary, pairs: dict[str, Any]) -> str:
    played, (first, second) = count(pairs["pairs"], "pair"), pairs["won_both"]
    if pairs["same_moves"] == pairs["pairs"]:
        return (
            f"Each deal was played from both sides, and they made the same moves in all {played}."
        )
    lines = [
        f"Each deal was played from both sides. Of {played}, {pairs['same_moves']:,} had the same "
        f"moves.\n{run.names[0]} won both matches of {first:,}, and {run.names[1]} of {second:,}.",
        *(indent(describe(Turned(**t), run.names, run.records), "  ") for t in pairs["turned"]),
    ]
    if len(pairs["turned"]) < first + second and pairs["all_turned"]:
        lines.append(f"  The rest are in {pairs['all_turned']}")
    return "\n".join(lines)


def _results(run: MatchSummary) -> str:
    def share(wins: int, matches: int) -> str:
        return f"{wins / matches:.1%}" if matches else "-"

    following = [wins - led for wins, led in zip(run.wins, run.wins_leading_first, strict=True)]
    return columns(
        [
            ["", *run.names],
            ["wins", *(f"{wins:,}" for wins in run.wins)],
            ["  when leading first", *map(share, run.wins_leading_first, run.led_first)],
            ["  when not", *map(share, following, run.led_first[::-1])],
            *(
                [f"{award}-point deals", *(f"{deals[at]:,}" for deals in run.deals_won)]
                for at, award in enumerate(AWARDS)
            ),
            ["forfeits", *(f"{forfeits:,}" for forfeits in run.forfeits)],
        ],
        "<>",
    )


def _times(run: MatchSummary) -> str:
    rows = [["think time", *(f"{percent}%" for percent in PERCENTILES), "longest", "reserve"]]
    for name, seconds in run.think_seconds.items():
        matches, most = run.reserve[name].values()
        reserve = (
            f"up to {duration(most)}, in {count(int(matches), 'match')}" if matches else "unused"
        )
        rows.append([name, *map(duration, seconds.values()), reserve])
    shares = (
        "\nEach is a share of a batch's time, which hides a slow turn. For true ones: --no-batch"
    )
    return columns(rows, "<>>>><") + shares * run.batched


def _verdict(run: MatchSummary) -> str:
    surest, names = run.adjusted or run.as_dict(), run.names
    ahead = int(surest["win_share"] < 0.5)
    figures = _figures(run, ahead, "approximate interval" if run.extended else "95% interval")
    side = stronger(surest["win_interval"])
    why = (
        ""
        if side == stronger((run.win_interval[0], run.win_interval[1]))
        else " once luck is taken out"
    )
    if run.extended:
        figures += "\nTo play on until a result pleases finds gains that are not there: use --sprt."
    if side is None:
        return f"It is too early to say which is stronger{why}.\n{names[ahead]} {figures}"
    return f"{names[ahead]} is stronger than {names[1 - ahead]}{why}.\nIt {figures}"


def _sprt_verdict(run: MatchSummary, test: dict[str, Any]) -> str:
    (first, second), (low, high), (elo0, elo1) = run.names, test["bounds"], test["elo"]
    ratio = f"(LLR {test['llr']:+.2f}, bounds {low:.2f} and {high:.2f})"
    sentence = {
        "H1": f"H1 is accepted: {first} is more than {elo0:+g} Elo against {second}",
        "H0": f"H0 is accepted: {first} is less than {elo1:+g} Elo against {second}",
        None: "No verdict can come, as they are equal and so midway between the bounds"
        if test["over"]
        else "The test has not decided",
    }[test["verdict"]]
    # Stopping on the result itself makes the interval cover the truth only about 90% of the time.
    return f"{sentence} {ratio}.\n{first} {_figures(run, 0, 'approximate interval')}"


def _figures(run: MatchSummary, side: int, label: str) -> str:
    def share_of_side(win_share: float, win_interval: Sequence[float]) -> str:
        low, high = sorted(abs(side - end) for end in win_interval)
        return f"{abs(side - win_share):.1%} ({label} {low:.1%} to {high:.1%})"

    sign = -1 if side else 1
    elo_low, elo_high = sorted(sign * end for end in run.elo_interval)
    text = (
        f"won {share_of_side(run.win_share, run.win_interval)}, "
        f"or {_elo(sign * run.elo)} Elo ({_elo(elo_low)} to {_elo(elo_high)})."
    )
    if run.adjusted:
        text += f"\nWithout the luck of the cards: {share_of_side(**run.adjusted)}."
    return text


def _elo(elo: float) -> str:
    return "no limit" if abs(elo) >= ELO_LIMIT else f"{round(elo):+}"
