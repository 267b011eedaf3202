"""Gives a bot the turns of a recorded match again, with no clock."""

import math
from collections.abc import AsyncIterator
from typing import NamedTuple

from zsir import Match, Move, View
from zsir.cards import cards
from zsir.dealer import Dealer
from zsir_arena.errors import UsageError
from zsir_arena.records.format import Record
from zsir_arena.records.replay import replay
from zsir_arena.referee.clock import Clock
from zsir_arena.referee.seat import Fault, Seat
from zsir_arena.workbench.solo import SoloMatch


class Rerun(NamedTuple):
    view: View
    then: Move | None
    """None on the turn that was forfeited."""
    now: Move | Fault
    seconds: float

    @property
    def same(self) -> bool:
        then, now = self.then, self.now
        return then is not None and isinstance(now, Move) and now.notation == then.notation


def choose_seat(record: Record, name: str, seat: int | None, move: int | None) -> int:
    """The seat that the user means. Raises `BadRecord` if the record breaks the rules."""
    movers, fault = [step.seat for step in replay(record)], record.get("fault")
    if record["ending"] != "played":
        movers.append(_last_to_move(record))
    if move is not None:
        if not 1 <= move <= len(movers):
            raise UsageError(f"this match has moves 1 to {len(movers)}, not {move}.")
        if seat not in (None, movers[move - 1]):
            raise UsageError(f"move {move} is seat {movers[move - 1]}'s, not seat {seat}'s.")
        return movers[move - 1]
    seats = ", ".join(f"{number} is {held}" for number, held in enumerate(record["seats"]))
    if seat is not None:
        if not 0 <= seat < record["players"]:
            raise UsageError(f"there is no seat {seat}: {seats}.")
        return seat
    own = [number for number, held in enumerate(record["seats"]) if held == name]
    if fault and (fault["seat"] in own or not own):
        return fault["seat"]
    if not own:
        raise UsageError(f"say which --seat {name or 'the bot'} takes: {seats}.")
    return own[0]


def _dealer(record: Record) -> Dealer:
    return Dealer(
        Match(record["players"], record["target"], record["deals"][0]["leader"]),
        record["id"],
        [cards(deal["deck"]) for deal in record["deals"]],
        record.get("random_seeds", [0] * record["players"]),
    )


def _last_to_move(record: Record) -> int:
    last = record["deals"][-1]
    deal = Match(record["players"], record["target"], last["leader"]).start_deal(
        cards(last["deck"])
    )
    for word in last["moves"].split():
        deal.play(Move(word))
    return deal.to_move


async def rerun(record: Record, bot: Seat, seat: int, only: int | None) -> AsyncIterator[Rerun]:
    """The match goes on as it was recorded, whatever the bot does now."""
    moves = [step.move for step in replay(record)]
    think_us = iter(record.get("think_us", []))
    match = SoloMatch(_dealer(record), Clock(**record.get("clock", {})), bot, seat)
    # A bot with a memory needs the earlier turns to be as it was.
    skipping = only is not None and bot.entrant.takes_batches
    for number, then in enumerate([*moves, None], 1):
        if match.result:
            return
        if match.to_move == seat and not (skipping and number != only):
            view = match.view
            try:
                reply = await bot.ask([match.turn()], math.inf)
            except Fault as fault:
                yield Rerun(view, then, fault, 0.0)
                bot.dismiss()
                return
            yield Rerun(view, then, match.read(reply.choices[0]), reply.seconds)
        if number == only:
            return
        if then:
            match.make(then, next(think_us, 0))
