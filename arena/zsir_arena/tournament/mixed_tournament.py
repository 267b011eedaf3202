"""A mixed tournament's schedule: tables of four, until each bot has played its matches."""

from collections.abc import Sequence
from random import randrange

import numpy as np
import trio

from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.common.notices import say
from zsir_arena.stats.accounts import account_of
from zsir_arena.store.history import note_ratings
from zsir_arena.store.store import Store
from zsir_arena.store.wins import results_of
from zsir_arena.tournament.closed_contest import ClosedContest
from zsir_arena.tournament.contest import EVERY_PARTNER, Pairing
from zsir_arena.tournament.mixed_tables import TOO_FEW, MixedTables
from zsir_arena.workers.jobs import Play
from zsir_arena.workers.pool import Pool


class MixedTournament(ClosedContest):
    def __init__(
        self,
        store: Store,
        pool: Pool,
        field: Sequence[Entrant],
        format: Format,
        matches: int,
        batches: bool,
    ) -> None:
        super().__init__(store, pool, say)
        self._field = field
        self._format = format
        self._batches = batches
        self._places = {entrant.id: place for place, entrant in enumerate(field)}
        self._tables = _tables_left(store, field, matches)
        self._given_out = self._tables_played = 0

    @property
    def total(self) -> int:
        """This run will have stored about this many matches at its end."""
        return self._given_out + self._tables.count()

    @property
    def can_fill_a_table(self) -> bool:
        return self._tables.can_fill_a_table

    async def run(self) -> None:
        async with self.results.writing():
            if self._tables.count():
                async with trio.open_nursery() as nursery:
                    for entrant in self._field:
                        nursery.start_soon(self._build, entrant)
                await super().run()
        if not self._tables.can_fill_a_table:
            say(TOO_FEW)

    def take_out(self, entrant: Entrant) -> None:
        super().take_out(entrant)
        self._tables.take_out(self._places[entrant.id])

    def is_over(self) -> bool:
        return not self._tables.count()

    def next_to_play(self) -> Pairing | None:
        if len(self.playing) >= self._pool.size:
            return None
        ready = np.array(list(map(self.is_rested, self._field)))
        while chosen := self._tables.next_table(ready):
            table, matches = chosen
            entrants = tuple(self._field[place] for place in table)
            if self._may_play(entrants):
                self._given_out += matches
                return Pairing(entrants, self.results.numbers(matches, randrange(4)), EVERY_PARTNER)
            self._tables.note_played(table, -matches)
        return None

    async def play_matches(self, pairing: Pairing) -> None:
        for numbers in pairing.parts():
            job = Play(pairing.lineup, numbers, self._format, self._batches)
            await self.play_in_pool(pairing, job)
        self._workers_lost, self._tables_played = 0, self._tables_played + 1
        if self._tables_played % len(self._field) == 0:
            await trio.to_thread.run_sync(note_ratings, self._store)

    def ended(self, pairing: Pairing) -> None:
        unplayed = len(pairing.numbers) - pairing.played
        self._given_out -= unplayed
        self._tables.note_played([self._places[e.id] for e in pairing.entrants], -unplayed)
        super().ended(pairing)


def _tables_left(store: Store, field: Sequence[Entrant], matches: int) -> MixedTables:
    results = results_of(store.matches.wins.rows(), store.bots.versions())
    places = {entrant.id: place for place, entrant in enumerate(field)}
    # Those who no longer play share a last place, which is then left off.
    place = np.array([places.get(entrant.id, len(field)) for entrant in results.entrants], np.int64)
    played, met = np.zeros(len(field) + 1), np.zeros((len(field) + 1, len(field) + 1))
    played[place] = results.matches_by_entrant
    pairs = results.pairs
    met[place[pairs.later], place[pairs.earlier]] = pairs.later_won + pairs.earlier_won
    accounts = store.bots.accounts()
    owners = [account_of(entrant.id, accounts) for entrant in field]
    return MixedTables(matches, played[:-1], (met + met.T)[:-1, :-1], owners, results.matches)
