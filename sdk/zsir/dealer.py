"""Runs a match by the rules, and tells each seat what it may know and no more.

All that a bot ever learns of the cards is written here: the public table, which holds only what
was played, and a turn, which adds the mover's own hand and legal moves.
"""

from collections.abc import Sequence

from zsir.cards import Card, Move
from zsir.rules import Deal, Match
from zsir.v1 import referee_pb2 as pb
from zsir.wire import CALL_TO_WIRE, ENDING_TO_WIRE, Ending


class Dealer:
    deal: Deal

    def __init__(self, match: Match, match_id: str, random_seeds: Sequence[int]) -> None:
        self.match = match
        self.random_seeds = random_seeds
        # Kept in step with the deal, since writing it afresh for each turn is much slower.
        self.table = pb.Table(
            match_id=match_id,
            players=match.players,
            target=match.target,
            move_number=1,
            game_points=(0, 0),
        )

    def start_deal(self, deck: Sequence[Card]) -> None:
        self.deal = self.match.start_deal(deck)
        self.table.deal_number = len(self.match.deals) - 1
        del self.table.tricks[:]
        self._clear_trick()

    def play(self, move: Move) -> None:
        """Make the move of the seat to move, or raise `IllegalMove` and change nothing."""
        deal, table = self.deal, self.table
        if move.call and deal.players == 2:
            move = move.with_call(None)
        seat, taken = deal.to_move, len(deal.tricks)
        deal.play(move)
        table.move_number += 1
        trick = table.trick
        trick.plays.add(seat=seat, move=move, call=CALL_TO_WIRE[move.call])
        trick.holder = deal.holder
        if move.points:
            trick.points += move.points
        if len(deal.tricks) > taken:
            table.tricks.append(trick)
            self._clear_trick()
            if deal.over:
                table.game_points[:] = self.match.game_points

    def _clear_trick(self) -> None:
        deal, table = self.deal, self.table
        trick = table.trick
        trick.Clear()
        trick.leader = trick.holder = deal.leader
        table.stock_size = len(deal.stock)
        table.card_points[:] = deal.card_points

    def add_turn(self, question: pb.Question, move_time_ms: int, reserve_ms: int) -> pb.Turn:
        """Put the turn of the seat to move into `question`."""
        deal = self.deal
        seat = deal.to_move
        turn = question.turns.add(
            seat=seat,
            hand=deal.hands[seat],
            legal=deal.legal,
            move_time_ms=move_time_ms,
            reserve_ms=reserve_ms,
            random_seed=self.random_seeds[seat],
        )
        turn.table.CopyFrom(self.table)
        return turn

    def deal_end(self, seat: int) -> pb.PlayResponse:
        deal = self.deal
        end = pb.DealEnd(
            seat=seat, table=self.table, winner=deal.winner or 0, award=max(deal.game_points)
        )
        return pb.PlayResponse(deal_end=end)

    def match_end(
        self, seat: int, winner: int, ending: Ending = Ending.PLAYED, reason: str = ""
    ) -> pb.PlayResponse:
        end = pb.MatchEnd(
            seat=seat, table=self.table, winner=winner, ending=ENDING_TO_WIRE[ending], reason=reason
        )
        return pb.PlayResponse(match_end=end)
