"""Chooses the matches whose turns every bot is given, and notes what a starter does on them."""

import runpy
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from random import Random
from typing import NamedTuple

from zsir import Ending, Move, Rank
from zsir.bots import greedy
from zsir.bots import random as random_bot
from zsir.dealing import Seed
from zsir_arena.authoring.new import example_bots
from zsir_arena.common.format import Format
from zsir_arena.copies.earlier_starters import STARTER_BEFORE_CALLS
from zsir_arena.records.format import Record
from zsir_arena.records.reader import parse_record
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.referee.match import MatchSettings, RefereedMatch
from zsir_arena.referee.solo_match import EmptySeat
from zsir_arena.store.divisions import Division
from zsir_arena.store.store import Store

TURNS = 600
"""Every bot is given about this many turns on which there is a choice."""
MOVE_CODES = {rank: code for code, rank in enumerate([*Rank, None])}
"""Suits never matter, so a move is noted by its rank. A pass has none."""
NO_MOVE = len(MOVE_CODES)
_MOST_TRIED = 200
_SHARE_AT_RANDOM = 0.25


class SeatOfMatch(NamedTuple):
    """These are one seat's turns in one match. Only those with a choice are noted."""

    record: Record
    seat: int
    starters_moves: bytes
    earlier_starters_moves: bytes
    """These are the moves of the starter as it was before it heeded calls."""
    random_moves: bytes

    @property
    def turns(self) -> int:
        return len(self.starters_moves)

    def match(self) -> RecordedMatch:
        return RecordedMatch(self.record, Path(), 1)

    def with_other_seeds(self) -> "SeatOfMatch":
        record = self.record.copy()
        seeds = record.get("random_seeds") or [0] * record["players"]
        record["random_seeds"] = [seed ^ 1 for seed in seeds]
        return self._replace(record=record)


def has_a_choice(legal: list[Move]) -> bool:
    return len({move.rank for move in legal}) > 1


def choose_turns(folder: Path, division: Division) -> list[SeatOfMatch]:
    """Take matches from all through the store. If it has too few, play some more."""
    starter = runpy.run_path(str(example_bots() / "python" / "bot.py"))["Bot"]().act
    earlier_starter = runpy.run_path(str(STARTER_BEFORE_CALLS))["act"]
    chosen, turns = list[SeatOfMatch](), 0
    with Store(folder) as whole:
        store = whole.of(division)
        format = store.format or Format()
        for record in chain(_stored(store), _newly_played(format)):
            seat = len(chosen) % format.players
            # Each bot has the division's present clock, and no match's id comes twice.
            record["id"] = str(len(chosen))
            record["clock"] = {
                "move_time_ms": format.clock.move_time_ms,
                "reserve_ms": format.clock.reserve_ms,
            }
            record["think_us"], record["notes"], record["values"] = [], {}, {}
            views = [view for view, _ in RecordedMatch(record, folder, 1).turns()]
            views = [view for view in views if view.seat == seat and has_a_choice(view.legal)]
            starters, earlier, randoms = (
                bytes(MOVE_CODES[act(view).rank] for view in views)
                for act in (starter, earlier_starter, random_bot.act)
            )
            chosen.append(SeatOfMatch(record, seat, starters, earlier, randoms))
            turns += len(views)
            if turns >= TURNS:
                break
    return chosen


def _stored(store: Store) -> Iterator[Record]:
    numbers = range(1, store.matches.last() + 1)
    for number in Random(0).sample(numbers, min(len(numbers), _MOST_TRIED)):
        if stored := store.matches.match(number):
            record = parse_record(stored.line)
            if record["ending"] == Ending.PLAYED:
                yield record


def _newly_played(format: Format) -> Iterator[Record]:
    """Yield matches of greedy's, with some moves at random so that the positions vary."""
    settings, rng = MatchSettings.of(format, seed=Seed("copies")), Random(0)
    for number in count():
        dealer = settings.dealer(number)
        match = RefereedMatch(dealer, settings, [EmptySeat()] * format.players)
        while not match.result:
            view = dealer.view(match.to_move)
            move = rng.choice(view.legal) if rng.random() < _SHARE_AT_RANDOM else greedy.act(view)
            match.play((move, move.call, "", "", {}), 0)
        yield match.result.record
