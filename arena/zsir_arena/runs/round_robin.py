"""A tournament's schedule: a round robin that plays only what the store lacks."""

from collections.abc import Sequence
from itertools import chain

import trio

from zsir_arena.authoring.pace import MeasurePace, Pace
from zsir_arena.errors import BotError
from zsir_arena.identity import Entrant
from zsir_arena.labels import public_labels, with_id
from zsir_arena.referee.format import Format
from zsir_arena.runs.estimate import Estimate, Pair
from zsir_arena.runs.passes import Passes, pairings
from zsir_arena.runs.results import ResultWriter
from zsir_arena.runs.scheduler import Pairing, Scheduler
from zsir_arena.store.history import note_ratings
from zsir_arena.store.store import Store
from zsir_arena.text import say
from zsir_arena.workers.jobs import Build, Play
from zsir_arena.workers.pool import Pool, WorkerLost, prepare

_TRIES = 3
_REST_SECONDS = 1.0
_MOST_WORKERS_LOST = 5  # in a row
_IDLE_SECONDS = 5.0  # for which a free table waits until every bot is built


class RoundRobin(Scheduler):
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
        self._out: set[int] = set()
        self._workers_lost = self._pairings_played = 0
        self._given_out = store.matches.played()
        labels = public_labels(store.bots.versions())
        self._field = [e if e.current else e._replace(name=labels[e]) for e in field]
        self._pairs = [
            pair for pair in pairings(self._field) if gauntlet in (None, *pair) and self._lack(pair)
        ]
        self._to_play = sum(map(self._lack, self._pairs))
        self._this_pass: dict[Pair, None] = {}
        self._just_ended: list[Pair] = []
        self._unbuilt = dict.fromkeys(chain(*self._pairs))

    @property
    def total(self) -> int:
        """How many matches this run will have stored at its end."""
        return self._to_play - sum(self._lack(pair) for pair in self._pairs if self._is_out(pair))

    async def run(self) -> None:
        async with self.results.writing(), trio.open_nursery() as nursery:
            for entrant in self._unbuilt:
                nursery.start_soon(self._prepare, entrant)
            await self.wait_until(lambda: len(self._unbuilt) < self._pool.size)
            with trio.move_on_after(_IDLE_SECONDS):
                await self.wait_until(lambda: not self._unbuilt)
            await super().run()

    def is_over(self) -> bool:
        return all(self._is_out(pair) or not self._lack(pair) for pair in self._pairs)

    def next_pairing(self) -> Pairing | None:
        """What a resting bot misses is left for a later pass."""
        if len(self.playing) >= self._pool.size:
            return None
        running = set(self._just_ended.pop() if self._just_ended else ())
        while (free := self._this_pass) or (free := self._begin_pass()):
            # A worker keeps its last bots running, and a start costs as much as many matches.
            pair = next((pair for pair in free if running.intersection(pair)), next(iter(free)))
            del free[pair]
            if self._is_free(pair) and self._may_play(pair):
                played = self._given_out[_key(pair)]
                goal = self._passes.goal(played, self._estimate.match_seconds(pair))
                self._given_out[_key(pair)] = goal
                return Pairing(pair, self.results.numbers(goal - played, played))
        return None

    def _begin_pass(self) -> dict[Pair, None]:
        """Of the pairs that are furthest behind."""
        free = filter(self._is_free, self._pairs)
        goals = {pair: self._passes.next_target(self._given_out[_key(pair)]) for pair in free}
        lowest = min(goals.values(), default=0)
        self._this_pass = {pair: None for pair, goal in goals.items() if goal == lowest}
        return self._this_pass

    def _is_free(self, pair: Pair) -> bool:
        wanted = self._lack(pair) and not self._is_out(pair)
        return bool(wanted) and all(e not in self._unbuilt and self.is_rested(e) for e in pair)

    async def play(self, pairing: Pairing) -> None:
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
        self._given_out[_key(pairing.entrants)] -= len(pairing.numbers) - pairing.played
        for entrant in pairing.entrants:
            if (health := self.results.health[entrant.id]).failures >= _TRIES:
                self._fail(entrant, health.reason)

    async def _prepare(self, entrant: Entrant) -> None:
        pace: Pace | BotError = Pace()
        if error := await prepare(self._pool, Build((entrant,))):
            self.results.note(entrant.id, error.trouble, error.detail)
            self._fail(entrant, error.reason)
        else:
            if entrant.failure:
                self._store.bots.set_failure(entrant.id, "")
            pace = await prepare(self._pool, MeasurePace((entrant,), self._format, self._batches))
        if isinstance(pace, BotError):
            self.results.blame(entrant.id, pace)
        self._estimate.paces[entrant] = pace if isinstance(pace, Pace) else Pace()
        del self._unbuilt[entrant]
        if not self._unbuilt and (pairs := [p for p in self._pairs if not self._is_out(p)]):
            played = {pair: self._given_out[_key(pair)] for pair in pairs}
            say(self._estimate.describe(played, self._matches, self._pool.size))
        self.changed()

    def _may_play(self, pair: Pair) -> bool:
        """A bot can also be retired or excluded while the tournament runs."""
        for entrant in () if self._is_out(pair) else pair:
            if (state := self._store.bots.version(entrant.id).state) != "active":
                self._out.add(entrant.id)
                say(f"{with_id(entrant)} is out: it was {state}.")
        return not self._is_out(pair)

    def _fail(self, entrant: Entrant, failure: str) -> None:
        if entrant.id not in self._out:
            self._out.add(entrant.id)
            self._store.bots.set_failure(entrant.id, failure)
            say(f"{with_id(entrant)} is out: it {failure}.")

    def _lack(self, pair: Pair) -> int:
        return max(0, self._matches - self._given_out[_key(pair)])

    def _is_out(self, pair: Pair) -> bool:
        return pair[0].id in self._out or pair[1].id in self._out


def _key(pair: Pair) -> frozenset[int]:
    return frozenset((pair[0].id, pair[1].id))
