"""Runs one division of a ladder, and keeps its field and its ratings in step with the store."""

import time
from functools import partial

import trio

from zsir_arena.bots.built_in import built_in
from zsir_arena.bots.spec import Spec
from zsir_arena.common.identity import Entrant
from zsir_arena.ladder.background_jobs import refit
from zsir_arena.ladder.config import config_of
from zsir_arena.ladder.machine import Machine
from zsir_arena.ladder.remote_bots import RemoteBots
from zsir_arena.ladder.scheduler import LadderScheduler
from zsir_arena.store.activity import has_ended
from zsir_arena.store.enrolment import enrol, refresh_built_ins
from zsir_arena.store.listed_version import PAUSE_ADVICE
from zsir_arena.store.results import Health, ResultWriter
from zsir_arena.store.store import Store
from zsir_arena.tournament.beside_itself import BesideItself
from zsir_arena.workers.jobs import Compute
from zsir_arena.workers.pool import WorkerLost

_FIRST_REST_SECONDS = 10.0
_SHARE_SPENT_FITTING = 0.1
_WEIGHT_BESIDE_ITSELF = 0.05
_SECONDS_BESIDE_ITSELF = 5.0


class RunningDivision:
    def __init__(
        self, store: Store, reader: Store, machine: Machine, connections: trio.Nursery
    ) -> None:
        """Only trio's thread uses the `reader`, so that it never waits for a write."""
        self.store = store
        self.config = config = config_of(store.division)
        self._machine = machine
        enrol(store, {Spec(word=name): built_in(name).entrant for name in config.built_ins})
        refresh_built_ins(store)
        self.remote_bots = RemoteBots(store, reader, config, machine.monitor, connections)
        self.results = ResultWriter(store, _FIRST_REST_SECONDS)
        tables = machine.tables.share(memory=config.memory_bytes)
        self.pairings = LadderScheduler(
            self.results, tables, reader, config, machine, self.remote_bots
        )
        self._hosted: list[Entrant] = []
        self._excluded: set[int] = set()
        self._void = 0
        self._paused_until: dict[int, tuple[float, float]] = {}  # by trio's clock, and the real

    def hashes_in_use(self) -> set[str]:
        playing = (entrant for pairing in self.pairings.playing for entrant in pairing.entrants)
        return {entrant.hash for entrant in (*self._hosted, *playing)}

    def paused_until(self) -> dict[int, float]:
        now = trio.current_time()
        return {version: real for version, (end, real) in self._paused_until.items() if end > now}

    async def review(self, revoked: set[str], building: trio.Nursery) -> None:
        """Take in what has changed in the store. `revoked` has the hashes of such tokens."""
        versions = await trio.to_thread.run_sync(self.store.bots.versions)
        is_over = self.pairings.has_ended = await trio.to_thread.run_sync(has_ended, self.store)
        self._hosted = [] if is_over else list(filter(self._is_hosted, versions))
        if is_over:
            self.remote_bots.send_away_the_unseated(
                f"must leave: {self.store.division.name} has closed"
            )
        self.pairings.host(self._hosted, building)
        self._excluded = {e.id for e in versions if e.excluded}
        self._void = await trio.to_thread.run_sync(self.store.matches.void_count)
        self.remote_bots.review(revoked, {e.bot for e in versions if e.state != "active"})
        for version in versions:
            health = self.results.health.get(version.id)
            if health and health.tried:
                await self._note_health(version, health)
        self.pairings.changed()

    def _is_hosted(self, entrant: Entrant) -> bool:
        wanted = entrant.kind == "hosted" or entrant.origin in self.config.built_ins
        return wanted and bool(entrant.hash) and entrant.current and entrant.state == "active"

    async def _note_health(self, version: Entrant, health: Health) -> None:
        resting = health.failures and (version.current or version.kind == "remote")
        failure = health.reason + PAUSE_ADVICE if resting else ""
        end = health.resting_until
        if resting and end not in self._paused_until.get(version.id, ()):
            self._paused_until[version.id] = end, time.time() + end - trio.current_time()
        if failure != version.failure:
            event = "resting" if failure else "recovered"
            self._machine.monitor.log(event, bot=version.name, why=failure)
            await trio.to_thread.run_sync(self._keep_failure, version, failure, health)

    def _keep_failure(self, version: Entrant, failure: str, health: Health) -> None:
        store = self.store
        with store.database.writing():
            store.bots.set_failure(version.id, failure, health.kind)
            if failure and version.owner:
                told = f"was paused: it {health.reason}"
                store.messages.add(version.owner, store.division.id, version.name, told)

    async def play_bots_beside_themselves(self) -> None:
        """Give a small share of the tables to those unrated matches, if sides are mixed."""
        config, pairings, seconds = self.config, self.pairings, _SECONDS_BESIDE_ITSELF
        if not config.mixed:
            return
        tables = self._machine.tables.share(_WEIGHT_BESIDE_ITSELF, config.memory_bytes)
        unrated = BesideItself(self.store, tables, config.format, table_seconds=seconds)
        while True:
            field = list(filter(pairings.is_rested, pairings.hosted.values()))
            await trio.to_thread.run_sync(unrated.plan, field)
            if pairings.has_ended or not await unrated.play_a_table():
                await trio.sleep(seconds)

    async def fit(self) -> None:
        job = Compute(partial(refit, self.store.folder, self.store.division))
        self.pairings.matchmaker.learn(await self._machine.fitter.run(job))

    async def keep_fitting(self) -> None:
        fitted = 0, set[int](), self._void  # the division was fitted as it opened
        while True:
            started = time.monotonic()
            state = self.results.stored, self._excluded, self._void
            if state != fitted:
                try:
                    await self.fit()
                    fitted = state
                except WorkerLost as lost:
                    self._machine.monitor.log("worker lost", reason=str(lost))
            await trio.sleep(min(30, max(1, (time.monotonic() - started) / _SHARE_SPENT_FITTING)))
