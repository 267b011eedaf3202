import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    # Probe with a seven on the very first trick, then alternate ends of the hand.
    if not view.tricks and not trick.moves:
        return max(cards, key=cost)
    if len(view.tricks) % 2:
        cards.reverse()

    captures = [card for card in cards if trick.is_captured_by(card)]
    if captures and not view.holding:
        card = min(captures, key=cost)
        if trick.points >= cost(card) / 2 and (trick.points or len(trick.moves) == 1):
            return card

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    return min(cards, key=cost)


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    zsir.run(act, stateless=True)
