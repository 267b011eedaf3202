"""My Zsírozás bot."""

import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    # Capture when we have the same rank as the card on top.
    if trick.moves and not view.holding:
        top = trick.moves[-1]
        for card in cards:
            if card.rank == top.rank:
                return card
        for card in cards:
            if card.rank is Rank.SEVEN and top.points:
                return card

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    return min(cards, key=lambda card: (cost(card), card[1]))


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
