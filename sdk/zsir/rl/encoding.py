"""Views as arrays, and moves as numbers. Suits never matter, so they are left out.

Seats are counted from the viewer's, and sides from the viewer's side.
"""

from itertools import accumulate
from operator import index
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from zsir.cards import Call, Move, Rank
from zsir.dealer import Dealer
from zsir.rules import ALL_CARD_POINTS, TARGETS
from zsir.view import View

_RANKS: dict[Rank | None, int] = {rank: place for place, rank in enumerate((*Rank, None))}
_CALLS = (None, *Call)
FULLEST_STOCK = 24

MOVES = len(_RANKS)
"""The eight ranks, and pass."""

_SIZES = {
    "hand": 8 * 4,
    "unseen": 8 * 4,
    "led": 8,
    "in_trick": 4 * 8,
    "played_before": 4 * 8,
    "leader": 4,
    "holder": 4,
    "calls": 4 * 4,
    "trick_points": 1,
    "card_points": 2,
    "has_a_trick": 2,
    "stock_size": 1,
    "game_points_needed": 2,
}
_AT = dict(zip(_SIZES, accumulate(_SIZES.values(), initial=0), strict=False))
PARTS = {name: slice(_AT[name], _AT[name] + size) for name, size in _SIZES.items()}
"""Where each part of an observation is."""
SIZE = sum(_SIZES.values())


def observation(view: View) -> NDArray[np.float32]:
    """`SIZE` numbers from 0 to 1."""
    cells = np.zeros(SIZE, np.float32)
    seat, side, players, trick = view.seat, view.side, view.players, view.trick
    held, unseen = [0] * MOVES, [4] * MOVES
    for card in view.hand:
        rank = _RANKS[card.rank]
        cells[_AT["hand"] + 4 * rank + held[rank]] = 1
        held[rank] += 1

    for each in (*view.tricks, trick):
        start = _AT["in_trick" if each is trick else "played_before"]
        for place, move in enumerate(each.moves, each.leader - seat):
            if move.rank:
                rank = _RANKS[move.rank]
                cells[start + 8 * (place % players) + rank] += 0.25
                unseen[rank] -= 1
        if each is not trick:
            cells[_AT["has_a_trick"] + (each.holder - side) % 2] = 1
    for rank in range(len(Rank)):
        start = _AT["unseen"] + 4 * rank
        cells[start : start + unseen[rank] - held[rank]] = 1

    if trick.lead:
        cells[_AT["led"] + _RANKS[trick.lead.rank]] = 1
    for place, move in list(enumerate(trick.moves, trick.leader - seat))[-players:]:
        if move.call:
            cells[_AT["calls"] + 4 * (place % players) + _CALLS.index(move.call) - 1] = 1
    cells[_AT["leader"] + (trick.leader - seat) % players] = 1
    cells[_AT["holder"] + (trick.holder - seat) % players] = 1
    cells[_AT["trick_points"]] = trick.points / ALL_CARD_POINTS
    cells[_AT["stock_size"]] = view.stock_size / FULLEST_STOCK
    card_points, game_points = view.card_points, view.game_points
    for place, whose in enumerate((side, 1 - side)):
        cells[_AT["card_points"] + place] = card_points[whose] / ALL_CARD_POINTS
        needed = max(0, view.target - game_points[whose])
        cells[_AT["game_points_needed"] + place] = needed / max(TARGETS)
    return cells


def state(dealer: Dealer) -> NDArray[np.float32]:
    """Every seat's observation, end to end: all the hands, but not the order of the stock."""
    return np.concatenate([observation(dealer.view(seat)) for seat in range(dealer.match.players)])


def action_count(players: int) -> int:
    """With four players, the moves come again for each call."""
    return MOVES if players == 2 else MOVES * len(_CALLS)


def final_mask(players: int) -> NDArray[np.int8]:
    """The mask of a match that is over, which allows only a pass.

    Learners take a maximum or a softmax over the last mask too, and an empty one gives them NaN.
    """
    mask = np.zeros(action_count(players), np.int8)
    mask[_RANKS[None]] = 1
    return mask


def action_mask(view: View) -> NDArray[np.int8]:
    """1 for each legal action."""
    mask = np.zeros(action_count(view.players), np.int8)
    for move in view.legal:
        mask[_RANKS[move.rank] :: MOVES] = 1
    return mask


def action_of(move: Move) -> int:
    return MOVES * _CALLS.index(move.call) + _RANKS[move.rank]


def move_of(view: View, action: SupportsIndex) -> Move:
    """Raises `ValueError` unless the action is legal."""
    call, rank = divmod(index(action), MOVES)
    if 0 <= call < action_count(view.players) // MOVES:
        for move in view.legal:
            if _RANKS[move.rank] == rank:
                return move.with_call(_CALLS[call]) if call else move
    legal = np.flatnonzero(action_mask(view)).tolist()
    raise ValueError(f"action {action} is not legal now, only {legal}: see the action mask")
