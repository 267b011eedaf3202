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
        # Mixed strategy: the more there is on the table, the likelier the seven.
        if card.rank is not Rank.SEVEN or view.rng.random() < 0.15 + trick.points / 18:
            return card

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    lowest = min(map(cost, cards))
    return view.rng.choice([card for card in cards if cost(card) == lowest])


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    zsir.run(act, stateless=True)
