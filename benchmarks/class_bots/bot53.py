"""A Zsírozás bot to start from. Try it: zsir match . random"""

import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    if not trick.moves:
        return max(cards, key=lambda card: lead_score(card, view))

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


def lead_score(card, view):
    twins = sum(c.rank == card.rank for c in view.hand) - 1
    sevens = sum(c.rank is Rank.SEVEN for c in view.hand)
    out = sum(c.rank == card.rank for c in view.unseen)
    if card.rank is Rank.SEVEN:
        return -9
    if card.points:
        return 2.5 * twins + 2.2 * sevens - 1.1 * out - 0.5
    return 0.4 * twins - 0.3 * out


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    zsir.run(act, stateless=True)
