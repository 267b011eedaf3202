"""A Zsírozás bot to start from. Try it: zsir match . random"""

import zsir
from zsir import PASS, Card, Move, Rank


class Player:
    def __init__(self):
        self.temper = 0  # goes up when we lose tricks

    def act(self, view: zsir.View) -> Move:
        trick = view.trick
        cards = [move for move in view.legal if isinstance(move, Card)]

        if view.tricks and len(trick.moves) < 2:
            lost = view.tricks[-1].holder != view.seat
            self.temper = self.temper + 1 if lost else 0

        captures = [card for card in cards if trick.is_captured_by(card)]
        if captures and not view.holding:
            card = min(captures, key=cost)
            if cost(card) <= 10 + trick.points + 4 * self.temper:
                return card

        # You led, and an opponent holds the trick: you may let it go.
        if PASS in view.legal:
            return PASS

        return min(cards[::-1], key=cost)


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    zsir.run(Player)
