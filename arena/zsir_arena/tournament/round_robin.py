"""A tournament's schedule: a round robin that plays only what the store lacks."""

from collections.abc import Sequence

import trio

from zsir_arena.authoring.pace import MeasurePace, Pace
from zsir_arena.common.errors import BotError
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import public_labels
from zsir_arena.common.notices import say
from zsir_arena.store.history import note_ratings
from zsir_arena.store.store import Store
from zsir_arena.tournament.closed_contest import ClosedContest
from zsir_arena.tournament.contest import Pairing
from zsir_arena.tournament.estimate import Estimate
from zsir_arena.tournament.pairs_left import Pair, PairsLeft
from zsir_arena.tournament.passes import Passes
from zsir_arena.workers.jobs import Play
from zsir_arena.workers.pool import Pool, prepare

_IDLE_SECONDS = 5.0  # for which a free table waits until every bot is built


class RoundRobin(ClosedContest):
    def __init__(
        self,
        store: Store,
        pool: Pool,
        field: Sequence[Entrant],
        format: Format,
        matches: int,
        gauntlet: Entrant | None,
        batches: bool = True,
    ) -> None:
        super().__init__(store, pool, say)
        self._format = format
        self._matches = matches
        self._batches = batches
        self._passes, self._estimate = Passes(matches), Estimate(format)
        self._pairings_played = 0
        labels = public_labels(store.bots.versions())
        self._field = [e if e.current else e._replace(name=labels[e]) for e in field]
        played, accounts = store.matches.wins.played(), store.bots.accounts()
        self._left = PairsLeft(self._field, matches, played, gauntlet, accounts)
        self._just_ended: list[Pair] = []
        self._unbuilt = dict.fromkeys(self._left.players())

    @property
    def total(self) -> int:
        """This run will have stored this many matches at its end."""
        return self._left.at_first - self._left.dropped()

    async def run(self) -> None:
        async with self.results.writing(), trio.open_nursery() as nursery:
            for entrant in self._unbuilt:
                nursery.start_soon(self._prepare, entrant)
            await self.wait_until(lambda: len(self._unbuilt) < self._pool.size)
            with trio.move_on_after(_IDLE_SECONDS):
                await self.wait_until(lambda: not self._unbuilt)
            await super().run()

    def is_over(self) -> bool:
        return not self._left.count()

    def next_to_play(self) -> Pairing | None:
        if len(self.playing) >= self._pool.size:
            return None
        running = self._just_ended.pop() if self._just_ended else ()
        ready = [
            entrant not in self._unbuilt and self.is_rested(entrant) for entrant in self._field
        ]
        while pair := self._left.next_pair(ready, running):
            if self._may_play(pair):
                played = self._left.played(pair)
                goal = self._passes.goal(played, self._estimate.match_seconds(pair))
                self._left.note_played(pair, goal)
                return Pairing(pair, self.results.numbers(goal - played, played))
        return None

    async def play_matches(self, pairing: Pairing) -> None:
        job = Play(pairing.entrants, pairing.numbers, self._format, self._batches)
        await self.play_in_pool(pairing, job)
        self._workers_lost, self._pairings_played = 0, self._pairings_played + 1
        if self._pairings_played % len(self._field) == 0:
            await trio.to_thread.run_sync(note_ratings, self._store)

    def take_out(self, entrant: Entrant) -> None:
        super().take_out(entrant)
        self._left.take_out(entrant)

    def ended(self, pairing: Pairing) -> None:
        pair = pairing.entrants[0], pairing.entrants[1]
        self._just_ended.append(pair)
        unplayed = len(pairing.numbers) - pairing.played
        self._left.note_played(pair, self._left.played(pair) - unplayed)
        super().ended(pairing)

    async def _prepare(self, entrant: Entrant) -> None:
        pace: Pace | BotError = Pace()
        if await self._build(entrant):
            pace = await prepare(self._pool, MeasurePace((entrant,), self._format, self._batches))
        if isinstance(pace, BotError):
            self.results.blame(entrant.id, pace)
        self._estimate.paces[entrant] = pace if isinstance(pace, Pace) else Pace()
        del self._unbuilt[entrant]
        if not self._unbuilt and self._left.count():
            say(self._estimate.describe(self._left, self._matches, self._pool.size))
        self.changed()
