"""Tournament entry, version 3."""

import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    # A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
    captures = [card for card in cards if trick.is_captured_by(card)]
    if captures and not view.holding:
        card = min(captures, key=cost)
        if card.rank is not Rank.SEVEN or trick.points >= zsir.params.get("worth_a_seven", 10):
            return card.with_note(f"for {trick.points} points")

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    # Aces and tens score, so play them as soon as possible.
    return max(cards, key=lambda card: card.points)


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
