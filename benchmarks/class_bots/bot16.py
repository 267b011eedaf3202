"""A Zsírozás bot to start from. Try it: zsir match . random"""

import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    if len(trick.moves) == 1 and not trick.points:
        # If we would have to give away fat, a seven is the lesser evil.
        junk = [card for card in cards if cost(card) == 0]
        hits = [card for card in cards if trick.is_captured_by(card)]
        if hits and len(junk) <= 1:
            return min(hits, key=cost)

    # A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
    captures = [card for card in cards if trick.is_captured_by(card)]
    if captures and not view.holding:
        card = min(captures, key=cost)
        if card.rank is not Rank.SEVEN or trick.points >= zsir.params.get("worth_a_seven", 10):
            return card.with_note(f"for {trick.points} points")

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    aces = [card for card in cards if card[0] == "A"]
    tens = [card for card in cards if card[0] == "T"]
    for group in (aces, tens):
        if len(group) >= 2 and not trick.moves:
            return group[0]
    # Ideas: lead a rank that you hold twice, count view.unseen, or search with view.sample().
    return min(cards, key=cost)


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
