"""The rules of Zsírozás, free of I/O, for the referee and for search bots alike.

docs/rules.md states them in words. Seats count from 0, and a seat's side is `seat % 2`.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from zsir.cards import DECK, PASS, Card, Move, Rank

PLAYERS = (2, 4)
TARGETS = (1, 5, 10)
HAND_SIZE = 4
ALL_CARD_POINTS = 80

_SEVEN = Rank.SEVEN
_new_tuple = tuple.__new__  # makes a Trick in half the time that Trick() takes
_WHOLE_DECK = frozenset(DECK)


class IllegalMove(ValueError):
    """The rules do not allow this move now."""


class Trick(NamedTuple):
    """A trick, finished or under way. Seats move in order from the leader."""

    leader: int
    moves: tuple[Move, ...]
    holder: int
    """The seat that holds it, or took it. The leader while it is empty."""
    points: int

    @property
    def lead(self) -> Move | None:
        """Its first card, or None before the lead."""
        return self.moves[0] if self.moves else None

    def is_captured_by(self, move: Move) -> bool:
        """Whether this move would capture it. Nothing captures an empty trick."""
        return bool(self.moves) and (move.rank is _SEVEN or move.rank is self.moves[0].rank)


class Deal:
    """One deal with every card known. `play` changes it in place; `copy` is cheap."""

    __slots__ = (
        "_moves",
        "card_points",
        "hands",
        "holder",
        "leader",
        "over",
        "players",
        "stock",
        "to_move",
        "trick_points",
        "tricks",
    )

    players: int
    hands: list[list[Card]]
    """By seat, longest held first."""
    stock: list[Card]
    """Top first."""
    tricks: list[Trick]
    """The finished ones."""
    card_points: list[int]
    """By side, from finished tricks."""
    leader: int
    holder: int
    trick_points: int
    to_move: int
    over: bool
    _moves: list[Move]

    def __init__(self, deck: Sequence[Card], players: int = 2, leader: int = 0) -> None:
        """Deal from `deck`, top first."""
        if players not in PLAYERS:
            raise ValueError(f"a deal has 2 or 4 players, not {players}")
        if not 0 <= leader < players:
            raise ValueError(f"there is no seat {leader} to lead among {players} players")
        if len(deck) != len(DECK) or set(deck) != _WHOLE_DECK:
            missing = " ".join(card for card in DECK if card not in deck)
            fault = f"lacks {missing}" if missing else f"has {len(deck)}"
            raise ValueError(f"a deck has each of the 32 cards once, but this one {fault}")
        self._set([[] for _ in range(players)], list(deck), [], Trick(leader, (), leader, 0))
        self._draw(leader)

    @classmethod
    def resume(
        cls, hands: list[list[Card]], stock: list[Card], tricks: Iterable[Trick], trick: Trick
    ) -> Self:
        """A deal under way, which takes `hands` and `stock` as its own and checks nothing."""
        deal = cls.__new__(cls)
        deal._set(hands, stock, list(tricks), trick)
        return deal

    def _set(
        self, hands: list[list[Card]], stock: list[Card], tricks: list[Trick], trick: Trick
    ) -> None:
        self.players = len(hands)
        self.hands, self.stock, self.tricks = hands, stock, tricks
        self.leader, moves, self.holder, self.trick_points = trick
        self._moves = list(moves)
        self.to_move = (trick.leader + len(moves)) % self.players
        self.over = not stock and not any(hands)
        self.card_points = [0, 0]
        for taken in tricks:
            self.card_points[taken.holder % 2] += taken.points

    def copy(self) -> Self:
        return self.resume([hand[:] for hand in self.hands], self.stock[:], self.tricks, self.trick)

    __copy__ = copy

    @property
    def trick(self) -> Trick:
        """The trick under way."""
        return _new_tuple(Trick, (self.leader, tuple(self._moves), self.holder, self.trick_points))

    @property
    def legal(self) -> list[Move]:
        """The moves open to the seat to move. `PASS` comes last, when it is one of them."""
        seat = self.to_move
        if seat != self.leader or not self._moves:
            return [*self.hands[seat]]
        led, legal = self._moves[0].rank, [PASS]
        for card in self.hands[seat]:  # a comprehension would slow every call, by its closure
            if card.rank is led or card.rank is _SEVEN:
                legal.insert(-1, card)
        return legal

    def play(self, move: Move) -> Trick | None:
        """Make the move of the seat to move, or raise `IllegalMove` and change nothing.

        Gives the trick, if this move finished it.
        """
        seat, moves, rank = self.to_move, self._moves, move.rank
        hand = self.hands[seat]
        captures = not moves or rank is _SEVEN or rank is moves[0].rank
        if moves and seat == self.leader and not captures:
            if rank is not None:
                raise self._illegal(move)
            moves.append(move)
            return self._take()
        try:
            hand.remove(move)  # type: ignore[arg-type]  # a pass is simply not found
        except ValueError:
            raise self._illegal(move) from None
        moves.append(move)
        self.trick_points += move.points
        if captures:
            self.holder = seat
        self.to_move = seat = (seat + 1) % self.players
        if seat == self.leader and (self.holder % 2 == seat % 2 or not hand):
            return self._take()
        return None

    def _illegal(self, move: Move) -> IllegalMove:
        if self.over:
            return IllegalMove(f"played {move} after the deal was over")
        *others, last = self.legal
        legal = f"{', '.join(others)} or {last} were" if others else f"{last} was"
        return IllegalMove(f"played {move}, but only {legal} legal")

    def _take(self) -> Trick:
        holder, points = self.holder, self.trick_points
        trick = _new_tuple(Trick, (self.leader, tuple(self._moves), holder, points))
        self.tricks.append(trick)
        self.card_points[holder % 2] += points
        self._moves = []
        self.trick_points = 0
        self.leader = self.to_move = holder
        if self.stock:
            self._draw(holder)
        elif not self.hands[holder]:
            self.over = True
        return trick

    def _draw(self, first: int) -> None:
        players, hands, stock = self.players, self.hands, self.stock
        seat = first
        while stock and len(hand := hands[seat]) < HAND_SIZE:
            hand.append(stock.pop(0))
            seat = (seat + 1) % players

    @property
    def winner(self) -> int | None:
        """The side that won, or None until the deal is over."""
        if not self.over:
            return None
        first, second = self.card_points
        return self.tricks[-1].holder % 2 if first == second else int(second > first)

    @property
    def game_points(self) -> tuple[int, int]:
        """What each side scores for this deal: nothing until it is over."""
        winner = self.winner
        if winner is None:
            return 0, 0
        if self.card_points[winner] < ALL_CARD_POINTS:
            award = 1
        else:
            award = 3 if all(trick.holder % 2 == winner for trick in self.tricks) else 2
        return (0, award) if winner else (award, 0)


class Match:
    """Deals until a side has the target number of game points."""

    def __init__(self, players: int = 2, target: int = 1, first_leader: int = 0) -> None:
        if players not in PLAYERS:
            raise ValueError(f"a match has 2 or 4 players, not {players!r}")
        if target not in TARGETS:
            raise ValueError(f"the target is 1, 5 or 10 game points, not {target!r}")
        self.players = players
        self.target = target
        self.next_leader = first_leader
        self.deals: list[Deal] = []

    def start_deal(self, deck: Sequence[Card]) -> Deal:
        """Begin the next deal, which the caller then plays out."""
        if self.deals and not self.deals[-1].over:
            raise ValueError("the deal before is not finished")
        if self.deals and self.winner is not None:
            raise ValueError("the match is already won")
        deal = Deal(deck, self.players, self.next_leader)
        self.deals.append(deal)
        self.next_leader = (self.next_leader + 1) % self.players
        return deal

    @property
    def game_points(self) -> tuple[int, int]:
        first = second = 0
        for deal in self.deals:
            points = deal.game_points
            first, second = first + points[0], second + points[1]
        return first, second

    @property
    def winner(self) -> int | None:
        """The side that reached the target, or None."""
        first, second = self.game_points
        return int(second > first) if max(first, second) >= self.target else None
