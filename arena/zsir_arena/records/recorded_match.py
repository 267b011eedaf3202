"""Deals a recorded match again, to give each move with the view that its mover saw."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from zsir import Match, Move, View
from zsir.cards import cards
from zsir.dealer import Dealer
from zsir.unparsed import parse_turn
from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.records import reader
from zsir_arena.records.files import one_file
from zsir_arena.records.format import Record
from zsir_arena.records.reader import BadRecord
from zsir_arena.records.replay import Step, movers, replay

_MOST_LISTED = 10


class RecordedMatch:
    """This is one match from a file of records. The keys of its record are its attributes."""

    def __init__(self, record: Record, file: Path, line: int) -> None:
        self.record = record
        """This is the whole record, as a dict."""
        self.file, self.line = file, line

    def __getattr__(self, key: str) -> Any:
        if key not in Record.__annotations__:
            raise AttributeError(f"a record has no key {key!r}")
        return self.record.get(key, True if key == "rated" else None)

    def __repr__(self) -> str:
        return f"<match {self.id} of {', '.join(self.seats)}>"

    def steps(self) -> list[Step]:
        """Return every move, replayed. Raise `ArenaError` if the record breaks the rules."""
        try:
            return list(replay(self.record))
        except BadRecord as bad:
            raise bad.at(self.file, self.line) from None

    def movers(self) -> list[int]:
        """Return the seat of each move. This checks what `steps` does, and is quicker."""
        try:
            return movers(self.record)
        except BadRecord as bad:
            raise bad.at(self.file, self.line) from None

    def dealer(self, random_seeds: Sequence[int] = ()) -> Dealer:
        """Return a dealer that deals this match again, with the recorded seeds or those given."""
        deals = self.record["deals"]
        match = Match(self.players, self.target, deals[0]["leader"])
        seeds = random_seeds or self.random_seeds or [0] * self.players
        if not all(0 <= number < 2**32 for number in (*seeds, *(self.clock or {}).values())):
            bad = BadRecord(
                'to deal it again, "clock" and "random_seeds" must fit 32 bits unsigned'
            )
            raise bad.at(self.file, self.line)
        return Dealer(match, self.id, [cards(deal["deck"]) for deal in deals], seeds)

    def turns(self) -> Iterator[tuple[View, Move]]:
        """Yield each view that a seat was given, with the move that it then made."""
        steps, dealer, think_us = self.steps(), self.dealer(), iter(self.think_us or ())
        clocks = [Clock(**self.clock or {})] * self.players
        notes, values = self.notes or {}, self.values or {}
        for number, seat, move, *_ in steps:
            if number == 1 or dealer.deal.over:
                dealer.start_deal()
            view = View(parse_turn(dealer.turn(clocks[seat])))
            told = move.with_note(notes[str(number)]) if str(number) in notes else move
            if given := values.get(str(number)):
                told = told.with_values({m: given[m] for m in view.legal if m in given})
            yield view, told
            dealer.play(move)
            clocks[seat] = clocks[seat].after(next(think_us, 0))


def read_records(file: Path | str, *, strict: bool = False) -> Iterator[RecordedMatch]:
    """Yield the matches in a file of records or in a run's folder, one at a time.

    A last line that is cut off is left out with a remark, or is an error if it is `strict`.
    """
    path = one_file(Path(file))
    for line, record in reader.read_records(path, strict):
        yield RecordedMatch(record, path, line)


def find_match(file: Path, match_id: str | None, run: str | None = None) -> RecordedMatch:
    return choose_match(read_records(file), file, match_id, run)


def choose_match(
    matches: Iterable[RecordedMatch], source: Path | str, match_id: str | None, run: str | None
) -> RecordedMatch:
    """Return the match with this id, or the first if no id is given.

    `run` is the start of the id of the run that it must belong to.
    """
    first_id: str | None = None
    last_id: str | None = None
    found: dict[str, RecordedMatch] = {}
    try:
        for match in matches:
            if (match.run or "").startswith(run or ""):
                if match_id is None:
                    return match
                if match.id == match_id:
                    found.setdefault(match.run or str(match.deals), match)
                if first_id is None:
                    first_id = match.id
                last_id = match.id
    except ArenaError:
        if not found:  # a bad line after the wanted match does not matter
            raise
    if len(found) > 1:
        raise _ambiguous(list(found.values()), source)
    if not found:
        span = "" if first_id is None else f" Its first is {first_id}, and its last {last_id}."
        raise ArenaError(f"{source} has no {_describe_wanted(match_id, run)}.{span}")
    (match,) = found.values()
    return match


def _describe_wanted(match_id: str | None, run: str | None) -> str:
    if match_id and run:
        return f"match {match_id} of the run {run}"
    if match_id:
        return f"match {match_id}"
    return f"run {run}" if run else "match"


def _ambiguous(namesakes: list[RecordedMatch], source: Path | str) -> UsageError:
    def choice(match: RecordedMatch) -> str:
        how = f"--run {match.run[:40]}" if match.run else "one has no run: copy its line to a file"
        return f"\n    {how}  ({' v '.join(match.seats[:2])}, {match.time or 'at no given time'})"

    first, choices = namesakes[0], "".join(map(choice, namesakes[:_MOST_LISTED]))
    return UsageError(
        f"{len(namesakes)} matches in {source} have the id {first.id}. Say which:{choices}"
    )
