"""A Zsírozás bot to start from. Try it: zsir match . random"""

import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    if not trick.moves:
        for card in cards:
            ours = sum(c.rank in (card.rank, Rank.SEVEN) for c in cards) - 1
            theirs = sum(c.rank in (card.rank, Rank.SEVEN) for c in view.unseen)
            expected = theirs * len(cards) / len(view.unseen)
            if card.points and ours >= expected + 0.1:
                return card.with_note(f"{ours} against {expected:.1f}")

    captures = [card for card in cards if trick.is_captured_by(card)]
    if captures and not view.holding:
        card = min(captures, key=cost)
        greasing = all(cost(c) for c in cards) and PASS not in view.legal
        if card.rank is not Rank.SEVEN or trick.points or greasing:
            return card

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    return min(cards, key=lambda c: (cost(c), sum(u.rank == c.rank for u in view.unseen)))


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
