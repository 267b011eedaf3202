"""A Zsírozás bot to start from. Try it: zsir match . random"""

import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    def value(move):
        if move == PASS:
            return -0.6 * trick.points
        if not trick.moves:
            mates = sum(c.rank == move.rank for c in cards)
            return 6 * mates - 0.55 * cost(move)
        if trick.is_captured_by(move):
            return trick.points + move.points + 1 - 0.45 * cost(move)
        return -trick.points - cost(move)

    best = max(view.legal, key=value)
    return best.with_note(f"value {value(best):.1f}")


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
