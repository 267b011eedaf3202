import zsir
from zsir import PASS, Card, Move, Rank


def act(view: zsir.View) -> Move:
    """Called for each of your turns. Return one of view.legal."""
    trick = view.trick
    cards = [move for move in view.legal if isinstance(move, Card)]

    sevens_out = [card for card in view.unseen if card.rank is Rank.SEVEN]
    mine = [card for card in cards if card.rank is Rank.SEVEN]
    # When we have at least as many sevens as are left outside, cash the fat.
    if not trick.moves and len(mine) >= len(sevens_out):
        for card in cards:
            if card.points:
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

    # Keep cards that can still capture something; dead ranks go first.
    alive = {card.rank for card in view.unseen}
    return min(cards, key=lambda card: (cost(card), (card.rank in alive) == bool(trick.moves)))


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If act remembers nothing between turns, declaring it stateless plays many times faster.
    zsir.run(act)
