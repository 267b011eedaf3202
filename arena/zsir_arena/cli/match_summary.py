"""Puts the summary of `zsir match` into words."""

from collections.abc import Sequence
from textwrap import indent

from zsir.score import ELO_LIMIT, stronger
from zsir_arena.cli.resource_table import resource_table
from zsir_arena.cli.terminal import changed_data_in_words, columns
from zsir_arena.common.text import count, duration
from zsir_arena.match.summary import (
    AWARDS,
    PERCENTILES,
    MatchSummary,
    PairsSummary,
    SprtSummary,
    TurnedPair,
    WinShare,
)
from zsir_arena.match.turned_pairs import describe
from zsir_arena.stats.pairs import Turned

ELO_OF_SIDES = "Elo here is between the sides. In mixed ratings, the bots are twice as far apart."


def as_text(run: MatchSummary, more_rows: Sequence[Sequence[str]] = ()) -> str:
    """`more_rows` are labels and their values, to go with the records and the logs."""
    heading = (
        f"{count(run.matches, 'match')} of {run.players} players to "
        f"{count(run.target, 'game point')}: {count(run.moves, 'move')} in {duration(run.seconds)}"
    )
    rows = [*more_rows, ["Records", run.records], ["Logs", run.logs]]
    if run.seed is not None:
        rows.append(["Seed", run.seed])
    if run.partner:
        heading += f"\n{run.names[0]} and {run.names[1]} each had {run.partner} as their partner."
    paragraphs = [heading, _results(run), _times(run)]
    if run.peak_memory and run.start_seconds and run.limits:
        paragraphs.append(resource_table(run.peak_memory, run.start_seconds, run.limits))
    if run.pairs and run.pairs["pairs"]:
        paragraphs.append(_pairs(run, run.pairs))
    paragraphs.append(columns(rows, "<"))
    if run.changed_data:
        paragraphs.append(changed_data_in_words(run.changed_data))
    if run.partner_forfeits and any(run.partner_forfeits):
        paragraphs.append(
            f"The partner {run.partner} forfeited {count(sum(run.partner_forfeits), 'match')}. "
            "Each was lost by the side that it sat on."
        )
    verdict = _sprt_verdict(run, run.sprt) if run.sprt else _verdict(run)
    if run.partner:
        verdict += f"\n{ELO_OF_SIDES}"
    return "\n\n".join([*paragraphs, verdict])


def _beside(run: MatchSummary) -> str:
    return f" beside {run.partner}" if run.partner else ""


def _pairs(run: MatchSummary, pairs: PairsSummary) -> str:
    played = count(pairs["pairs"], "pair")
    first, second = pairs["won_both"]
    if pairs["same_moves"] == pairs["pairs"]:
        return (
            f"Each deal was played from both sides, and they made the same moves in all {played}."
        )
    lines = [
        f"Each deal was played from both sides. Of {played}, {pairs['same_moves']:,} had the same "
        f"moves.\n{run.names[0]} won both matches of {first:,}, and {run.names[1]} of {second:,}.",
        *(indent(_turned(run, pair), "  ") for pair in pairs["turned"]),
    ]
    if len(pairs["turned"]) < first + second and pairs["all_turned"]:
        lines.append(f"  The rest are in {pairs['all_turned']}")
    return "\n".join(lines)


def _turned(run: MatchSummary, pair: TurnedPair) -> str:
    matches, moves = pair["matches"], pair["moves"]
    turned = Turned(
        (matches[0], matches[1]),
        pair["winner"],
        pair["move"],
        (moves[0], moves[1]),
        pair.get("by_partner", False),
    )
    return describe(turned, run.names, run.records)


def _results(run: MatchSummary) -> str:
    def share(wins: int, matches: int) -> str:
        return f"{wins / matches:.1%}" if matches else "-"

    following = [wins - led for wins, led in zip(run.wins, run.wins_leading_first, strict=True)]
    rows = [
        ["", *run.names],
        ["wins", *(f"{wins:,}" for wins in run.wins)],
        ["  when leading first", *map(share, run.wins_leading_first, run.led_first)],
        ["  when not", *map(share, following, run.led_first[::-1])],
        *(
            [f"{award}-point deals", *(f"{deals[at]:,}" for deals in run.deals_won)]
            for at, award in enumerate(AWARDS)
        ),
        ["forfeits", *(f"{forfeits:,}" for forfeits in run.forfeits)],
    ]
    if run.partner_forfeits:
        rows.append(["partner's forfeits", *(f"{forfeits:,}" for forfeits in run.partner_forfeits)])
    return columns(rows, "<>")


def _times(run: MatchSummary) -> str:
    rows = [["think time", *(f"{percent}%" for percent in PERCENTILES), "longest", "reserve"]]
    for name, seconds in run.think_seconds.items():
        used, reserve = run.reserve[name], "unused"
        if used["matches"]:
            reserve = (
                f"up to {duration(used['most_seconds'])}, in {count(used['matches'], 'match')}"
            )
        rows.append([name, *map(duration, seconds.values()), reserve])
    table = columns(rows, "<>>>><")
    if run.batched:
        table += (
            "\nEach is a share of a batch's time, which hides a slow turn. "
            "For true ones: --no-batch"
        )
    return table


def _raw(run: MatchSummary) -> WinShare:
    return WinShare(win_share=run.win_share, win_interval=run.win_interval)


def _stronger_side(share: WinShare) -> int | None:
    low, high = share["win_interval"]
    return stronger((low, high))


def _verdict(run: MatchSummary) -> str:
    surest, names = run.adjusted or _raw(run), run.names
    ahead = 1 if surest["win_share"] < 0.5 else 0
    figures = _figures(run, ahead, "approximate interval" if run.extended else "95% interval")
    side = _stronger_side(surest)
    why = _beside(run)
    if side != _stronger_side(_raw(run)):
        why += " once luck is taken out"
    if run.extended:
        figures += "\nTo play on until a result pleases finds gains that are not there: use --sprt."
    if side is None:
        return f"It is too early to say which is stronger{why}.\n{names[ahead]} {figures}"
    return f"{names[ahead]} is stronger than {names[1 - ahead]}{why}.\nIt {figures}"


def _sprt_verdict(run: MatchSummary, test: SprtSummary) -> str:
    first, second = run.names
    if run.partner:
        second += f", each{_beside(run)}"
    low, high = test["bounds"]
    elo0, elo1 = test["elo"]
    ratio = f"(LLR {test['llr']:+.2f}, bounds {low:.2f} and {high:.2f})"
    if test["verdict"] == "H1":
        sentence = f"H1 is accepted: {first} is more than {elo0:+g} Elo against {second}"
    elif test["verdict"] == "H0":
        sentence = f"H0 is accepted: {first} is less than {elo1:+g} Elo against {second}"
    elif test["over"]:
        sentence = "No verdict can come, as they are equal and so midway between the bounds"
    else:
        sentence = "The test has not decided"
    # Stopping on the result itself makes the interval cover the truth only about 90% of the time.
    return f"{sentence} {ratio}.\n{first} {_figures(run, 0, 'approximate interval')}"


def _figures(run: MatchSummary, side: int, label: str) -> str:
    def for_side(first_sides_share: float) -> float:
        return 1 - first_sides_share if side else first_sides_share

    def share_of_side(share: WinShare) -> str:
        low, high = sorted(map(for_side, share["win_interval"]))
        return f"{for_side(share['win_share']):.1%} ({label} {low:.1%} to {high:.1%})"

    sign = -1 if side else 1
    elo_low, elo_high = sorted(sign * end for end in run.elo_interval)
    text = (
        f"won {share_of_side(_raw(run))}, "
        f"or {_elo(sign * run.elo)} Elo ({_elo(elo_low)} to {_elo(elo_high)})."
    )
    if run.adjusted:
        text += f"\nWithout the luck of the cards: {share_of_side(run.adjusted)}."
    return text


def _elo(elo: float) -> str:
    return "no limit" if abs(elo) >= ELO_LIMIT else f"{round(elo):+}"
