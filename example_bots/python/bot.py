"""A Zsírozás bot to start from. Try it: zsir match . random"""

import zsir
from zsir import PASS, Call, Card, Move, Rank


class Bot:
    """Each match gets a new instance, so keep in self whatever you want to remember."""

    def __init__(self) -> None:
        self.deals_lost = 0

    def act(self, view: zsir.View) -> Move:
        """Called for each of your turns. Return one of view.legal."""
        move = pick(view)
        return move.with_call(advise(view, move))

    def deal_over(self, result: zsir.DealResult) -> None:
        if not result.won:
            self.deals_lost += 1  # Idea: change your style when it is not working.


def pick(view: zsir.View) -> Move:
    trick = view.trick
    advice = view.partner_call  # None with two players
    cards = [move for move in view.legal if isinstance(move, Card)]

    # A seven, or a card of the rank that was led, captures the trick. Aces and tens score.
    captures = [card for card in cards if trick.is_captured_by(card)]
    if captures and not view.holding and (trick.points or advice is not Call.NO_BEAT):
        card = min(captures, key=cost)
        worth_a_seven = trick.points >= zsir.params.get("worth_a_seven", 10)
        if card.rank is not Rank.SEVEN or worth_a_seven or advice is Call.BEAT:
            return card.with_note(f"for {trick.points} points")

    # You led, and an opponent holds the trick: you may let it go.
    if PASS in view.legal:
        return PASS

    fat = [card for card in cards if card.points]
    if fat and view.holding and advice is Call.GREASE:
        return fat[0]

    # Ideas: lead a rank that you hold twice, count view.unseen, or search with view.sample().
    return min(cards, key=cost)


def advise(view: zsir.View, move: Move) -> Call | None:
    """What to tell a partner who has yet to play in this circuit."""
    trick = view.trick
    if view.players == 2 or move == PASS or len(trick.moves) % 4 >= 2:
        return None
    if trick.moves and not trick.is_captured_by(move):
        return Call.BEAT if trick.points or move.points else Call.NO_BEAT
    led = (trick.lead or move).rank
    can_capture_again = any(card.rank in (led, Rank.SEVEN) for card in view.hand if card != move)
    return Call.GREASE if can_capture_again else Call.NO_GREASE


def cost(card: Card) -> int:
    """How much it hurts to give this card away."""
    return 20 if card.rank is Rank.SEVEN else card.points


if __name__ == "__main__":
    # If all that it remembers is in self, True here plays many times faster.
    zsir.run(Bot, interleaved=False)
