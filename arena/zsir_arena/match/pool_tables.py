"""Plays the matches against a pool at the tables of `zsir match`.

Each lineup has processes of its own. So none sees a deck twice, and a bot that learns from match to
match meets only one rival. A table plays a share of the matches one lineup after another, so it
still has one bot thinking at a time.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import trio

from zsir_arena.common.notices import say
from zsir_arena.launch.program import Program
from zsir_arena.launch.resource_use import ResourceUse
from zsir_arena.match.tables import Tables
from zsir_arena.referee.blame import Blame
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.order import Order
from zsir_arena.referee.seat import Seat
from zsir_arena.referee.series import Enough
from zsir_arena.referee.table import BatchSize, Table
from zsir_arena.workers.jobs import Play, Played, Report
from zsir_arena.workers.kept_bots import KeptBots


class _OneLineupsOrder(Order[Result]):
    """Hands out match numbers that are not consecutive."""

    def __init__(self, numbers: range, report: Callable[[Result], None]) -> None:
        super().__init__(range(len(numbers)), report)
        self._numbers = numbers

    def take(self, most: int) -> range:
        places = super().take(most)
        return self._numbers[places.start : places.stop]

    def finish(self, number: int, result: Result) -> None:
        super().finish(self._numbers.index(number), result)


class _Lineups:
    def __init__(self, seats: tuple[Seat, ...], players: int) -> None:
        self._lineups = [seats[at : at + players] for at in range(0, len(seats), players)]
        self._batch_sizes = defaultdict[int, dict[str, BatchSize]](dict)

    async def play(self, numbers: range, settings: MatchSettings, report: Report) -> None:
        """Play these matches. Given none, start all the bots."""
        lineups = len(self._lineups)
        for at, seats in enumerate(self._lineups):
            own = numbers[(at - numbers.start) % lineups :: lineups]
            if own or not numbers:
                order = _OneLineupsOrder(own, report)
                await Table(seats, settings, order, say, batch_sizes=self._batch_sizes[at]).play()


_lineups_of_a_worker = cache(_Lineups)  # which keeps the sizes of batches from share to share


@dataclass(frozen=True)
class _PlayLineups(Play):
    """Its `bots` are those at each seat of each lineup."""

    settings: MatchSettings

    async def run(self, bots: KeptBots, report: Report) -> Played:
        seats = await bots.seat(self.bots, False, self.batches, Blame())
        lineups = _lineups_of_a_worker(tuple(seats), self.settings.players)
        with suppress(Enough):
            await lineups.play(self.numbers, self.settings, report)
        measured = seats if self.measures_memory else ()
        return Played(resource_use=[ResourceUse.of([seat]) for seat in measured])


class PoolTables(Tables):
    _shortest_seconds = 0.4  # a share is divided among the lineups, and each needs full batches

    def _job_for(self, bots: Sequence[Program], batches: bool) -> Play:
        return _PlayLineups(
            bots, range(0), self._settings, batches, measures_memory=bool(self._note_use)
        )

    async def _play_at_the_first(self, seats: Sequence[Seat]) -> None:
        lineups, size = _Lineups(tuple(seats), self._settings.players), 1
        await lineups.play(range(0), self._settings, self._finish)
        while not self._order.all_taken:
            await self._order.wait_for_room()
            # It takes no more than its part of what remains, so that the tables finish together.
            part = self._order.left // (1 + len(self._workers))
            if numbers := self._order.take(max(1, min(size, part))):
                began = trio.current_time()
                await lineups.play(numbers, self._settings, self._finish)
                size = self._pace_size(len(numbers), trio.current_time() - began)
