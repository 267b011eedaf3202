"""Counts the calls that a bot makes, and how often it and its partners follow each other's."""

from collections import Counter
from collections.abc import Sequence

from zsir import Call, Card, Move, Trick
from zsir_arena.records.format import Record
from zsir_arena.records.replay import replay


def follows(call: Call, move: Move, hand: Sequence[Card], trick: Trick, seat: int) -> bool | None:
    """Say whether a move follows the partner's call, or give None if there was no real choice.

    There is none without a plain card to throw away. To grease or not is a choice while the
    partner holds the trick and the hand has an ace or a ten. To beat or not is a choice while an
    opponent holds it and the hand could capture it. A call not to beat lapses once it has points.
    """
    has_plain_card = any(not card.points and not trick.is_captured_by(card) for card in hand)
    if seat == trick.leader or not has_plain_card:
        return None
    partner_holds_it = trick.holder % 2 == seat % 2
    if call in (Call.GREASE, Call.NO_GREASE):
        if partner_holds_it and any(card.points for card in hand):
            return bool(move.points) == (call is Call.GREASE)
        return None
    has_lapsed = call is Call.NO_BEAT and trick.points
    if not partner_holds_it and not has_lapsed and any(map(trick.is_captured_by, hand)):
        return trick.is_captured_by(move) == (call is Call.BEAT)
    return None


class CallCounts:
    def __init__(self) -> None:
        self.matches = self.deals = 0
        self.made = Counter[Call]()
        self.partner_followed = Counter[tuple[Call, bool]]()
        """This counts the partners' real choices, by the call and by whether they followed it."""
        self.followed = Counter[tuple[Call, bool]]()
        """This counts the bot's own choices in the same way."""

    def add(self, record: Record, seat: int) -> None:
        """Count a match of four players in which the bot had this seat."""
        self.matches += 1
        self.deals += len(record["deals"])
        trick = None
        for step in replay(record):
            if step.seat == seat and step.move.call:
                self.made[step.move.call] += 1
            if trick and step.seat % 2 == seat % 2 and len(trick.moves) >= 2:
                self._note_answer(trick, step.move, step.hand, step.seat, step.seat == seat)
            trick = step.deal.trick

    def _note_answer(
        self, trick: Trick, move: Move, hand: Sequence[Card], seat: int, is_own: bool
    ) -> None:
        call = trick.moves[-2].call
        followed = follows(call, move, hand, trick, seat) if call else None
        if call and followed is not None:
            counts = self.followed if is_own else self.partner_followed
            counts[call, followed] += 1
