"""Plays by rules of thumb, with no memory and no search.

Aces and tens are "fat": they are what the game is about. Sevens capture anything, so they are
saved for tricks with fat in them.
"""

import zsir
from zsir import PASS, Call, Card, Move, Rank, Trick


def act(view: zsir.View) -> Move:
    return choose(view.hand, view.trick, view.seat, view.players)


def choose(hand: list[Card], trick: Trick, seat: int, players: int) -> Move:
    """The move for `seat`. It takes plain values so that a search can use it for its play-outs."""
    if players == 2:
        return pick(hand, trick, seat, None)
    move = pick(hand, trick, seat, trick.moves[-2].call if len(trick.moves) >= 2 else None)
    return move.with_call(advise(move, hand, trick))


def pick(hand: list[Card], trick: Trick, seat: int, advice: Call | None) -> Move:
    if not trick.moves:
        return lead(hand)
    led = trick.moves[0].rank
    same = [card for card in hand if card.rank is led is not Rank.SEVEN]
    sevens = [card for card in hand if card.rank is Rank.SEVEN]

    if seat == trick.leader:  # an opponent holds our trick: go on, or let it go?
        if same:
            return same[0]
        return sevens[0] if sevens and trick.points else PASS

    if trick.holder % 2 == seat % 2:  # our partner holds it
        fat = [card for card in hand if card.points]
        return fat[0] if fat and advice is Call.GREASE else cheapest(hand)

    if same and (trick.points or advice is not Call.NO_BEAT):
        return same[0]
    discard = cheapest(hand)
    if sevens and (trick.points or discard.points or advice is Call.BEAT):
        return sevens[0]
    return discard


def lead(hand: list[Card]) -> Card:
    """Lead the rank that we can best fight for, and fat only if we can fight for it."""
    ranks = [card.rank for card in hand]
    sevens = ranks.count(Rank.SEVEN)

    def merit(card: Card) -> int:
        if card.rank is Rank.SEVEN:
            return -2
        more = ranks.count(card.rank) - 1
        if card.points:
            return 10 + more if more or sevens else -1
        return more

    return max(hand, key=merit)


def cheapest(hand: list[Card]) -> Card:
    """The card we miss least: a lone plain one, then one of a pair, then fat, then a seven."""
    ranks = [card.rank for card in hand]
    return min(hand, key=lambda c: (c.rank is Rank.SEVEN, c.points, ranks.count(c.rank)))


def advise(move: Move, hand: list[Card], trick: Trick) -> Call | None:
    """What to tell the partner with this move."""
    if move == PASS or len(trick.moves) % 4 >= 2:
        return None  # the partner has already played in this circuit
    led = (trick.lead or move).rank
    if not trick.moves or trick.is_captured_by(move):
        in_reserve = sum(card.rank in (led, Rank.SEVEN) for card in hand if card != move)
        return Call.GREASE if in_reserve else Call.NO_GREASE
    return Call.BEAT if trick.points + move.points else Call.NO_BEAT


if __name__ == "__main__":
    zsir.run(act, stateless=True)
