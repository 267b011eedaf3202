"""A Zsírozás bot to start from. Try it: zsir match . random"""

import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    # always take it!!
    captures = [card for card in cards if trick.is_captured_by(card)]
    if captures and not view.holding:
        return min(captures, key=cost)

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    # be unpredictable
    view.rng.shuffle(cards)
    return min(cards, key=cost)


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
