"""Runs a ladder: starts its parts, and keeps them in step with the store."""

import gc
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import trio

from zsir.v1 import referee_pb2 as pb
from zsir_arena.bots.cache import BuildCache
from zsir_arena.bots.pruning import FOR_A_CONTEST, prune
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.system import raise_file_limit
from zsir_arena.ladder.challenge_scheduler import ChallengeScheduler
from zsir_arena.ladder.config import CONFIG, Config, load_config
from zsir_arena.ladder.copy_searches import search_when_asked
from zsir_arena.ladder.division import RunningDivision
from zsir_arena.ladder.for_pages import ForPages, Live, ServePages
from zsir_arena.ladder.grpc_service import SERVICE, GrpcService
from zsir_arena.ladder.machine import Machine, open_machine
from zsir_arena.ladder.quotas import check_open, holder
from zsir_arena.ladder.running_final import RunningFinal
from zsir_arena.ladder.submissions import Submissions
from zsir_arena.store.activity import Activity
from zsir_arena.store.database import owning
from zsir_arena.store.store import Store
from zsir_arena.store.uploads import Upload
from zsir_arena.transport.address import Address, Tls, listening, parse_address, url_of
from zsir_arena.transport.grpc_calls import method_handlers
from zsir_arena.transport.grpc_server import serve
from zsir_arena.transport.link import Refusal, Status
from zsir_arena.transport.router import Router
from zsir_arena.transport.session import Session
from zsir_arena.workers.jobs import Compute
from zsir_arena.workers.pool import WorkerLost

_REVIEW_SECONDS = 1.0


def serve_ladder(
    folder: Path,
    listen: str | None,
    web: str | None,
    jobs: int | None,
    cluster: str | None,
    trusted: bool,
    announce: Callable[[str, str], None],
    serve_pages: ServePages,
) -> None:
    """Run a ladder until it is stopped. `announce` is given its URL and its address for bots."""
    with Store(folder, create=True, kind="ladder") as store:
        config = load_config(folder, store.options)
        tls, addresses = config.tls(folder), (listen or config.listen, web or config.web)
        for_bots, for_pages = map(parse_address, addresses)
        if not (for_bots.local and for_pages.local) and not tls and not config.behind_tls_proxy:
            raise ArenaError(
                "beyond loopback, tokens and cards would travel in the clear. In "
                f"{folder / CONFIG}, set tls_certificate and tls_key, or behind_tls_proxy = true."
            )
        base_env = folder / config.base_env if config.base_env else None
        divisions = config.by_division().values()
        memory = max(division.memory_bytes for division in divisions)
        cache = BuildCache.of(folder / "cache", trusted, memory, base_env)
        has_remote_bots = any(division.admits_remote_bots for division in divisions)

        async def work() -> None:
            if cache.sandbox:
                await cache.sandbox.prove(folder, *(tls or ()))
            raise_file_limit()
            archives, url = store.bots.snapshot, url_of(pages, bool(tls))
            async with open_machine(cache, archives, jobs, cluster, has_remote_bots) as machine:
                ladder, log = _Ladder(store, machine), machine.monitor.log
                async with ladder.running(for_bots, tls) as at:
                    given = {"trusted": trusted, "jobs": jobs, "cluster": cluster}
                    for key, (old, new) in store.keep_options(config.remembered | given).items():
                        log("setting changed", setting=key, old=old, new=new)
                    for name in closed:
                        how = f"to let it play on, add [divisions.{name}] to {CONFIG}"
                        log("division closed", division=name, how=how)
                    store.database.set("url", config.public_url or url)
                    log("started", listen=at, web=url, format=str(next(iter(divisions)).format))
                    announce(url, at)
                    try:
                        given_to_pages = ForPages(folder, config, at, machine.cache)
                        await serve_pages(given_to_pages, pages, tls, ladder.live)
                    finally:
                        log("stopping")

        with owning(folder), listening(for_pages) as pages:
            closed = _keep_divisions(store, config)
            try:
                run_to_end(work)
            except SystemExit as stop:
                if stop.code != 128 + signal.SIGTERM:  # which is how a service is meant to end
                    raise


def _keep_divisions(store: Store, config: Config) -> list[str]:
    """Make the store's divisions those of the settings. Give the names of any that this closes."""
    wanted = config.by_division()
    with store.database.writing():
        listed = {division.id for division in store.divisions.all() if division.is_listed}
        store.divisions.keep({name: own.model_dump() for name, own in wanted.items()})
        for name, own in wanted.items():
            store.of(store.divisions.find(name)).keep_format(own.format, clock_may_change=True)
        return [d.name for d in store.divisions.all() if d.id in listed and not d.is_listed]


class _Ladder:
    def __init__(self, store: Store, machine: Machine) -> None:
        self._store = store
        self._machine = machine
        self._divisions: dict[int, RunningDivision] = {}
        self._finals: list[RunningFinal] = []
        self._challenges = ChallengeScheduler(store, machine)
        self._published: Activity | None = None
        self._is_pruning = False
        self._when_pruned: tuple[set[str], int] | None = None

    @asynccontextmanager
    async def running(self, address: Address, tls: Tls | None) -> AsyncIterator[str]:
        """Run the ladder for the length of the block, and yield its address for bots.

        Matches that are under way when the block ends are void.
        """
        store, machine, divisions = self._store, self._machine, self._divisions
        async with AsyncExitStack() as stack:
            enter = stack.enter_async_context
            self._reader = reader = stack.enter_context(Store(store.folder))
            nursery = await enter(trio.open_nursery())
            stack.callback(nursery.cancel_scope.cancel)
            for row in store.divisions.all():
                if row.is_listed:
                    divisions[row.id] = RunningDivision(
                        store.of(row), reader.of(row), machine, nursery
                    )
                if row.closes and not row.final_of:
                    own = stack.enter_context(Store(store.folder))
                    self._finals.append(RunningFinal(own.of(row), machine))
            self._submissions = Submissions(store, machine, divisions, nursery)
            self._calls = GrpcService(store, machine, self._submissions, self._challenges)
            services = {SERVICE: method_handlers(self._calls.handlers(), nursery)}
            address = await enter(serve(address, Router(self._admit), tls, services, public=True))
            for division in divisions.values():
                await enter(division.results.writing())
            playing = await enter(trio.open_nursery())

            @stack.callback
            def stop() -> None:
                playing.cancel_scope.cancel()  # first, or the hang-up could forfeit a match
                for division in divisions.values():
                    for session in (b.seat.session for b in division.remote_bots.present.values()):
                        session.hang_up(Status.UNAVAILABLE, "must wait: the ladder is stopping")

            for division in divisions.values():
                await division.fit()  # what is settled must be known before anyone is paired
            gc.freeze()  # what is loaded by now stays, and need not lengthen every collection
            await self._review(playing)
            playing.start_soon(self._follow_store, playing)
            playing.start_soon(machine.monitor.probe_delay)
            playing.start_soon(self._challenges.run)
            playing.start_soon(search_when_asked, store, machine)
            for final in self._finals:
                playing.start_soon(final.run)
            for division in divisions.values():
                playing.start_soon(division.keep_fitting)
                playing.start_soon(division.pairings.run)
                playing.start_soon(division.play_bots_beside_themselves)
            yield address.from_anywhere

    def _admit(self, hello: pb.Hello) -> Session:
        try:
            owner = holder(self._reader, hello.token)
            try:
                division = self._reader.divisions.find_public(hello.division)
            except ArenaError:
                names = ", ".join(division.name for division in self._reader.divisions.public())
                why = f"names a division that is not one of {names}"
                raise Refusal(Status.INVALID_ARGUMENT, why) from None
            if division.id not in self._divisions:
                check_open(self._reader.of(division), owner)  # which refuses it
            return self._divisions[division.id].remote_bots.admit(hello, owner)
        except Refusal as refusal:
            self._machine.monitor.refused(refusal)
            raise

    def live(self) -> Live:
        monitor, divisions = self._machine.monitor, self._divisions.values()
        online = {version for division in divisions for version in division.remote_bots.online}
        monitor.connections.set(len(online))
        monitor.tables.set(sum(len(division.pairings.playing) for division in divisions))
        return Live(online, monitor.metrics())

    async def _follow_store(self, building: trio.Nursery) -> None:
        """Poll the store, since the pages and the organiser's commands change it directly."""
        while True:
            await trio.sleep(_REVIEW_SECONDS)
            await self._review(building)

    async def _review(self, building: trio.Nursery) -> None:
        store, divisions = self._store, self._divisions.values()
        # These are read first, so that none is missed as it becomes a version.
        uploads = await trio.to_thread.run_sync(store.uploads.waiting)
        self._submissions.take_up(uploads)
        await self._challenges.review()
        # A token that is newer than the list of valid ones is not thereby revoked.
        seen = {bot.token_hash for d in divisions for bot in d.remote_bots.present.values()}
        seen.update(self._calls.token_hashes.values())
        revoked = seen - await trio.to_thread.run_sync(store.tokens.valid_among, seen)
        self._calls.review(revoked)
        activity = Activity({}, {}, dict(self._submissions.stages))
        for division in divisions:
            await division.review(revoked, building)
            activity.doing.update(division.pairings.doing())
            activity.paused_until.update(division.paused_until())
        if activity != self._published:
            await trio.to_thread.run_sync(activity.publish, store)
            self._published = activity
        if not self._is_pruning:
            self._is_pruning = True
            building.start_soon(self._prune, uploads)

    async def _prune(self, uploads: list[Upload]) -> None:
        """Take out of the cache what nothing needs any more, if that may have changed."""
        needed = {upload.hash for upload in uploads} | self._challenges.hashes_in_use()
        for division in self._divisions.values():
            needed |= division.hashes_in_use()
        for final in self._finals:
            needed |= final.hashes_in_use
        state = needed, await trio.to_thread.run_sync(self._store.uploads.submissions)
        is_unpacking = "" in {upload.hash for upload in uploads}
        if state != self._when_pruned and not is_unpacking:
            job = Compute(partial(prune, self._machine.cache.store, FOR_A_CONTEST, needed))
            with suppress(WorkerLost):
                self._when_pruned = state if await self._machine.background.run(job) else None
        self._is_pruning = False
