"""Puts the summary of `zsir match` into words."""

from collections.abc import Sequence
from textwrap import indent

from zsir.score import ELO_LIMIT, stronger
from zsir_arena.cli.pool_summary import forfeits_in_words, in_points, pool_table, trade_off_in_words
from zsir_arena.cli.resource_table import resource_table
from zsir_arena.cli.terminal import changed_data_in_words, columns
from zsir_arena.common.text import count, duration, listed
from zsir_arena.match.pool_summary import Opponent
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
_USE_A_TEST = "To play on until a result pleases finds gains that are not there: use --sprt."


def as_text(run: MatchSummary, more_rows: Sequence[Sequence[str]] = ()) -> str:
    """`more_rows` are labels and their values, to go with the records and the logs."""
    heading = (
        f"{count(run.matches, 'match')} of {run.players} players to "
        f"{count(run.target, 'game point')}: {count(run.moves, 'move')} in {duration(run.seconds)}"
    )
    rows = [*more_rows, ["Records", run.records], ["Logs", run.logs]]
    if run.seed is not None:
        rows.append(["Seed", run.seed])
    if run.against:
        heading += f"\n{run.names[0]} and {run.names[1]} each played {_pool(run.against)}."
    if run.partner and run.against:
        heading += f"\nEvery side had {run.partner} as its partner."
    elif run.partner:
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
            f"The partner {run.partner} forfeited {count(sum(run.partner_forfeits), 'match')}."
            + ("" if run.against else " Each was lost by the side that it sat on.")
        )
    if run.against:
        if forfeits := forfeits_in_words(run.against):
            paragraphs.append(forfeits)
        if not run.against[0]["pairs"]:
            return "\n\n".join([*paragraphs, "There is no result: not every opponent has a pair."])
        paragraphs.append(pool_table(run.names, run.against, _interval_label(run)))
        verdict = _pool_verdict(run, run.against)
    else:
        verdict = _sprt_verdict(run, run.sprt) if run.sprt else _verdict(run)
    if run.partner:
        verdict += f"\n{ELO_OF_SIDES}"
    return "\n\n".join([*paragraphs, verdict])


def _beside(run: MatchSummary) -> str:
    return f" beside {run.partner}" if run.partner else ""


def _pairs(run: MatchSummary, pairs: PairsSummary) -> str:
    played = count(pairs["pairs"], "pair")
    first, second = pairs["won_both"]
    if run.against:
        how = "Both bots played each deal"
        won = f"Only {run.names[0]} won in {first:,}, and only {run.names[1]} in {second:,}."
    else:
        how = "Each deal was played from both sides"
        won = f"{run.names[0]} won both matches of {first:,}, and {run.names[1]} of {second:,}."
    if pairs["same_moves"] == pairs["pairs"]:
        return f"{how}, and they made the same moves in all {played}."
    lines = [
        f"{how}. Of {played}, {pairs['same_moves']:,} had the same moves.\n{won}",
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
        pair.get("by_opponent", False),
    )
    return describe(turned, run.names, run.records)


def _results(run: MatchSummary) -> str:
    def share(wins: int, matches: int) -> str:
        return f"{wins / matches:.1%}" if matches else "-"

    following = [wins - led for wins, led in zip(run.wins, run.wins_leading_first, strict=True)]
    followed = run.led_first[::-1]
    if run.against:  # the first bot has a match more if the run was stopped within a pair
        played = (run.matches + 1) // 2, run.matches // 2
        followed = [matches - led for matches, led in zip(played, run.led_first, strict=True)]
    rows = [
        ["", *run.names],
        ["wins", *(f"{wins:,}" for wins in run.wins)],
        ["  when leading first", *map(share, run.wins_leading_first, run.led_first)],
        ["  when not", *map(share, following, followed)],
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


def _interval_label(run: MatchSummary) -> str:
    """Stopping on the result makes an interval cover the truth only about 90% of the time."""
    return "approximate interval" if run.sprt or run.extended else "95% interval"


def _verdict(run: MatchSummary) -> str:
    surest, names = run.adjusted or _raw(run), run.names
    ahead = 1 if surest["win_share"] < 0.5 else 0
    figures = _figures(run, ahead, _interval_label(run))
    side = _stronger_side(surest)
    why = _beside(run)
    if side != _stronger_side(_raw(run)):
        why += " once luck is taken out"
    if run.extended:
        figures += f"\n{_USE_A_TEST}"
    if side is None:
        return f"It is too early to say which is stronger{why}.\n{names[ahead]} {figures}"
    return f"{names[ahead]} is stronger than {names[1 - ahead]}{why}.\nIt {figures}"


def _sprt_verdict(run: MatchSummary, test: SprtSummary) -> str:
    first, second = run.names
    if run.partner:
        second += f", each{_beside(run)}"
    sentence = _test_in_words(test, first, f"against {second}")
    return f"{sentence}\n{first} {_figures(run, 0, _interval_label(run))}"


def _test_in_words(test: SprtSummary, first: str, compared: str) -> str:
    low, high = test["bounds"]
    elo0, elo1 = test["elo"]
    ratio = f"(LLR {test['llr']:+.2f}, bounds {low:.2f} and {high:.2f})"
    if test["verdict"] == "H1":
        sentence = f"H1 is accepted: {first} is more than {elo0:+g} Elo {compared}"
    elif test["verdict"] == "H0":
        sentence = f"H0 is accepted: {first} is less than {elo1:+g} Elo {compared}"
    elif test["over"]:
        sentence = "No verdict can come, as they are equal and so midway between the bounds"
    else:
        sentence = "The test has not decided"
    return f"{sentence} {ratio}."


def _pool(against: Sequence[Opponent]) -> str:
    return listed([opponent["name"] for opponent in against])


def _pool_verdict(run: MatchSummary, against: Sequence[Opponent]) -> str:
    first, second = run.names
    pool = "the pool" if len(against) > 1 else _pool(against)
    side = _stronger_side(run.adjusted or _raw(run))
    if run.sprt:
        verdict = _test_in_words(run.sprt, first, f"ahead of {second} against {pool}")
    elif side is None:
        verdict = f"It is too early to say which does better against {pool}."
    else:
        verdict = f"{run.names[side]} does better than {run.names[1 - side]} against {pool}."
    lines = [verdict, *_pool_figures(run)]
    if run.extended:
        lines.append(_USE_A_TEST)
    if run.trade_off:
        lines.append(trade_off_in_words(first, run.trade_off))
    return "\n".join(lines)


def _pool_figures(run: MatchSummary) -> list[str]:
    def points(difference: float, interval: Sequence[float]) -> str:
        low, high = map(in_points, interval)
        return f"{in_points(difference)} points ({_interval_label(run)} {low} to {high})"

    assert run.win_shares
    assert run.difference is not None
    assert run.difference_interval
    (first, second), (low, high) = run.win_shares, map(elo_in_words, run.elo_interval)
    lines = [
        f"{run.names[0]} won {first:.1%} and {run.names[1]} {second:.1%}: "
        f"{points(run.difference, run.difference_interval)}, "
        f"or {elo_in_words(run.elo)} Elo ({low} to {high})."
    ]
    if adjusted := run.adjusted:
        without_luck = points(adjusted["difference"], adjusted["difference_interval"])
        lines.append(f"Without the luck of the cards: {without_luck}.")
    return lines


def _figures(run: MatchSummary, side: int, label: str) -> str:
    def for_side(first_sides_share: float) -> float:
        return 1 - first_sides_share if side else first_sides_share

    def share_of_side(share: WinShare) -> str:
        low, high = sorted(map(for_side, share["win_interval"]))
        return f"{for_side(share['win_share']):.1%} ({label} {low:.1%} to {high:.1%})"

    sign = -1 if side else 1
    elo_low, elo_high = map(elo_in_words, sorted(sign * end for end in run.elo_interval))
    text = (
        f"won {share_of_side(_raw(run))}, "
        f"or {elo_in_words(sign * run.elo)} Elo ({elo_low} to {elo_high})."
    )
    if run.adjusted:
        text += f"\nWithout the luck of the cards: {share_of_side(run.adjusted)}."
    return text


def elo_in_words(elo: float) -> str:
    return "no limit" if abs(elo) >= ELO_LIMIT else f"{round(elo):+}"
