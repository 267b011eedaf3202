import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    if len(cards) == 2 and not trick.moves:
        # two cards left: keep the better one for the last trick
        return min(cards, key=lambda card: card.rank is Rank.SEVEN)

    captures = [card for card in cards if trick.is_captured_by(card)]
    if captures and not view.holding:
        card = min(captures, key=cost)
        # once we have put two cards in, we are committed
        if len(trick.moves) >= 2 or card.rank is not Rank.SEVEN or trick.points:
            return card

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    plain = [card for card in cards if cost(card) == 0]
    return plain[len(plain) // 2] if plain else min(cards, key=cost)


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
