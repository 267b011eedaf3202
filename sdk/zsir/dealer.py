"""Runs a match by the rules, and tells each seat what it may know and no more.

All that a bot ever learns of the cards is written here: the public table, which holds only what
was played, and a turn, which adds the mover's own hand and legal moves.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Self

from zsir.cards import PASS, Card, Move
from zsir.dealing import Seed
from zsir.pieces import Pieces, fields, header
from zsir.rules import Deal, Match
from zsir.unparsed import parse_turn
from zsir.v1 import referee_pb2 as pb
from zsir.view import View
from zsir.wire import CALL_TO_WIRE, ENDING_TO_WIRE, Ending


def _play(seat: int, move: Move) -> pb.Trick:
    return pb.Trick(plays=[pb.Play(seat=seat, move=move, call=CALL_TO_WIRE[move.call])])


_PLAY: Pieces[tuple[int, str]] = fields(lambda key: _play(key[0], Move(key[1])))
_TRICK_STATE: Pieces[tuple[int, int, int]] = fields(
    lambda key: pb.Trick(leader=key[0], holder=key[1], points=key[2])
)
_DEAL_STATE: Pieces[tuple[int, int, int]] = fields(
    lambda key: pb.Table(stock_size=key[0], card_points=key[1:])
)
_MOVE_NUMBER: Pieces[int] = fields(lambda number: pb.Table(move_number=number))
# Every card is two letters, so each has the same header, and a hand is one join.
_IN_HAND, _LEGAL = (header(pb.Turn, field)[len("7a")].decode() for field in ("hand", "legal"))
_LEGAL_PASS = pb.Turn(legal=[PASS]).SerializeToString().decode()
_CLOCK: Pieces[tuple[int, int]] = fields(lambda ms: pb.Turn(move_time_ms=ms[0], reserve_ms=ms[1]))
_FINISHED_TRICK = header(pb.Table, "tricks")
_TRICK = header(pb.Table, "trick")
_TABLE = header(pb.Turn, "table")
_DEAL_END_TABLE, _MATCH_END_TABLE = header(pb.DealEnd, "table"), header(pb.MatchEnd, "table")
_DEAL_END, _MATCH_END = header(pb.PlayResponse, "deal_end"), header(pb.PlayResponse, "match_end")
_DEAL_RESULT: Pieces[tuple[int, int, int]] = fields(
    lambda key: pb.DealEnd(seat=key[0], winner=key[1], award=key[2])
)
_MATCH_RESULT: Pieces[tuple[int, int, Ending, str]] = fields(
    lambda key: pb.MatchEnd(
        seat=key[0], winner=key[1], ending=ENDING_TO_WIRE[key[2]], reason=key[3]
    )
)
_MATCH_STATE: Pieces[tuple[int, int, int, tuple[int, int]]] = fields(
    lambda key: pb.Table(players=key[0], target=key[1], deal_number=key[2], game_points=key[3])
)

DEFAULT_CLOCK_MS = (1000, 5000)
"""The move time and the reserve."""


class Dealer:
    deal: Deal

    def __init__(
        self,
        match: Match,
        match_id: str,
        decks: Iterable[Sequence[Card]],
        random_seeds: Sequence[int],
    ) -> None:
        self.match = match
        self.decks: list[Sequence[Card]] = []
        """Those dealt so far."""
        self.random_seeds = random_seeds
        self.move_number = 1
        self.match_id = match_id
        self._id = pb.Table(match_id=match_id).SerializeToString()
        self._next_decks = iter(decks)
        self._seats = [
            pb.Turn(seat=seat, random_seed=seed).SerializeToString()
            for seat, seed in enumerate(random_seeds)
        ]

    @classmethod
    def of_run(
        cls, seed: Seed, number: int, players: int, target: int, paired: bool = False
    ) -> Self:
        """The dealer of this match of the run that has this seed.

        Dealing starts from the leader, and the lead moves on by a seat with each match. So the
        second match of a pair needs only the first one's decks, and its random seeds moved on too.
        """
        moved = number % 2 if paired else 0
        first = number - moved
        return cls(
            Match(players, target, first_leader=number % players),
            str(number),
            map(partial(seed.deck, first), range(2 * target)),  # unlike a generator, it copies
            [seed.for_seat(first, (seat - moved) % players) for seat in range(players)],
        )

    def start_deal(self) -> Deal:
        match = self.match
        self.decks.append(next(self._next_decks))
        self.deal = match.start_deal(self.decks[-1])
        self._note_game_points()
        self._taken = b""
        self._start_trick()
        return self.deal

    def _note_game_points(self) -> None:
        match = self.match
        state = match.players, match.target, len(match.deals) - 1, match.game_points
        self._match_state = self._id + _MATCH_STATE[state]

    def _start_trick(self) -> None:
        stock, points = self.deal.stock, self.deal.card_points
        deal_state = _DEAL_STATE[len(stock), points[0], points[1]]
        self._settled = self._match_state + self._taken + deal_state
        self._plays = b""

    def play(self, move: Move) -> None:
        """Make the move of the seat to move, or raise `IllegalMove` and change nothing."""
        deal = self.deal
        if move.call and deal.players == 2:
            move = move.with_call(None)
        seat = deal.to_move
        taken = deal.play(move)
        self.move_number += 1
        self._plays += _PLAY[seat, move.notation]
        if taken:
            leader, _, holder, points = taken
            trick = _TRICK_STATE[leader, holder, points] + self._plays
            self._taken += _FINISHED_TRICK[len(trick)] + trick
            if deal.over:
                self._note_game_points()
            self._start_trick()

    def _table(self) -> bytes:
        deal = self.deal
        trick = _TRICK_STATE[deal.leader, deal.holder, deal.trick_points] + self._plays
        return b"".join((self._settled, _MOVE_NUMBER[self.move_number], _TRICK[len(trick)], trick))

    def turn(self, clock: tuple[int, int]) -> bytes:
        """The encoded `Turn` of the seat to move, given its move time and reserve in ms."""
        deal, table = self.deal, self._table()
        seat = deal.to_move
        hand = deal.hands[seat]
        if self._plays and seat == deal.leader:
            legal = _LEGAL.join(["", *deal.legal[:-1]]) + _LEGAL_PASS
        else:
            legal = _LEGAL + _LEGAL.join(hand)
        cards = f"{_IN_HAND}{_IN_HAND.join(hand)}{legal}".encode()
        return b"".join((self._seats[seat], _CLOCK[clock], cards, _TABLE[len(table)], table))

    def view(self, seat: int) -> View:
        """For a bot in this process. It shows the arena's default clock, but none is running."""
        if seat == self.deal.to_move and not self.deal.over:
            return View(parse_turn(self.turn(DEFAULT_CLOCK_MS)))
        own, table = pb.Turn(seat=seat, hand=self.deal.hands[seat]), self._table()
        return View(parse_turn(own.SerializeToString() + _TABLE[len(table)] + table))

    def deal_end(self, seat: int) -> bytes:
        """The encoded `PlayResponse` that tells this seat how the deal ended."""
        deal, table = self.deal, self._table()
        result = _DEAL_RESULT[seat, deal.winner or 0, max(deal.game_points)]
        end = result + _DEAL_END_TABLE[len(table)] + table
        return _DEAL_END[len(end)] + end

    def match_end(
        self, seat: int, winner: int, ending: Ending = Ending.PLAYED, reason: str = ""
    ) -> bytes:
        """The encoded `PlayResponse` that tells this seat how the match ended."""
        table = self._table()
        end = _MATCH_RESULT[seat, winner, ending, reason] + _MATCH_END_TABLE[len(table)] + table
        return _MATCH_END[len(end)] + end


def is_match_end(message: bytes) -> bool:
    """Whether this encoded `PlayResponse` is a `MatchEnd`, which its first byte tells."""
    return message[:1] == _MATCH_END[0][:1]
