"""A Zsírozás bot to start from. Try it: zsir match . random"""

import zsir
from zsir import PASS, Card, Move, Rank


class Bot:
    """Remembers which ranks the opponent could not capture."""

    def __init__(self):
        self.missing = []

    def deal_over(self, result):
        self.missing = []

    def act(self, view: zsir.View) -> Move:
        trick = view.trick
        cards = [move for move in view.legal if isinstance(move, Card)]

        if view.tricks and not trick.moves:
            last = view.tricks[-1]
            if last.leader == view.seat and len(last.moves) == 2:
                self.missing = [*self.missing[-1:], last.moves[0].rank]
            for card in cards:
                if card.rank in self.missing and card.rank is not Rank.SEVEN:
                    return card

        # A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
        captures = [card for card in cards if trick.is_captured_by(card)]
        if captures and not view.holding:
            card = min(captures, key=cost)
            if card.rank is not Rank.SEVEN or trick.points >= zsir.params.get("worth_a_seven", 10):
                return card.with_note(f"for {trick.points} points")

        # You led, and an opponent holds the trick: you may let it go.
        if PASS in view.legal:
            return PASS

        return min(cards, key=cost)


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    zsir.run(Bot)
