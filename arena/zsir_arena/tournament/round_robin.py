"""A tournament's schedule: a round robin that plays only what the store lacks."""

from collections.abc import Sequence

import trio

from zsir_arena.authoring.pace import MeasurePace, Pace
from zsir_arena.common.errors import ArenasFault, BotError
from zsir_arena.common.failure import FailureKind
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import public_labels, with_id
from zsir_arena.common.notices import say
from zsir_arena.store.history import note_ratings
from zsir_arena.store.results import ResultWriter
from zsir_arena.store.store import Store
from zsir_arena.tournament.contest import Contest, Pairing
from zsir_arena.tournament.estimate import Estimate
from zsir_arena.tournament.pairs_left import Pair, PairsLeft
from zsir_arena.tournament.passes import Passes
from zsir_arena.workers.jobs import Build, Play
from zsir_arena.workers.pool import Pool, WorkerLost, prepare

_TRIES = 3
_REST_SECONDS = 1.0
_MOST_WORKERS_LOST = 5  # in a row
_IDLE_SECONDS = 5.0  # for which a free table waits until every bot is built


class RoundRobin(Contest):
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
        super().__init__(ResultWriter(store, _REST_SECONDS), pool)
        self._store = store
        self._format = format
        self._matches = matches
        self._batches = batches
        self._passes, self._estimate = Passes(matches), Estimate(format)
        self._workers_lost = self._pairings_played = 0
        labels = public_labels(store.bots.versions())
        self._field = [e if e.current else e._replace(name=labels[e]) for e in field]
        played, accounts = store.matches.played(), store.bots.accounts()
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

    async def worker_lost(self, error: WorkerLost) -> None:
        self._workers_lost += 1
        if self._workers_lost >= _MOST_WORKERS_LOST:
            raise error
        say(f"Matches under way are void and will be replaced, as {error}")

    def ended(self, pairing: Pairing) -> None:
        self._just_ended.append(pairing.entrants)
        unplayed = len(pairing.numbers) - pairing.played
        self._left.note_played(pairing.entrants, self._left.played(pairing.entrants) - unplayed)
        for entrant in pairing.entrants:
            health = self.results.health[entrant.id]
            if health.failures >= _TRIES:
                self._fail(entrant, health.reason, health.kind)

    async def _prepare(self, entrant: Entrant) -> None:
        pace: Pace | BotError = Pace()
        built = await prepare(self._pool, Build((entrant,)))
        if isinstance(built, ArenasFault):
            self._left.take_out(entrant)
            self._store.bots.note_prepared(entrant.id, held=built.trouble)
            say(f"{with_id(entrant)} is held, through no fault of its own: it {built.trouble}.")
        elif isinstance(built, BotError):
            self.results.note(entrant.id, built.trouble, built.detail)
            self._fail(entrant, built.reason, built.failure.kind)
        else:
            if entrant.failure or entrant.held or built != entrant.remark:
                self._store.bots.note_prepared(entrant.id, remark=built)
            pace = await prepare(self._pool, MeasurePace((entrant,), self._format, self._batches))
        if isinstance(pace, BotError):
            self.results.blame(entrant.id, pace)
        self._estimate.paces[entrant] = pace if isinstance(pace, Pace) else Pace()
        del self._unbuilt[entrant]
        if not self._unbuilt and self._left.count():
            say(self._estimate.describe(self._left, self._matches, self._pool.size))
        self.changed()

    def _may_play(self, pair: Pair) -> bool:
        """A bot can also be retired or excluded while the tournament runs."""
        for entrant in pair:
            state = self._store.bots.version(entrant.id).state
            if state != "active":
                self._left.take_out(entrant)
                say(f"{with_id(entrant)} is out: it was {state}.")
        return all(map(self._left.is_in, pair))

    def _fail(self, entrant: Entrant, failure: str, kind: FailureKind) -> None:
        if self._left.is_in(entrant):
            self._left.take_out(entrant)
            self._store.bots.set_failure(entrant.id, failure, kind)
            say(f"{with_id(entrant)} is out: it {failure}.")
