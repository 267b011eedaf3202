"""One match under the clock: takes a bot's choices, tells the seats, and makes the record."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from zsir import Card, Deal, Ending, IllegalMove, Move
from zsir.dealer import Dealer
from zsir.dealing import Seed
from zsir.wire import ERROR_LIMIT, MOVE_FROM_WIRE, NOTE_LIMIT
from zsir_arena.common.causes import error_line
from zsir_arena.common.clock import Clock
from zsir_arena.common.format import Format
from zsir_arena.common.text import abridged
from zsir_arena.records.format import FORMAT, DealRecord, FaultRecord, Record
from zsir_arena.records.values import Values, checked_values
from zsir_arena.referee.seat import Choice, Fault, Seat


@dataclass(frozen=True)
class MatchSettings:
    """All the matches of a run share these settings."""

    players: int = 2
    target: int = 1
    clock: Clock = field(default_factory=Clock)
    seed: Seed = field(default_factory=Seed.random)
    run: str = field(default_factory=lambda: secrets.token_hex(8))
    paired: bool = False
    """Each odd match has the deals of the one before, with the sides' cards exchanged."""

    @classmethod
    def of(cls, format: Format, **others: Any) -> Self:
        return cls(format.players, format.target, format.clock, **others)

    def dealer(self, number: int) -> Dealer:
        return Dealer.of_run(self.seed, number, self.players, self.target, self.paired)


class Result(NamedTuple):
    """A match's record comes with what a forfeiting bot's author needs but no record may hold."""

    record: Record
    movers: list[int]
    """This has the seat that made each move."""
    detail: str = ""
    log: Path | None = None


class RefereedMatch:
    def __init__(self, dealer: Dealer, settings: MatchSettings, seats: Sequence[Seat]) -> None:
        self.id = dealer.match_id
        self.result: Result | None = None
        self.batched = False
        """This is true once any think time is a share of a batch's."""
        self.forgotten_by: frozenset[int] = frozenset()
        """These seats' bots have been restarted, and hear of it again only to be reminded."""
        self._settings = settings
        self.seats = seats
        self._clocks = [settings.clock] * settings.players
        self._move_time_us = settings.clock.move_time_ms * 1000
        self._movers: list[int] = []
        self._think_us: list[int] = []
        self._notes: dict[str, str] = {}
        self._values: dict[str, dict[str, float]] = {}
        self._dealer = dealer
        self.to_move = dealer.start_deal().to_move

    @property
    def clock(self) -> Clock:
        """This is the clock of the seat to move."""
        return self._clocks[self.to_move]

    @property
    def deal(self) -> Deal:
        return self._dealer.deal

    def turn(self) -> bytes:
        return self._dealer.turn(self._clocks[self.to_move])

    def play(self, choice: Choice, think_us: int) -> None:
        """Make the choice of the seat to move, or raise `Fault` and change nothing."""
        text, call, note, error, given = choice
        move = MOVE_FROM_WIRE.get(text)
        if error or move is None:
            raise self._no_move(text, error)
        values = None
        if given:
            note, values = with_checked_values(note, given, self._dealer.deal.legal)
        try:
            self._dealer.play(move.with_call(call) if call else move)
        except IllegalMove as illegal:
            raise Fault(Ending.ILLEGAL, f"it {illegal}") from None

        seat = self.to_move
        if think_us > self._move_time_us:
            self._clocks[seat] = self._clocks[seat].after(think_us)
        self._movers.append(seat)
        self._think_us.append(think_us)
        if note:
            self._notes[str(len(self._think_us))] = note[:NOTE_LIMIT]
        if values:
            self._values[str(len(self._think_us))] = values
        deal = self._dealer.deal
        self.to_move = deal.to_move
        if deal.over:
            self._end_deal()

    def moves_so_far(self) -> Iterator[tuple[Move, int]]:
        """Give each move that has been made, with its think time."""
        tricks = (
            trick for deal in self._dealer.match.deals for trick in (*deal.tricks, deal.trick)
        )
        return zip((move for trick in tricks for move in trick.moves), self._think_us, strict=True)

    def shorten_reserve(self, clock: Clock) -> None:
        """Leave the seat to move with no more reserve than this clock has."""
        self._clocks[self.to_move] = min(self.clock, clock)

    def _no_move(self, text: str, error: str) -> Fault:
        if error:
            return Fault(Ending.CRASH, "its code raised an error", abridged(error, ERROR_LIMIT))
        detail = f"It sent {text[:40]!r}. The legal moves were {self._dealer.deal.legal}."
        return Fault(Ending.ILLEGAL, "its answer was not a card or pass", detail)

    def _end_deal(self) -> None:
        dealer = self._dealer
        winner = dealer.match.winner
        for number, seat in enumerate(self.seats):
            if seat.remembers and number not in self.forgotten_by:
                endings = [dealer.deal_end(number)]
                if winner is not None:
                    endings.append(dealer.match_end(number, winner))
                seat.announce(*endings)
        if winner is None:
            self.to_move = dealer.start_deal().to_move
        else:
            self.result = Result(self._record(winner, Ending.PLAYED), self._movers)

    def forfeit(self, fault: Fault) -> Result:
        """End the match against the seat to move."""
        at_fault = self.to_move
        winner = 1 - at_fault % 2
        for number, seat in enumerate(self.seats):
            if number == at_fault:
                reason = f"this bot forfeited: {fault.reason}"
            elif seat.remembers and number not in self.forgotten_by:
                reason = f"seat {at_fault} forfeited ({fault.ending})"  # the rest may name cards
            else:
                continue
            seat.announce(self._dealer.match_end(number, winner, fault.ending, reason))
        record = self._record(winner, fault.ending)
        recorded = record["fault"] = FaultRecord(seat=at_fault, reason=fault.reason)
        if fault.ending is Ending.CRASH and (error := error_line(fault.detail)):
            recorded["error"] = error
        self.result = Result(record, self._movers, fault.detail, self.seats[at_fault].log)
        return self.result

    def _record(self, winner: int, ending: Ending) -> Record:
        settings = self._settings
        entrants = [seat.entrant for seat in self.seats]
        record: Record = {
            "format": FORMAT,
            "id": self.id,
            "players": settings.players,
            "target": settings.target,
            "seats": [entrant.name for entrant in entrants],
            "deals": list(map(deal_record, self._dealer.match.deals, self._dealer.decks)),
            "winner": winner,
            "ending": ending,
            "fault": None,
            "run": settings.run,
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "clock": {
                "move_time_ms": settings.clock.move_time_ms,
                "reserve_ms": settings.clock.reserve_ms,
            },
            "versions": [entrant.hash for entrant in entrants],
            "params": [entrant.values for entrant in entrants],
            "random_seeds": list(self._dealer.random_seeds),
            "think_us": self._think_us,
            "batched": self.batched,
            "paired": settings.paired,
            "notes": self._notes,
        }
        if self._values:
            record["values"] = self._values
        return record


def with_checked_values(
    note: str, given: Values, legal: Sequence[Move]
) -> tuple[str, dict[str, float]]:
    """Give a choice's note and values. Wrong values are dropped, and the note then says why."""
    try:
        return note, checked_values(given, legal)
    except ValueError as wrong:
        return f"No values, as {wrong}. {note}".rstrip(), {}


def deal_record(deal: Deal, deck: Sequence[Card]) -> DealRecord:
    tricks = [*deal.tricks, deal.trick]
    return {
        "leader": tricks[0].leader,
        "deck": " ".join(deck),
        "moves": " ".join([move.notation for trick in tricks for move in trick.moves]),
        "card_points": deal.card_points,
        "game_points": list(deal.game_points),
    }
