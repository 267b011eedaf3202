"""Puts a comparison against a pool into words, for `zsir match` and `zsir tune`."""

from collections.abc import Sequence

from zsir_arena.cli.terminal import columns
from zsir_arena.common.text import count, listed
from zsir_arena.match.pool_summary import Opponent, ShareDifference, TradeOff


def in_points(share: float) -> str:
    """Give a difference between shares of wins in percentage points."""
    return f"{100 * share:+z.1f}"


def pool_table(names: Sequence[str], against: Sequence[Opponent], label: str) -> str:
    """`names` are those of the two bots, and `label` says how sure the intervals are."""
    is_adjusted = "adjusted" in against[0]
    rows = [["against", *names, "difference", *(["without luck"] if is_adjusted else []), label]]
    for opponent in against:
        assert opponent["win_shares"]
        surest: ShareDifference = opponent.get("adjusted", opponent)
        row = [opponent["name"], *(f"{share:.1%}" for share in opponent["win_shares"])]
        row.append(in_points(opponent["difference"]))
        if is_adjusted:
            row.append(in_points(surest["difference"]))
        rows.append([*row, " to ".join(map(in_points, surest["difference_interval"]))])
    return columns(rows, "<>")


def forfeits_in_words(against: Sequence[Opponent]) -> str:
    """Give nothing if no pair was void."""
    lines = [
        f"The opponent {opponent['name']} forfeited {count(opponent['forfeits'], 'match')}."
        for opponent in against
        if opponent["forfeits"]
    ]
    if void := sum(opponent["void_pairs"] for opponent in against):
        lines.append(
            f"Forfeits made {count(void, 'pair')} void for both bots. Each opponent still weighs "
            f"the same, with {count(against[0]['pairs'], 'pair')}."
        )
    return "\n".join(lines)


def trade_off_in_words(name: str, trade_off: TradeOff) -> str:
    return (
        f"It depends on the opponent: {name} gains against {listed(trade_off['gains'])}, but loses "
        f"against {listed(trade_off['losses'])}."
    )
