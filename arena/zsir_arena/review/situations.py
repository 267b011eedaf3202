"""Says in the game's words what a move did. Each move is in exactly one situation.

Each of the words is explained on the rules page, and in docs/rules.md.
"""

from zsir import PASS, Move, Rank, View


def situation_of(view: View, move: Move) -> str:
    trick = view.trick
    stake = "with 10 or more points at stake" if trick.points else "with no points at stake"
    if not trick.moves:
        return f"leading {_led(view, move)}"
    if move == PASS:
        return f"passing {stake}"
    capturing = "a seven" if move.rank is Rank.SEVEN else "the rank that was led"
    if view.seat == trick.leader:
        return f"going on by {capturing}, {stake}"
    if view.holding:
        if trick.is_captured_by(move):
            return "capturing a trick that the partner holds"
        if move.points:
            return "greasing a trick that the partner holds"
        if any(card.points for card in view.hand):
            return "not greasing a trick that the partner holds"
    elif trick.is_captured_by(move):
        return f"capturing by {capturing}, {stake}"
    elif move.points:
        return "greasing a trick that the opponents hold"
    elif any(map(trick.is_captured_by, view.hand)):
        return f"declining to capture {stake}"
    return f"discarding {_pairing(view, move)}"


def _led(view: View, card: Move) -> str:
    if card.rank is Rank.SEVEN:
        return "a seven"
    if not card.points:
        return _pairing(view, card)
    backed = any(other.rank in (card.rank, Rank.SEVEN) for other in view.hand if other != card)
    return f"an ace or a ten with {'a' if backed else 'no'} card to go on with"


def _pairing(view: View, card: Move) -> str:
    alone = sum(other.rank is card.rank for other in view.hand) == 1
    return f"{'an unpaired' if alone else 'a paired'} 8, 9, under, over or king"
