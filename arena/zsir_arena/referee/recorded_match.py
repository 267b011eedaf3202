"""Deals a recorded match again, to give each move with the view that its mover saw."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zsir import Match, Move, View
from zsir.cards import cards
from zsir.dealer import Dealer
from zsir.v1 import referee_pb2 as pb
from zsir_arena.errors import ArenaError
from zsir_arena.records import reader
from zsir_arena.records.format import Record
from zsir_arena.records.reader import BadRecord
from zsir_arena.records.replay import Step, replay
from zsir_arena.referee.clock import Clock


class RecordedMatch:
    """One match of a file of records. The keys of its record are its attributes."""

    def __init__(self, record: Record, file: Path, line: int) -> None:
        self.record = record
        """As a dict."""
        self._place = file, line

    def __getattr__(self, key: str) -> Any:
        if key not in Record.__annotations__:
            raise AttributeError(f"a record has no key {key!r}")
        return self.record.get(key, True if key == "rated" else None)

    def __repr__(self) -> str:
        return f"<match {self.id} of {', '.join(self.seats)}>"

    def steps(self) -> list[Step]:
        """Raises `ArenaError` if the record breaks the rules."""
        try:
            return list(replay(self.record))
        except BadRecord as bad:
            raise bad.at(*self._place) from None

    def dealer(self) -> Dealer:
        deals = self.record["deals"]
        match = Match(self.players, self.target, deals[0]["leader"])
        seeds = self.random_seeds or [0] * self.players
        if not all(0 <= number < 2**32 for number in (*seeds, *(self.clock or {}).values())):
            bad = BadRecord(
                'to deal it again, "clock" and "random_seeds" must fit 32 bits unsigned'
            )
            raise bad.at(*self._place)
        return Dealer(match, self.id, [cards(deal["deck"]) for deal in deals], seeds)

    def turns(self) -> Iterator[tuple[View, Move]]:
        """Each move that was made, after the view that it was made from."""
        steps, dealer, think_us = self.steps(), self.dealer(), iter(self.think_us or ())
        clocks, notes = [Clock(**self.clock or {})] * self.players, self.notes or {}
        for number, seat, move, *_ in steps:
            if number == 1 or dealer.deal.over:
                dealer.start_deal()
            view = View(pb.Turn.FromString(dealer.turn(clocks[seat])))
            yield view, move.with_note(notes[str(number)]) if str(number) in notes else move
            dealer.play(move)
            clocks[seat] = clocks[seat].after(next(think_us, 0))


def read_records(file: Path | str) -> Iterator[RecordedMatch]:
    """The matches in a file of records, one at a time."""
    for line, record in reader.read_records(Path(file)):
        yield RecordedMatch(record, Path(file), line)


def find_match(file: Path, match_id: str | None) -> RecordedMatch:
    """The first with this id, or the first of all."""
    ids: list[str] = []
    for match in read_records(file):
        if match_id in (None, match.id):
            return match
        ids[1:] = [match.id]
    raise ArenaError(
        f"{file} has no match {match_id}. Its first is {ids[0]}, and its last {ids[-1]}."
    )
