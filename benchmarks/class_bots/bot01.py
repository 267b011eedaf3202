"""A Zsírozás bot to start from. Try it: zsir match . random"""

import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    captures = [card for card in cards if trick.is_captured_by(card)]
    if captures and not view.holding:
        card = min(captures, key=cost)
        # 50 wins the deal, so check if this trick decides it for either of us
        decides = max(view.card_points) + trick.points >= 40
        if card.rank is not Rank.SEVEN or trick.points >= 20 or (decides and trick.points):
            return card

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    if not trick.moves and view.card_points[view.side] >= 30:
        tens = [card for card in cards if card.points]
        if len(tens) > 1:
            return tens[-1]
    return min(cards, key=cost)


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
