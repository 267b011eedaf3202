"""Puts a ladder's parts together, and keeps them in step with the store."""

import gc
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

import trio

from zsir_arena.hosting.finding import built_in
from zsir_arena.hosting.system import raise_file_limit
from zsir_arena.hosting.workshop import Workshop
from zsir_arena.ladder import intake
from zsir_arena.ladder.accounts import Accounts
from zsir_arena.ladder.enrolment import enrol, refresh_built_ins
from zsir_arena.ladder.registry import Entered
from zsir_arena.ladder.scorekeeper import Scorekeeper
from zsir_arena.ladder.store import Store
from zsir_arena.serving import desk
from zsir_arena.serving.clerks import Refit
from zsir_arena.serving.config import Config
from zsir_arena.serving.guests import Guests
from zsir_arena.serving.house import House
from zsir_arena.serving.pairings import Pairings
from zsir_arena.serving.watch import Watch
from zsir_arena.transport.address import Address
from zsir_arena.transport.calls import method_handlers
from zsir_arena.transport.link import Status
from zsir_arena.transport.lobby import Lobby
from zsir_arena.transport.server import serve
from zsir_arena.work.crew import Crew, WorkerLost, on_cores, open_crew

_FIRST_REST_SECONDS = 10.0
_REVIEW_SECONDS = 1.0
_SHARE_SPENT_FITTING = 0.1


class Ladder:
    address: Address

    def __init__(
        self,
        store: Store,
        reader: Store,
        config: Config,
        watch: Watch,
        house: House,
        crew: Crew,
        nursery: trio.Nursery,
    ) -> None:
        self.watch = watch
        self.keeper = Scorekeeper(store, _FIRST_REST_SECONDS)
        self.pairings = Pairings(
            config,
            self.keeper,
            crew,
            house,
            lambda: self.guests.present,
            lambda entered: reader.registry.version(entered.id).state == "active",
            self.watch,
        )
        self.guests: Guests = Guests(
            store, reader, config, self.watch, nursery, self.pairings.changed
        )
        self._store = store
        self._config = config
        self._excluded: set[int] = set()

    @property
    def online(self) -> set[int]:
        """The remote versions that are connected."""
        guests = self.guests.present.values()
        return {guest.entered.id for guest in guests if guest.entered and guest.session.link}

    async def follow_store(self, front: desk.Desk, workshop: Workshop) -> None:
        """Other processes add accounts and retire bots, and nothing else would tell us."""
        accounts, cached = Accounts(self._store.database), set[str]()
        while True:
            versions = await trio.to_thread.run_sync(self._store.registry.versions)
            self.pairings.hosted = {e.id: e for e in versions if self._is_hosted(e)}
            self._excluded = {e.id for e in versions if e.excluded}
            # A token that is newer than this list is not thereby revoked.
            seen = {g.token_hash for g in self.guests.present.values()} | front.token_hashes
            revoked = seen - await trio.to_thread.run_sync(accounts.valid_hashes)
            self.guests.review(revoked, {e.bot for e in versions if e.state != "active"})
            front.review(revoked)
            await self._note_health(versions)
            self.pairings.changed()

            needed = {e.hash for e in (*self.pairings.hosted.values(), *self.pairings.playing)}
            cached |= front.examined
            front.examined.clear()
            for hash in cached - needed:
                if not front.busy:  # or it may be needed again
                    cached.remove(hash)
                    await workshop.forget(hash)
            cached |= needed
            await trio.sleep(_REVIEW_SECONDS)

    def _is_hosted(self, entered: Entered) -> bool:
        wanted = entered.kind == "hosted" or entered.origin in self._config.built_ins
        return wanted and bool(entered.hash) and entered.current and entered.state == "active"

    async def _note_health(self, versions: list[Entered]) -> None:
        for entered in versions:
            health = self.keeper.health.get(entered.id)
            if not health or not health.tried:
                continue
            resting = health.failures and (entered.current or entered.kind == "remote")
            failure = f"{health.reason} (it is rested and tried again)" if resting else ""
            if failure != entered.failure:
                self.watch.log("resting" if failure else "recovered", bot=entered.name, why=failure)
                await trio.to_thread.run_sync(self._store.registry.set_failure, entered.id, failure)

    async def keep_fitting(self, fitter: Crew) -> None:
        fitted = 0, set[int]()  # the ladder was fitted as it opened
        while True:
            started = time.monotonic()
            if fitted != (state := (self.keeper.stored, self._excluded)):
                try:
                    self.pairings.matchmaker.learn(await fitter.run(Refit(self._store.folder)))
                    fitted = state
                except WorkerLost as lost:
                    self.watch.log("worker lost", reason=str(lost))
            await trio.sleep(min(30, max(1, (time.monotonic() - started) / _SHARE_SPENT_FITTING)))


@asynccontextmanager
async def open_ladder(
    store: Store,
    config: Config,
    workshop: Workshop,
    jobs: int,
    address: Address,
    cluster: str | None = None,
) -> AsyncIterator[Ladder]:
    """It runs for as long as the block lasts. Matches under way at its end are void."""
    raise_file_limit()
    archives = store.registry.snapshot
    enrol(store, [intake.from_built_in(built_in(name)) for name in config.built_ins])
    refresh_built_ins(store)
    # The first share of the cores is for hosted bots that face remote ones, and for the referee.
    shares = on_cores(workshop, jobs)
    tables = shares[1:] or shares if config.admits_remote_bots else shares
    office = [replace(workshop, sandbox=None)]

    async with AsyncExitStack() as stack:
        reader = stack.enter_context(Store(store.folder))
        builders = await stack.enter_async_context(open_crew(tables, archives))
        clerk = await stack.enter_async_context(open_crew(office, archives, in_background=True))
        fitter = await stack.enter_async_context(open_crew(office, archives, in_background=True))
        crew, watch = builders, Watch()
        if cluster:
            from zsir_arena.work.cluster import open_cluster

            crew = await stack.enter_async_context(
                open_cluster(cluster, workshop, archives, lambda n: watch.log("cluster", notice=n))
            )
        nursery = await stack.enter_async_context(trio.open_nursery())
        stack.callback(nursery.cancel_scope.cancel)
        ladder = Ladder(store, reader, config, watch, House(shares[0], builders), crew, nursery)
        present = ladder.guests.present
        front = desk.Desk(store, config, workshop, builders, clerk, present, watch, nursery)
        services = {desk.SERVICE: method_handlers(front.handlers(), nursery)}
        lobby = Lobby(ladder.guests.admit)
        ladder.address = await stack.enter_async_context(
            serve(address, lobby, config.tls(store.folder), services, public=True)
        )
        await stack.enter_async_context(ladder.keeper.keeping())
        playing = await stack.enter_async_context(trio.open_nursery())

        @stack.callback
        def stop() -> None:
            playing.cancel_scope.cancel()  # first, or the hang-up could forfeit a match
            for guest in ladder.guests.present.values():
                guest.session.hang_up(Status.UNAVAILABLE, "The ladder is stopping.")

        # What is settled must be known before anyone is paired.
        ladder.pairings.matchmaker.learn(await fitter.run(Refit(store.folder)))
        gc.freeze()  # what is loaded by now stays, and need not lengthen every collection
        playing.start_soon(ladder.follow_store, front, workshop)
        playing.start_soon(ladder.keep_fitting, fitter)
        playing.start_soon(ladder.watch.probe_delay)
        playing.start_soon(ladder.pairings.run)
        yield ladder
