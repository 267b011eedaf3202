"""Gives a comparison against a pool the form that it has in JSON, for a match and for a tuning."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from zsir_arena.stats.pool import Difference, PoolComparison


class ShareDifference(TypedDict):
    """This is the first bot's share of wins less the second's."""

    difference: float
    difference_interval: list[float]


class Opponent(ShareDifference):
    name: str
    win_shares: list[float] | None
    """There are none until a whole round counts."""
    pairs: int
    """This many count, which is the same for every opponent."""
    void_pairs: int
    forfeits: int
    adjusted: NotRequired[ShareDifference]


class TradeOff(TypedDict):
    """The first bot does better than the second against some, and worse against others."""

    gains: list[str]
    losses: list[str]


def share_difference(difference: Difference) -> ShareDifference:
    return ShareDifference(difference=difference.value, difference_interval=[*difference.interval])


def opponents_of(
    comparison: PoolComparison,
    names: Sequence[str],
    void_pairs: Sequence[int],
    forfeits: Sequence[int],
) -> list[Opponent]:
    return [
        {
            "name": names[at],
            "win_shares": totals.win_shares if totals.pairs else None,
            "difference": totals.raw.value,
            "difference_interval": list(totals.raw.interval),
            "pairs": totals.pairs,
            "void_pairs": void_pairs[at],
            "forfeits": forfeits[at],
        }
        for at, totals in enumerate(comparison.against)
    ]


def trade_off_of(comparison: PoolComparison, names: Sequence[str]) -> TradeOff | None:
    found = comparison.trade_off
    if not found:
        return None
    gains, losses = ([names[opponent] for opponent in some] for some in found)
    return TradeOff(gains=gains, losses=losses)
