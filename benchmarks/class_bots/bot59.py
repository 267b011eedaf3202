"""A Zsírozás bot to start from. Try it: zsir match . random"""

import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    if not trick.moves:
        safe = [card for card in cards if card.points and killers(view, card) <= 2]
        if safe:
            return min(safe, key=lambda card: killers(view, card))

    # A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
    captures = [card for card in cards if trick.is_captured_by(card)]
    if captures and not view.holding:
        card = min(captures, key=cost)
        if card.rank is not Rank.SEVEN or trick.points >= zsir.params.get("worth_a_seven", 10):
            return card.with_note(f"for {trick.points} points")

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    # Ideas: lead a rank that you hold twice, count view.unseen, or search with view.sample().
    return min(cards, key=cost)


def killers(view, card):
    """Number of hidden cards that can take this one."""
    return len([c for c in view.unseen if c.rank in (card.rank, Rank.SEVEN)])


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
