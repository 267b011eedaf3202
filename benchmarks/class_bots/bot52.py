import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    # Only match the rank. Sevens are my secret weapon for the end.
    captures = [card for card in cards if trick.is_captured_by(card)]
    if view.stock_size > 4:
        captures = [card for card in captures if card.rank is not Rank.SEVEN]
    if captures and not view.holding:
        return captures[0]

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    # Ideas: lead a rank that you hold twice, count view.unseen, or search with view.sample().
    return min(cards, key=cost)


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
