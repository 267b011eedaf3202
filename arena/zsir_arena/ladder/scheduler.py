"""A division's schedule: keeps its tables busy for as long as there is something to learn."""

from collections import Counter
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from random import Random, randrange, sample

import trio

from zsir_arena.common.errors import BotError
from zsir_arena.common.identity import Entrant
from zsir_arena.ladder.config import DivisionConfig
from zsir_arena.ladder.machine import Machine
from zsir_arena.ladder.matchmaking import Matchmaker
from zsir_arena.ladder.remote_bots import RemoteBot, RemoteBots
from zsir_arena.ladder.tables import Share
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.seat import Seat
from zsir_arena.referee.series import Enough, play_series
from zsir_arena.store.activity import Doing
from zsir_arena.store.store import Store
from zsir_arena.tournament.contest import EVERY_PARTNER, Absent, Contest, Pairing
from zsir_arena.workers.jobs import Build, Play
from zsir_arena.workers.kept_bots import worker_seating
from zsir_arena.workers.pool import WorkerLost, prepare

# A pairing ends with the match that passes either limit, so that a newcomer soon gets a table.
_PAIRING_MATCHES = 40
_MIXED_MATCHES = 72
_PAIRING_SECONDS = 5.0
# Hosted bots that face remote ones mostly wait, so they share cores and take turns to think.
_MOST_HOSTED_SEATS = 6


@dataclass
class LadderScheduler(Contest):
    _pool: Share
    _reader: Store
    _config: DivisionConfig
    _machine: Machine
    _remote_bots: RemoteBots
    pause_seconds = 0.025  # spread out, so that moves do not queue

    def __post_init__(self) -> None:
        super().__post_init__()
        self.matchmaker = Matchmaker(
            self._config.settled_within, self._config.most_matches, Random()
        )
        self.hosted: dict[int, Entrant] = {}
        self.has_ended = False
        self._building: set[int] = set()
        self._cache = self._machine.cache.with_memory(self._config.memory_bytes)
        self._builders, self._monitor = self._machine.builders, self._machine.monitor
        self._remote: dict[Pairing, dict[int, RemoteBot]] = {}  # by the versions' ids
        self._remote_bots.on_free = self.changed

    def host(self, entrants: Sequence[Entrant], nursery: trio.Nursery) -> None:
        """Let these entrants play from now on. None of them holds a table until it is built."""
        on_a_cluster = self._machine.has_cluster  # whose workers build for themselves
        self.hosted = {e.id: e for e in entrants if on_a_cluster or self._cache.has_built(e)}
        for entrant in entrants:
            known = entrant.id in self.hosted or entrant.id in self._building
            if not known and self.is_rested(entrant):
                self._building.add(entrant.id)
                nursery.start_soon(self._build, entrant)

    async def _build(self, entrant: Entrant) -> None:
        built = await prepare(self._builders, Build((entrant,)))
        if isinstance(built, BotError):
            self.results.blame(entrant.id, built)
        self._building.remove(entrant.id)

    def is_over(self) -> bool:
        return False

    def next_to_play(self) -> Pairing | None:
        if self.has_ended:
            return None
        format, room = self._config.format, self._room()
        present = self._remote_bots.present.values() if room[1] or room[2] else ()
        remote = {bot.seat.entrant.id: bot for bot in present if bot.free}
        field = {number: bot.seat.entrant for number, bot in remote.items()}
        if room[0] or (room[1] and remote):
            field |= self.hosted

        def may_join(table: list[int], other: int) -> bool:
            owner = field[other].owner
            if owner and any(field[seated].owner == owner for seated in table):
                return False
            remotes = sum(number in remote for number in (*table, other))
            may_gain_one = len(table) + 1 < format.bots and not remotes and room[1]
            return room[remotes] or may_gain_one

        free = [number for number, entrant in field.items() if self.is_rested(entrant)]
        if not (table := self.matchmaker.table(free, may_join, format.bots)):
            return None
        if out := [n for n in table if n not in remote and not self._is_active(field[n])]:
            del self.hosted[out[0]]  # since the last review
            return self.next_to_play()
        return self._seat([field[number] for number in table], remote)

    def _room(self) -> tuple[bool, bool, bool]:
        """Say whether there is room for a table with no remote bot, with one, and with two."""
        format, tables = self._config.format, Counter(map(len, self._remote.values()))
        remote_room = tables[1] + tables[2] < self._config.remote_tables
        return (
            tables[0] < self._pool.size,
            remote_room and (tables[1] + 1) * (format.bots - 1) <= _MOST_HOSTED_SEATS,
            remote_room and not format.mixed,  # or two could show each other their hands
        )

    def _seat(self, entrants: list[Entrant], free: Mapping[int, RemoteBot]) -> Pairing:
        remote = {entrant.id: free[entrant.id] for entrant in entrants if entrant.id in free}
        # The first lead is drawn, since a pairing may end after any match.
        if self._config.mixed:
            numbers = self.results.numbers(_MIXED_MATCHES, played=randrange(4))
            pairing = Pairing(tuple(sample(entrants, 4)), numbers, EVERY_PARTNER)
            if remote:  # which could look up in the public records who its partner is
                pairing.withheld = []
        else:
            numbers = self.results.numbers(_PAIRING_MATCHES, played=randrange(4))
            pairing = Pairing(tuple(entrants), numbers)
        self._remote[pairing] = remote
        for bot in remote.values():
            bot.seated = True
        return pairing

    async def play_matches(self, pairing: Pairing) -> None:
        def take(result: Result) -> None:
            if not all(map(self._is_active, pairing.entrants)):
                raise Absent
            self.take(pairing, result)

        seconds = _PAIRING_SECONDS / len(pairing.orders)
        if self._remote[pairing]:
            await self._play_here(pairing, self._remote[pairing], seconds)
            return
        for numbers in pairing.parts():
            job = Play(pairing.lineup, numbers, self._config.format, False, seconds)
            await self.play_in_pool(pairing, job, take)

    async def _play_here(
        self, pairing: Pairing, remote: Mapping[int, RemoteBot], seconds: float
    ) -> None:
        """Play each part of a pairing for up to this long. A forfeit ends them all."""
        end, is_cut_short = 0.0, False

        def take(result: Result) -> None:
            nonlocal is_cut_short
            fault = result.record["fault"]
            at_fault = remote.get(pairing.in_seat(fault["seat"]).id) if fault else None
            if not (at_fault and at_fault.revoked):  # or the ladder cut it short, so it is void
                self.take(pairing, result)
            is_cut_short = bool(fault) or not all(map(self._is_active, pairing.entrants))
            if is_cut_short or trio.current_time() >= end:
                raise Enough

        async with AsyncExitStack() as stack:
            seats: dict[int, Seat] = {number: bot.seat for number, bot in remote.items()}
            for entrant in pairing.entrants:
                if entrant.id not in remote:
                    hosted = self._hosted_seat(pairing, entrant)
                    seats[entrant.id] = await stack.enter_async_context(hosted)
            settings = MatchSettings.of(self._config.format)
            for numbers in pairing.parts():
                end, seated = trio.current_time() + seconds, [seats[e.id] for e in pairing.lineup]
                await play_series(seated, numbers, settings, take, lambda _: None, pairing.blame)
                if is_cut_short:
                    break

    @asynccontextmanager
    async def _hosted_seat(self, pairing: Pairing, entrant: Entrant) -> AsyncIterator[Seat]:
        if not self._cache.has_built(entrant):
            with pairing.blame.on_seat(pairing.lineup.index(entrant)):
                await self._builders.run(Build((entrant,)))
        thinking = self._machine.thinking
        options = replace(
            self._cache.launch_options(), batches=False, may_hang=False, thinking=thinking
        )
        async with AsyncExitStack() as stack:
            held, store = stack.enter_context(ExitStack()), self._cache.store
            await trio.to_thread.run_sync(
                store.provide, [entrant], self._reader.bots.snapshot, held
            )
            with pairing.blame.on_seat(pairing.lineup.index(entrant)):
                program = await self._cache.program(entrant, held)
            seating = await stack.enter_async_context(worker_seating(self._cache))
            seat = seating.launch(program, options)
            try:
                yield seat
                with pairing.blame.on_seat(pairing.lineup.index(entrant)):
                    await seat.close()
            finally:
                pairing.seconds[entrant.id] += seat.seconds_waited
                self.results.log(entrant.id, seat.take_output())

    def take(self, pairing: Pairing, result: Result) -> None:
        super().take(pairing, result)
        for seat, think_us in zip(result.movers, result.record["think_us"], strict=True):
            pairing.seconds[pairing.in_seat(seat).id] += think_us / 1e6
        self._monitor.matches.inc()
        record = result.record
        if fault := record["fault"]:
            self._monitor.forfeits.labels(record["ending"]).inc()
            self._monitor.log("forfeit", bot=record["seats"][fault["seat"]], reason=fault["reason"])

    async def worker_lost(self, error: WorkerLost) -> None:
        self._monitor.log("worker lost", reason=str(error))
        await trio.sleep(1)

    def ended(self, pairing: Pairing) -> None:
        remote = self._remote.pop(pairing)
        for entrant in pairing.entrants:
            if bot := remote.get(entrant.id):
                bot.seated = False
                bot.seat.session.changed()
            else:
                self.matchmaker.charge(entrant.id, pairing.seconds[entrant.id])

    def doing(self) -> dict[int, Doing]:
        """Say what each version that is hosted or connected is doing."""
        remote = {b.seat.entrant.id: b for b in self._remote_bots.present.values()}
        ready = [bot.seat.entrant for bot in remote.values() if bot.free or bot.seated]
        field = self.hosted | {entrant.id: entrant for entrant in ready}
        # A built-in has no account, and may meet any other bot.
        accounts = {e.owner or e.id for e in field.values() if self.is_rested(e)}
        can_fill_a_table = len(accounts) >= self._config.format.bots
        waiting: Doing = "waiting for a table" if can_fill_a_table else "no opponent"
        with_remote = (pairing for pairing, seated in self._remote.items() if seated)
        playing = {entrant.id for pairing in with_remote for entrant in pairing.entrants}
        groups: list[tuple[Doing, Iterable[int]]] = [
            ("being built", self._building),
            ("not ready", remote),
            (waiting, field),
            ("settled", self.matchmaker.settled(field)),
            ("playing", playing | self._pool.versions_at_a_table()),
        ]
        return {version: words for words, versions in groups for version in versions}

    def _is_active(self, entrant: Entrant) -> bool:
        return self._reader.bots.version(entrant.id).state == "active"
