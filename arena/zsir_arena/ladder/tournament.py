"""A round robin that plays only what the store lacks."""

from collections.abc import Callable, Iterator, Sequence

import trio

from zsir_arena.ladder.history import note_ratings
from zsir_arena.ladder.registry import Entered
from zsir_arena.ladder.rounds import pairings, targets
from zsir_arena.ladder.scorekeeper import Scorekeeper
from zsir_arena.ladder.store import Format, Store
from zsir_arena.referee.match import Result
from zsir_arena.stats.standings import public_labels
from zsir_arena.work.crew import Crew, WorkerLost, prepare
from zsir_arena.work.jobs import Play, Prepare

_TRIES = 3
_REST_SECONDS = 1.0
_MOST_WORKERS_LOST = 5  # in a row

_Pair = tuple[Entered, Entered]


class Tournament:
    def __init__(
        self,
        store: Store,
        field: Sequence[Entered],
        format: Format,
        matches: int,
        gauntlet: Entered | None,
        say: Callable[[str], None],
    ) -> None:
        self._store = store
        self._format = format
        self._matches = matches
        self._say = say
        self._keeper = Scorekeeper(store, _REST_SECONDS)
        self._out: set[int] = set()
        self._workers_lost = 0
        self._given_out = store.ledger.played()
        self._pairs = [
            pair for pair in pairings(field) if gauntlet in (None, *pair) and self._lack(pair) > 0
        ]
        self._to_play = sum(map(self._lack, self._pairs))
        told_apart = public_labels(entered.version for entered in store.registry.versions())
        self._names = {e.id: e.name if e.current else told_apart[e.version] for e in field}

    @property
    def stored(self) -> int:
        return self._keeper.stored

    @property
    def total(self) -> int:
        """How many matches this run will have stored at its end."""
        return self._to_play - sum(self._lack(pair) for pair in self._pairs if self._is_out(pair))

    async def play(self, crew: Crew) -> None:
        async with self._keeper.keeping():
            async with trio.open_nursery() as nursery:
                for entered in dict.fromkeys(entered for pair in self._pairs for entered in pair):
                    nursery.start_soon(self._prepare, crew, entered)
            goals = list(targets(self._matches))
            while left := [p for p in self._pairs if self._lack(p) > 0 and not self._is_out(p)]:
                await trio.sleep_until(min(map(self._rested_at, left)))
                await self._sweep(crew, ((pair, goal) for goal in goals for pair in left))

    async def _prepare(self, crew: Crew, entered: Entered) -> None:
        if error := await prepare(crew, Prepare(entered.entry())):
            self._keeper.note(entered.id, error.trouble, error.output)
            self._mark(entered, error.trouble)
        elif entered.failure:
            self._store.registry.set_failure(entered.id, "")

    async def _sweep(self, crew: Crew, steps: Iterator[tuple[_Pair, int]]) -> None:
        """What a resting bot misses is left for the next sweep."""
        busy, changed = 0, trio.lowlevel.ParkingLot()

        async def play(pair: _Pair, numbers: range) -> None:
            nonlocal busy
            await self._play(crew, pair, numbers)
            busy -= 1
            changed.unpark_all()

        async with trio.open_nursery() as nursery:
            for step, (pair, goal) in enumerate(steps):
                while busy >= crew.size:
                    with trio.move_on_after(1):  # a cluster can grow
                        await changed.park()
                self._follow_organiser(pair)
                played = self._given_out[_key(pair)]
                ready = not self._is_out(pair) and self._rested_at(pair) <= trio.current_time()
                if played < goal and ready:
                    self._given_out[_key(pair)], busy = goal, busy + 1
                    nursery.start_soon(play, pair, self._keeper.numbers(goal - played, played))
                    if step % len(self._names) == 0:
                        await trio.to_thread.run_sync(note_ratings, self._store)

    async def _play(self, crew: Crew, pair: _Pair, numbers: range) -> None:
        first, second = (entered.entry(self._names[entered.id]) for entered in pair)
        sides, unplayed = (pair[0].id, pair[1].id), len(numbers)

        def take(result: Result) -> None:
            nonlocal unplayed
            unplayed -= 1
            self._keeper.take(sides, result)

        try:
            played = await crew.run(Play((first, second), numbers, *self._format), take)
        except WorkerLost as lost:
            self._workers_lost += 1
            if self._workers_lost >= _MOST_WORKERS_LOST:
                raise
            self._say(f"Matches under way are void and will be replaced, as {lost}")
            return
        finally:
            self._given_out[_key(pair)] -= unplayed
        self._workers_lost = 0
        for entered, entry, output in zip(pair, (first, second), played.logs, strict=True):
            self._keeper.log(entered.id, output)
            if played.failure and played.failure.name == entry.name:
                self._keeper.blame(entered.id, played.failure)
            if (health := self._keeper.health[entered.id]).failures >= _TRIES:
                self._mark(entered, health.reason)

    def _follow_organiser(self, pair: _Pair) -> None:
        """A bot can be retired or excluded while the tournament runs."""
        for entered in pair:
            state = self._store.registry.version(entered.id).state
            if state != "active" and entered.id not in self._out:
                self._out.add(entered.id)
                self._say(f"{self._names[entered.id]} is out: it was {state}.")

    def _mark(self, entered: Entered, failure: str) -> None:
        if entered.id not in self._out:
            self._out.add(entered.id)
            self._store.registry.set_failure(entered.id, failure)
            self._say(f"{self._names[entered.id]} is out: it {failure}.")

    def _lack(self, pair: _Pair) -> int:
        return self._matches - self._given_out[_key(pair)]

    def _is_out(self, pair: _Pair) -> bool:
        return pair[0].id in self._out or pair[1].id in self._out

    def _rested_at(self, pair: _Pair) -> float:
        return max(self._keeper.health[entered.id].resting_until for entered in pair)


def _key(pair: _Pair) -> frozenset[int]:
    return frozenset((pair[0].id, pair[1].id))
