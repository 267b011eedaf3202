"""Seats two bots that are compared, each beside the same partner.

A lineup has the first bot, the second, and the partner twice. The second match of a pair moves all
the cards on by one seat. There the first bot changes seats with its partner, so that the two bots
exchange their cards exactly, and the partner has the same two hands again.
"""

from collections.abc import Sequence
from typing import TypeVar

from zsir_arena.records.format import Record

PARTNER = 2
"""This stands for the partner, where 0 and 1 stand for the two bots that are compared."""
LINEUP = (0, 1, PARTNER, PARTNER)
PARTNERS_SUFFIX = "-partner"
"""This ends the label of a partner that is also one of the two bots."""
OPPONENTS_SUFFIX = "-opponent"
"""This does the same for an opponent in a pool."""

_Item = TypeVar("_Item")


def exchanged(by_seat: Sequence[_Item]) -> list[_Item]:
    """Turn the seats of a pair's first match into those of its second, or back."""
    first, second, third, fourth = by_seat
    return [third, second, first, fourth]


def for_pairs(seats: Sequence[_Item]) -> list[_Item]:
    """Arrange a table's seats, which are one lineup, or two if its deals are paired."""
    if len(seats) == len(LINEUP):
        return list(seats)
    return [*seats[: len(LINEUP)], *exchanged(seats[len(LINEUP) :])]


def as_lined_up(record: Record, by_seat: Sequence[_Item]) -> list[_Item]:
    """Turn what goes by a match's seats into the order of the lineup, or back."""
    if record.get("paired") and int(record["id"]) % 2:
        return exchanged(by_seat)
    return list(by_seat)


def bots_by_seat(record: Record) -> list[int]:
    """Give 0, 1 or `PARTNER` for each seat of a match."""
    return as_lined_up(record, LINEUP)


def partner_forfeited(record: Record) -> bool:
    fault = record["fault"]
    return fault is not None and bots_by_seat(record)[fault["seat"]] == PARTNER
