"""Deals with every step written out, for testing anyone's rules. See docs/protocol.md."""

from collections.abc import Iterator
from typing import Any

from zsir import DECK, Deal, Move
from zsir.dealing import Seed
from zsir_arena.referee.match import deal_record

_SEED = Seed("vectors")
# Each deal's name, its players, and its number among the seed's, which was searched for.
_DEALS = [
    ("four circuits", 2, 708),
    ("the stock runs short", 2, 3),
    ("a forced pass", 2, 0),
    ("a pass by choice", 2, 7),
    ("a seven is led and captured", 2, 15),
    ("40 each, to side 0", 2, 1),
    ("40 each, to side 1", 2, 8),
    ("1 game point for 70", 2, 6),
    ("2 game points", 2, 28),
    ("3 game points", 2, 2),
    ("four circuits", 4, 27102),
    ("the stock runs short", 4, 2),
    ("a forced pass", 4, 0),
    ("a pass by choice", 4, 3),
    ("a seven is led and captured", 4, 41),
    ("40 each, to side 0", 4, 27),
    ("40 each, to side 1", 4, 13),
    ("1 game point for 70", 4, 7),
    ("2 game points", 4, 12),
    ("3 game points", 4, 4),
]


def vectors() -> Iterator[dict[str, Any]]:
    return ({"name": name} | vector(players, number) for name, players, number in _DEALS)


def vector(players: int, number: int) -> dict[str, Any]:
    deck = _SEED.deck(number, 0)
    deal, steps = Deal(deck, players, number % players), list[dict[str, Any]]()
    hands = [[*hand] for hand in deal.hands]
    while not deal.over:
        steps.append(_step(deal, _choose(deal, _SEED.for_seat(number, len(steps)))))
    ending = {"winner": deal.winner, "hands": hands, "steps": steps}
    return {"players": players, **deal_record(deal, deck), **ending}


def _choose(deal: Deal, luck: int) -> Move:
    """It mostly captures if it can, which makes for long tricks."""
    captures = list(filter(deal.trick.is_captured_by, deal.legal))
    moves = captures if captures and luck % 4 else deal.legal
    return moves[luck // 4 % len(moves)]


def _step(deal: Deal, move: Move) -> dict[str, Any]:
    seat, stock = deal.to_move, deal.stock[:]
    hidden = {*stock, *(card for at, hand in enumerate(deal.hands) if at != seat for card in hand)}
    before = {"seat": seat, "legal": deal.legal, "unseen": [c for c in DECK if c in hidden]}
    taken = deal.play(move)
    return before | {
        "move": move,
        "holder": (taken or deal.trick).holder,
        "trick_points": (taken or deal.trick).points,
        "taken": taken is not None,
        "draws": [[card for card in hand if card in stock] for hand in deal.hands],
        "hands": [[*hand] for hand in deal.hands],
        "stock_size": len(deal.stock),
        "card_points": deal.card_points[:],
    }
