"""Lists the cards of recorded deals as they came off the stock, each with the position then.

A position holds what was dealt and played before the card, and of the stock only which cards it
had. Its order must stay out, or luck would not have a mean of zero.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from zsir import DECK, Card, Deal, Move, Rank
from zsir_arena.records.format import DealRecord
from zsir_arena.stats.arrays import Ints

RANKS = tuple(Rank)
# Where a rank's unplayed cards are is a number in base 5: a digit for each seat, then the stock.
IN_HAND = (1, 5, 25, 125)
IN_STOCK = 625

_RANK = {card: RANKS.index(card.rank) for card in DECK}
_card, _move = cache(Card), cache(Move)


class Draws(NamedTuple):
    """Each array has an entry for each card."""

    deal: Ints
    """This is the index of the deal that the card belongs to."""
    move: Ints
    """This many moves of its deal came before the card."""
    rank: Ints
    seat: Ints
    leader: Ints
    """This seat draws first, and then leads."""
    hand_size: Ints
    stock_size: Ints
    card_points: Ints
    """This has a column for each side."""
    whereabouts: Ints
    """This has a column for each rank, which says in base 5 where its unplayed cards are."""


def draws_of(deals: Iterable[DealRecord], players: int) -> Draws:
    """List every card drawn in these deals, which must be legal but need not be finished."""
    cells: list[int] = []
    for number, recorded in enumerate(deals):
        _add_deal(cells, number, recorded, players)
    columns = np.array(cells, np.int64).reshape(-1, 9 + len(RANKS)).T
    deal, move, rank, seat, leader, hand_size, stock_size = columns[:7]
    points, whereabouts = columns[7:9].T, columns[9:].T
    return Draws(deal, move, rank, seat, leader, hand_size, stock_size, points, whereabouts)


def _add_deal(cells: list[int], number: int, recorded: DealRecord, players: int) -> None:
    deck = list(map(_card, recorded["deck"].split()))
    deal, whereabouts = Deal(deck, players, recorded["leader"]), [4 * IN_STOCK] * len(RANKS)

    def add_draws(moves: int, stock_before: int) -> None:
        drawn, leader = stock_before - len(deal.stock), deal.leader
        held = len(deal.hands[0]) - drawn // players
        for place in range(drawn):
            rank, seat = _RANK[deck[place - stock_before]], (leader + place) % players
            sizes = held + place // players, stock_before - place
            cells.extend((number, moves, rank, seat, leader, *sizes, *deal.card_points))
            cells.extend(whereabouts)
            whereabouts[rank] += IN_HAND[seat] - IN_STOCK

    add_draws(0, len(deck))
    for moves, move in enumerate(map(_move, recorded["moves"].split()), 1):
        stock_size = len(deal.stock)
        if not stock_size:
            break
        if isinstance(move, Card):
            whereabouts[_RANK[move]] -= IN_HAND[deal.to_move]
        if deal.play(move):
            add_draws(moves, stock_size)
