"""Homework: a card-playing bot."""

from math import comb

import zsir
from zsir import PASS, Card, Move, Rank


def chance_of_answer(view, rank):
    """Hypergeometric chance that the opponent has a card to capture this rank."""
    total = len(view.unseen)
    good = sum(card.rank in (rank, Rank.SEVEN) for card in view.unseen)
    held = total - view.stock_size
    return 1 - comb(total - good, held) / comb(total, held)


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    if not trick.moves:

        def gain(card):
            p = chance_of_answer(view, card.rank)
            if card.rank is Rank.SEVEN:
                return -8
            return (card.points + 2) * (1 - 2 * p)

        return max(cards, key=gain)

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
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
