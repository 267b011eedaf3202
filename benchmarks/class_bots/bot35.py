"""A Zsírozás bot to start from. Try it: zsir match . random"""

import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    # Do not start a fight that we cannot finish.
    captures = [card for card in cards if trick.is_captured_by(card)]
    if captures and not view.holding:
        card = min(captures, key=cost)
        enemies = sum(trick.is_captured_by(other) for other in view.unseen)
        if len(captures) >= 2 or enemies <= 3 or cost(card) == 0:
            return card

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    rest = [card for card in cards if card not in captures]
    return min(rest or cards, key=cost)


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
