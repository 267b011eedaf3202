"""Keeps a ladder's tables busy for as long as there is something to learn."""

from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from functools import partial
from random import Random, randrange

import trio

from zsir_arena.errors import BotError, first_error
from zsir_arena.ladder.matchmaking import Matchmaker
from zsir_arena.ladder.registry import Entered
from zsir_arena.ladder.scorekeeper import Scorekeeper
from zsir_arena.referee.match import Result, Terms
from zsir_arena.referee.seat import Seat
from zsir_arena.series import Enough, play_series
from zsir_arena.serving.config import Config
from zsir_arena.serving.guests import Absent, Guest
from zsir_arena.serving.house import MOST_SEATS, House
from zsir_arena.serving.watch import Watch
from zsir_arena.work.crew import Crew, WorkerLost
from zsir_arena.work.jobs import Play

# A pairing ends with the match that passes either limit, so that a newcomer soon gets a table.
_PAIRING_MATCHES = 40
_PAIRING_SECONDS = 5.0
_PAUSE_SECONDS = 0.025


class Pairings:
    def __init__(
        self,
        config: Config,
        keeper: Scorekeeper,
        crew: Crew,
        house: House,
        guests: Callable[[], Mapping[str, Guest]],
        is_active: Callable[[Entered], bool],
        watch: Watch,
    ) -> None:
        self.matchmaker = Matchmaker(config.settled_within, config.most_matches, Random())
        self.hosted: dict[int, Entered] = {}
        self.playing: list[Entered] = []
        self._config = config
        self._keeper = keeper
        self._crew = crew
        self._house = house
        self._guests = guests
        self._is_active = is_active
        self._watch = watch
        self._changed = trio.Event()
        self._tables = [0, 0, 0]  # by how many of the two bots are remote

    def changed(self) -> None:
        self._changed.set()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            while True:
                self._changed = trio.Event()
                while self._start_one(nursery):
                    self._watch.tables.set(sum(self._tables))
                    await trio.sleep(_PAUSE_SECONDS)  # spread out, so that moves do not queue
                self._watch.tables.set(sum(self._tables))
                await self._changed.wait()
                await trio.sleep(_PAUSE_SECONDS)

    def _start_one(self, nursery: trio.Nursery) -> bool:
        remote_room = sum(self._tables[1:]) < self._config.remote_tables
        room = [
            self._tables[0] < self._crew.size,
            remote_room and self._tables[1] < MOST_SEATS,
            remote_room,
        ]
        guests = {
            guest.entered.id: guest
            for guest in (self._guests().values() if remote_room else ())
            if guest.entered and guest.free
        }
        field = {number: guest.entered for number, guest in guests.items() if guest.entered}
        field |= self.hosted if any(room[:2]) else {}
        now, health = trio.current_time(), self._keeper.health

        def may_meet(one: int, other: int) -> bool:
            owner = field[one].owner
            apart = not owner or owner != field[other].owner
            return apart and room[(one in guests) + (other in guests)]

        free = [number for number in field if health[number].resting_until <= now]
        if not (pair := self.matchmaker.pair(free, may_meet)):
            return False
        if out := [n for n in pair if n not in guests and not self._is_active(field[n])]:
            del self.hosted[out[0]]  # since the last review
            return True
        seated = [guests.get(number) for number in pair]
        for guest in filter(None, seated):
            guest.seated = True
        self._tables[sum(map(bool, seated))] += 1
        self.playing += field[pair[0]], field[pair[1]]
        nursery.start_soon(self._play, (field[pair[0]], field[pair[1]]), seated)
        return True

    async def _play(self, pair: tuple[Entered, Entered], guests: list[Guest | None]) -> None:
        # The first lead is drawn, since a pairing may end after any match.
        numbers = self._keeper.numbers(_PAIRING_MATCHES, played=randrange(4))
        try:
            if any(guests):
                await self._play_here(pair, guests, numbers)
            else:
                await self._play_hosted(pair, numbers)
        except* (Absent, BotError, WorkerLost) as raised:  # even along with a cancellation
            error = first_error(raised)
            if isinstance(error, BotError):
                self._blame(pair, error)
            elif isinstance(error, WorkerLost):
                self._watch.log("worker lost", reason=str(error))
                await trio.sleep(1)
        finally:
            self._tables[sum(map(bool, guests))] -= 1
            for entered in pair:
                self.playing.remove(entered)
            for guest in filter(None, guests):
                guest.seated = False
                guest.session.changed()
            self.changed()

    async def _play_hosted(self, pair: tuple[Entered, Entered], numbers: range) -> None:
        entries = pair[0].entry(), pair[1].entry()
        job = Play(entries, numbers, *self._config.format, batches=False, seconds=_PAIRING_SECONDS)

        def take(result: Result) -> None:
            if not all(map(self._is_active, pair)):
                raise Absent
            self._take(pair, result)

        played = await self._crew.run(job, take)
        for entered, output in zip(pair, played.logs, strict=True):
            self._keeper.log(entered.id, output)
        if played.failure:
            raise played.failure

    async def _play_here(
        self, pair: tuple[Entered, Entered], guests: list[Guest | None], numbers: range
    ) -> None:
        end = trio.current_time() + _PAIRING_SECONDS

        def take(result: Result) -> None:
            fault = result.record["fault"]
            if fault and (guest := guests[fault["seat"]]) and guest.revoked:
                raise Enough  # the ladder cut this match short, so it is void
            self._take(pair, result)
            if fault or trio.current_time() >= end or not all(map(self._is_active, pair)):
                raise Enough

        async with AsyncExitStack() as stack:
            seats: list[Seat] = []
            for entered, guest in zip(pair, guests, strict=True):
                hosted = partial(self._house.seat, log=partial(self._keeper.log, entered.id))
                seats.append(guest or await stack.enter_async_context(hosted(entered.entry())))
            await play_series([seats], numbers, Terms(*self._config.format), take, lambda _: None)

    def _take(self, pair: tuple[Entered, Entered], result: Result) -> None:
        record = result.record
        self._keeper.take((pair[0].id, pair[1].id), result)
        self._watch.matches.inc()
        if fault := record["fault"]:
            self._watch.forfeits.labels(record["ending"]).inc()
            self._watch.log("forfeit", bot=record["seats"][fault["seat"]], reason=fault["reason"])

    def _blame(self, pair: tuple[Entered, Entered], error: BotError) -> None:
        for entered in pair:
            if entered.name == error.name:
                self._keeper.blame(entered.id, error)
