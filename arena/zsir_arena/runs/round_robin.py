"""A tournament's schedule: a round robin that plays only what the store lacks."""

from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import TypeVar

import trio

from zsir_arena.identity import Entrant
from zsir_arena.labels import public_labels
from zsir_arena.referee.format import Format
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

_Pair = tuple[Entrant, Entrant]


class RoundRobin(Scheduler):
    def __init__(
        self,
        store: Store,
        pool: Pool,
        field: Sequence[Entrant],
        format: Format,
        matches: int,
        gauntlet: Entrant | None,
    ) -> None:
        super().__init__(ResultWriter(store, _REST_SECONDS), pool)
        self._store = store
        self._format = format
        self._matches = matches
        self._out: set[int] = set()
        self._workers_lost = self._pairings_played = 0
        self._given_out = store.matches.played()
        labels = public_labels(store.bots.versions())
        self._field = [e if e.current else e._replace(name=labels[e]) for e in field]
        self._pairs = [
            pair for pair in pairings(self._field) if gauntlet in (None, *pair) and self._lack(pair)
        ]
        self._to_play = sum(map(self._lack, self._pairs))
        self._sweep: Iterator[tuple[int, _Pair]] = iter(())

    @property
    def total(self) -> int:
        """How many matches this run will have stored at its end."""
        return self._to_play - sum(self._lack(pair) for pair in self._pairs if self._is_out(pair))

    async def run(self) -> None:
        async with self.results.writing():
            async with trio.open_nursery() as nursery:
                for entrant in dict.fromkeys(chain(*self._pairs)):
                    nursery.start_soon(self._build, entrant)
            await super().run()

    def is_over(self) -> bool:
        return all(self._is_out(pair) or not self._lack(pair) for pair in self._pairs)

    def next_pairing(self) -> Pairing | None:
        """What a resting bot misses is left for the next sweep."""
        if len(self.playing) >= self._pool.size:
            return None
        for sweep in self._sweep, product(targets(self._matches), self._pairs):
            self._sweep = sweep
            for goal, pair in sweep:
                played = self._given_out[_key(pair)]
                if played < goal and all(map(self.is_rested, pair)) and self._may_play(pair):
                    self._given_out[_key(pair)] = goal
                    return Pairing(pair, self.results.numbers(goal - played, played))
        return None

    async def play(self, pairing: Pairing) -> None:
        await self.play_in_pool(pairing, Play(pairing.entrants, pairing.numbers, self._format))
        self._workers_lost, self._pairings_played = 0, self._pairings_played + 1
        if self._pairings_played % len(self._field) == 0:
            await trio.to_thread.run_sync(note_ratings, self._store)

    async def worker_lost(self, error: WorkerLost) -> None:
        self._workers_lost += 1
        if self._workers_lost >= _MOST_WORKERS_LOST:
            raise error
        say(f"Matches under way are void and will be replaced, as {error}")

    def ended(self, pairing: Pairing) -> None:
        self._given_out[_key(pairing.entrants)] -= len(pairing.numbers) - pairing.played
        for entrant in pairing.entrants:
            if (health := self.results.health[entrant.id]).failures >= _TRIES:
                self._fail(entrant, health.reason)

    async def _build(self, entrant: Entrant) -> None:
        if error := await prepare(self._pool, Build((entrant,))):
            self.results.note(entrant.id, error.trouble, error.output)
            self._fail(entrant, error.trouble)
        elif entrant.failure:
            self._store.bots.set_failure(entrant.id, "")

    def _may_play(self, pair: _Pair) -> bool:
        """A bot can also be retired or excluded while the tournament runs."""
        for entrant in () if self._is_out(pair) else pair:
            if (state := self._store.bots.version(entrant.id).state) != "active":
                self._out.add(entrant.id)
                say(f"{entrant.name} is out: it was {state}.")
        return not self._is_out(pair)

    def _fail(self, entrant: Entrant, failure: str) -> None:
        if entrant.id not in self._out:
            self._out.add(entrant.id)
            self._store.bots.set_failure(entrant.id, failure)
            say(f"{entrant.name} is out: it {failure}.")

    def _lack(self, pair: _Pair) -> int:
        return max(0, self._matches - self._given_out[_key(pair)])

    def _is_out(self, pair: _Pair) -> bool:
        return pair[0].id in self._out or pair[1].id in self._out


def _key(pair: _Pair) -> frozenset[int]:
    return frozenset((pair[0].id, pair[1].id))


_Bot = TypeVar("_Bot")
# Multiples of four, so that every seat leads equally often.
_FIRST_STEP = 20
_USUAL_STEP = 200


def targets(matches: int) -> Iterator[int]:
    """How many matches every pairing has after each pass.

    Short passes come first, for an early picture. Longer ones spend less on starting bots.
    """
    reached, longest = 0, max(_USUAL_STEP, matches // 64 * 4)
    while reached < matches:
        reached = min(matches, reached + min(max(_FIRST_STEP, 2 * reached), longest))
        yield reached


def pairings(bots: Sequence[_Bot]) -> Iterator[tuple[_Bot, _Bot]]:
    """Every pair once, in rounds in which nobody plays twice: the circle method."""
    seats = len(bots) + len(bots) % 2
    circle = list(range(seats))
    for _ in range(seats - 1):
        for one, other in zip(circle[: seats // 2], reversed(circle), strict=False):
            if max(one, other) < len(bots):
                yield bots[min(one, other)], bots[max(one, other)]
        circle.insert(1, circle.pop())
