"""Compares the two matches of a pair: whether they were played alike, and where they parted."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from zsir_arena.records.format import Record
from zsir_arena.records.partner import PARTNER, bots_by_seat


class Turned(NamedTuple):
    """Describes a pair in which one side won with either hand, by the first move that differs."""

    matches: tuple[str, str]
    """These are the ids of the match in which the first side made that move, and of the other."""
    winner: int
    move: int
    moves: tuple[str, str]
    """This has each side's move there, which is empty for a side that forfeited instead."""
    by_partner: bool = False
    """This is true if that move was the partner's, which sat on both sides."""
    by_opponent: bool = False
    """This is true if that move was made by an opponent from a pool."""


def made_the_same_moves(one: Record, other: Record) -> bool:
    return _moves(one) == _moves(other)


def played_alike(one: Record, other: Record) -> bool:
    return made_the_same_moves(one, other) and one["winner"] != other["winner"]


def is_void(record: Record, bots: Sequence[int], own: int) -> bool:
    """Say whether a match against a pool was forfeited by the opponent or by the partner.

    Its result then says nothing of the bot that is measured, so its pair does not count. `bots` has
    a number for the bot at each seat, and `own` is that of the one that is measured.
    """
    fault = record["fault"]
    return fault is not None and bots[fault["seat"]] != own


def turned(
    one: Record, other: Record, movers: Sequence[int], has_partner: bool = False
) -> Turned | None:
    """Return where a pair's matches parted, or None unless the same side won both.

    `movers` are the seats that made the moves of `one`.
    """
    if one["winner"] != other["winner"]:
        return None
    at, moves = _first_difference(one, other)
    side = movers[at] % 2 if at < len(movers) else 1 - one["winner"]  # or it forfeited there
    ids = one["id"], other["id"]
    if side == 1:
        ids, moves = ids[::-1], moves[::-1]
    by_partner = has_partner and bots_by_seat(one)[_seat_at(at, one, movers)] == PARTNER
    return Turned(ids, one["winner"], at + 1, moves, by_partner)


def turned_against(
    one: Record, other: Record, movers: Sequence[int], has_partner: bool
) -> Turned | None:
    """Return where two bots' matches against one opponent parted, or None if they ended alike."""
    if one["winner"] == other["winner"]:
        return None
    at, moves = _first_difference(one, other)
    seat = _seat_at(at, one, movers)
    by_partner = has_partner and seat >= PARTNER
    by_opponent = seat % 2 == 1 and not by_partner
    return Turned((one["id"], other["id"]), one["winner"], at + 1, moves, by_partner, by_opponent)


def _first_difference(one: Record, other: Record) -> tuple[int, tuple[str, str]]:
    for number, both in enumerate(zip_longest(_moves(one), _moves(other), fillvalue="")):
        if both[0] != both[1]:
            return number, both
    return len(_moves(one)), ("", "")


def _seat_at(at: int, record: Record, movers: Sequence[int]) -> int:
    """Give the seat that made this move, or that forfeited in its place."""
    fault = record["fault"]
    return fault["seat"] if fault and at == len(movers) else movers[at]


def _moves(record: Record) -> list[str]:
    return [move for deal in record["deals"] for move in deal["moves"].split()]
