"""What a bot is shown: its turn, and the ends of deals and matches.

These wrap the referee's messages and read a field only when it is asked for, so a bot pays for
what it uses. Every list is a new one, which the bot may change as it likes.
"""

from collections.abc import Callable
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar

from zsir.cards import DECK, Call, Card, Move
from zsir.chance import TurnRandom
from zsir.rules import Deal, Trick
from zsir.unparsed import parser
from zsir.v1 import referee_pb2 as pb
from zsir.wire import CARD_FROM_WIRE, ENDING_FROM_WIRE, MOVE_FROM_WIRE, Ending, read_trick

_Message = TypeVar("_Message", pb.Turn, pb.DealEnd, pb.MatchEnd)
_card, _move = CARD_FROM_WIRE.__getitem__, MOVE_FROM_WIRE.__getitem__
_trick: Callable[[Any], Trick] = read_trick  # it is given bytes, whatever the stubs say


class Play(NamedTuple):
    seat: int
    move: Move


class Said(NamedTuple):
    seat: int
    call: Call


class _Seated(Generic[_Message]):
    """The public state of the match, as seen from a seat."""

    _kind: type[_Message]

    def __init__(self, message: _Message) -> None:
        """`message` comes from a parser of `zsir.unparsed`."""
        self._message: _Message = message
        self._rng: Random | None = None

    # Such a parser's classes cannot be pickled, and a bot may send its view to other processes.

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_message": self._message.SerializeToString()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _message=parser(self._kind)(state["_message"]))

    @property
    def seat(self) -> int:
        """Your seat, from 0."""
        return self._message.seat

    @property
    def side(self) -> int:
        """Your side, 0 or 1: the index of your score in `card_points` and `game_points`."""
        return self._message.seat % 2

    @property
    def partner(self) -> int | None:
        """Your partner's seat, or None with two players."""
        return (self.seat + 2) % 4 if self.players == 4 else None

    @property
    def players(self) -> int:
        return self._message.table.players

    @property
    def target(self) -> int:
        """The game points that win the match."""
        return self._message.table.target

    @property
    def match_id(self) -> str:
        return self._message.table.match_id

    @property
    def deal_number(self) -> int:
        """Which deal of the match this is, from 0."""
        return self._message.table.deal_number

    @property
    def trick(self) -> Trick:
        """The trick under way. It has no moves when you are to lead."""
        return _trick(self._message.table.trick)

    @property
    def tricks(self) -> list[Trick]:
        """The finished tricks of this deal, oldest first."""
        return [*map(_trick, self._message.table.tricks[:])]

    @property
    def plays(self) -> list[Play]:
        """Every move of this deal so far, with the seat that made it."""
        players = self.players
        return [
            Play(place % players, move)
            for trick in (*self.tricks, self.trick)
            for place, move in enumerate(trick.moves, trick.leader)
        ]

    @property
    def calls(self) -> list[Said]:
        """Every call of this deal so far, with the seat that made it."""
        return [Said(seat, move.call) for seat, move in self.plays if move.call]

    @property
    def stock_size(self) -> int:
        return self._message.table.stock_size

    @property
    def card_points(self) -> list[int]:
        """By side, from this deal's finished tricks."""
        return self._message.table.card_points[:]

    @property
    def game_points(self) -> list[int]:
        """By side, in this match so far."""
        return self._message.table.game_points[:]


class View(_Seated[pb.Turn]):
    """All that you know when it is your move."""

    _kind = pb.Turn
    values_wanted = False
    """Whether you are asked to judge this turn: then return a move `with_values`."""

    @property
    def hand(self) -> list[Card]:
        return [*map(_card, self._message.hand[:])]

    @property
    def legal(self) -> list[Move]:
        """The moves to choose from; never empty.

        These are your whole hand, unless you led the trick and an opponent holds it. Then they are
        your capturing cards, if any, and last `PASS`.
        """
        return [*map(_move, self._message.legal[:])]

    @property
    def move_number(self) -> int:
        """Which move of the match this is, from 1, as `zsir show` numbers them."""
        return self._message.table.move_number

    @property
    def holding(self) -> bool:
        """Whether your side holds the trick under way. It does when you are to lead."""
        return self.trick.holder % 2 == self.side

    @property
    def partner_call(self) -> Call | None:
        """What your partner said with their last move in this trick, if anything."""
        moves = self.trick.moves
        return moves[-2].call if len(moves) >= 2 else None

    @property
    def unseen(self) -> list[Card]:
        """The cards in other hands and in the stock, sorted."""
        seen: set[str] = {move for trick in (*self.tricks, self.trick) for move in trick.moves}
        seen.update(self._message.hand[:])
        return [card for card in DECK if card not in seen]

    @property
    def move_time(self) -> float:
        """The seconds that this move may take without touching the reserve."""
        return self._message.move_time_ms / 1000

    @property
    def reserve(self) -> float:
        """The seconds left for overruns in this match."""
        return self._message.reserve_ms / 1000

    @property
    def time_left(self) -> float:
        """The seconds, from when this turn was sent, after which you forfeit."""
        return self.move_time + self.reserve

    @property
    def rng(self) -> Random:
        """Randomness that is the same whenever this turn is repeated."""
        if self._rng is None:
            turn = self._message
            table = turn.table
            self._rng = TurnRandom(
                turn.random_seed << 32 | table.deal_number << 16 | table.move_number
            )
        return self._rng

    def sample(self, rng: Random | None = None) -> Deal:
        """A deal that fits all you know, with the unseen cards shuffled into the hidden places.

        Each call gives another. Play it forward to see what a move might lead to.
        """
        hand, trick, players = self.hand, self.trick, self.players
        stock = self.unseen
        (rng or self.rng).shuffle(stock)
        played = len(trick.moves) % players
        hands = []
        for seat in range(players):
            if seat == self.seat:
                hands.append(hand)
                continue
            has_played = (seat - trick.leader) % players < played
            hands.append([stock.pop() for _ in range(len(hand) - has_played)])
        return Deal.resume(hands, stock, self.tricks, trick)

    def __repr__(self) -> str:
        return (
            f"<View of seat {self.seat} at move {self.move_number}: hand {self.hand}, "
            f"trick {list(self.trick.moves)}, legal {self.legal}>"
        )


class JudgedView(View):
    values_wanted = True


class DealResult(_Seated[pb.DealEnd]):
    """A finished deal, given to a bot's `deal_over`."""

    _kind = pb.DealEnd

    @property
    def won(self) -> bool:
        return self._message.winner == self.side

    @property
    def award(self) -> int:
        """The game points that the winner scored: 1, 2 or 3."""
        return self._message.award


class MatchResult(_Seated[pb.MatchEnd]):
    """A finished match, given to a bot's `match_over`."""

    _kind = pb.MatchEnd

    @property
    def won(self) -> bool:
        return self._message.winner == self.side

    @property
    def ending(self) -> Ending:
        return ENDING_FROM_WIRE[self._message.ending]

    @property
    def reason(self) -> str:
        """Why it was forfeited, or empty."""
        return self._message.reason
