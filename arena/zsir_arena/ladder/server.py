"""Runs a ladder: starts its parts, and keeps them in step with the store."""

import gc
import signal
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import trio

from zsir_arena.bots.built_in import built_in
from zsir_arena.bots.cache import BuildCache
from zsir_arena.bots.pruning import FOR_A_CONTEST, prune
from zsir_arena.bots.spec import Spec
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import Entrant
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.system import cores, raise_file_limit
from zsir_arena.ladder import service
from zsir_arena.ladder.background_jobs import refit
from zsir_arena.ladder.config import CONFIG, Config, load_config
from zsir_arena.ladder.for_pages import Joining, Live, ServePages
from zsir_arena.ladder.monitoring import Monitor
from zsir_arena.ladder.remote_bots import RemoteBots
from zsir_arena.ladder.scheduler import LadderScheduler
from zsir_arena.ladder.submissions import Submissions
from zsir_arena.store.database import owning
from zsir_arena.store.enrolment import enrol, refresh_built_ins
from zsir_arena.store.results import ResultWriter
from zsir_arena.store.store import Store
from zsir_arena.transport.address import Address, listening, parse_address, url_of
from zsir_arena.transport.grpc_calls import method_handlers
from zsir_arena.transport.grpc_server import serve
from zsir_arena.transport.link import Status
from zsir_arena.transport.router import Router
from zsir_arena.workers.jobs import Compute
from zsir_arena.workers.pool import LocalPool, Pool, WorkerLost

_BUILDERS = 2  # so that one long build holds up no other
_REVIEW_SECONDS = 1.0
_FIRST_REST_SECONDS = 10.0
_SHARE_SPENT_FITTING = 0.1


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
        cache = BuildCache.of(folder / "cache", trusted, config.memory_bytes, base_env)

        ladder = _Ladder(store, config, cache)

        async def work() -> None:
            if cache.sandbox:
                await cache.sandbox.prove(folder, *(tls or ()))
            async with ladder.running(for_bots, jobs, cluster) as at:
                monitor, url = ladder.monitor, url_of(pages, bool(tls))
                given = {"trusted": trusted, "jobs": jobs, "cluster": cluster}
                for setting, (old, new) in store.keep_options(config.remembered | given).items():
                    monitor.log("setting changed", setting=setting, old=old, new=new)
                monitor.log("started", listen=at, web=url, format=str(config.format))
                announce(url, at)
                joining = Joining(config.public_address, at, config.admits_remote_bots)
                try:
                    await serve_pages((folder, config.title, joining), pages, tls, ladder.live)
                finally:
                    monitor.log("stopping")

        with owning(folder), listening(for_pages) as pages:
            store.keep_format(config.format, clock_may_change=True)
            try:
                run_to_end(work)
            except SystemExit as stop:
                if stop.code != 128 + signal.SIGTERM:  # which is how a service is meant to end
                    raise


@dataclass
class _Ladder:
    store: Store
    config: Config
    cache: BuildCache
    monitor: Monitor = field(default_factory=Monitor)
    excluded: set[int] = field(default_factory=set)
    void: int = 0

    @asynccontextmanager
    async def running(
        self, address: Address, jobs: int | None, cluster: str | None
    ) -> AsyncIterator[str]:
        """Run the ladder for the length of the block, and yield its address for bots.

        Matches that are under way when the block ends are void.
        """
        store, config, cache, monitor = self.store, self.config, self.cache, self.monitor
        raise_file_limit()
        enrol(store, {Spec(word=name): built_in(name).entrant for name in config.built_ins})
        refresh_built_ins(store)
        # The first share of the cores is for the referee, builds, and bots that face remote ones.
        shares, archives = cache.for_tables(jobs or cores()), store.bots.snapshot
        tables = shares[1:] if config.admits_remote_bots and len(shares) > 1 else shares
        unhurried = partial(LocalPool, [replace(cache, sandbox=None)], archives, nice=True)

        async with AsyncExitStack() as stack:
            enter = stack.enter_async_context
            reader = stack.enter_context(Store(store.folder))
            local = await enter(LocalPool(tables, archives))
            pool: Pool = local
            builders = await enter(LocalPool(shares[:1] * _BUILDERS, archives, nice=True))
            background, fitter = await enter(unhurried()), await enter(unhurried())
            if cluster:
                # Dask is optional, and slow to load.
                from zsir_arena.workers.dask_pool import open_cluster  # noqa: PLC0415

                pool = await enter(
                    open_cluster(
                        cluster, cache, archives, lambda n: monitor.log("cluster", notice=n)
                    )
                )
            nursery = await enter(trio.open_nursery())
            stack.callback(nursery.cancel_scope.cancel)
            remote = self.remote_bots = RemoteBots(store, reader, config, monitor, nursery)
            results = ResultWriter(store, _FIRST_REST_SECONDS)
            self.pairings = LadderScheduler(
                results, pool, reader, config, builders, shares[0], remote, monitor
            )
            submissions = Submissions(
                store, config, cache, builders, local, background, remote.present, monitor, nursery
            )
            calls = service.LadderService(store, config, cache, submissions, background, monitor)
            services = {service.SERVICE: method_handlers(calls.handlers(), nursery)}
            router, tls = Router(remote.admit), config.tls(store.folder)
            address = await enter(serve(address, router, tls, services, public=True))
            await enter(results.writing())
            playing = await enter(trio.open_nursery())

            @stack.callback
            def stop() -> None:
                playing.cancel_scope.cancel()  # first, or the hang-up could forfeit a match
                for session in (bot.seat.session for bot in remote.present.values()):
                    session.hang_up(Status.UNAVAILABLE, "must wait: the ladder is stopping")

            await self.fit(fitter)  # what is settled must be known before anyone is paired
            gc.freeze()  # what is loaded by now stays, and need not lengthen every collection
            submissions.resume()
            playing.start_soon(self.follow_store, calls, playing, background)
            playing.start_soon(self.keep_fitting, fitter)
            playing.start_soon(monitor.probe_delay)
            playing.start_soon(self.pairings.run)
            yield address.from_anywhere

    def live(self) -> Live:
        online = self.remote_bots.online
        self.monitor.connections.set(len(online))
        return Live(online, self.monitor.metrics())

    async def follow_store(
        self, calls: service.LadderService, building: trio.Nursery, pruner: Pool
    ) -> None:
        """Poll the store, since other processes add accounts and retire bots without telling us."""
        pairings = self.pairings
        kept: tuple[set[str], int] | None = None  # as things stood when the cache was pruned
        while True:
            # These are read first, so that none is missed as it becomes a version.
            uploads = await trio.to_thread.run_sync(self.store.uploads.waiting)
            versions = await trio.to_thread.run_sync(self.store.bots.versions)
            hosted = list(filter(self._is_hosted, versions))
            pairings.host(hosted, building)
            self.excluded = {e.id for e in versions if e.excluded}
            self.void = await trio.to_thread.run_sync(self.store.matches.void_count)
            # A token that is newer than this list is not thereby revoked.
            seen = {bot.token_hash for bot in self.remote_bots.present.values()}
            seen.update(calls.token_hashes.values())
            revoked = seen - await trio.to_thread.run_sync(self.store.accounts.valid_hashes)
            self.remote_bots.review(revoked, {e.bot for e in versions if e.state != "active"})
            calls.review(revoked)
            await self._note_health(versions)
            pairings.changed()

            playing = (entrant for pairing in pairings.playing for entrant in pairing.entrants)
            needed = {entrant.hash for entrant in (*hosted, *playing)}
            needed.update(upload.hash for upload in uploads)
            submitted = await trio.to_thread.run_sync(self.store.uploads.submissions)
            is_unpacking = "" in {upload.hash for upload in uploads}
            if (needed, submitted) != kept and not is_unpacking:
                job = Compute(partial(prune, self.cache.store, FOR_A_CONTEST, needed))
                with suppress(WorkerLost):
                    kept = (needed, submitted) if await pruner.run(job) else None
            await trio.sleep(_REVIEW_SECONDS)

    def _is_hosted(self, entrant: Entrant) -> bool:
        wanted = entrant.kind == "hosted" or entrant.origin in self.config.built_ins
        return wanted and bool(entrant.hash) and entrant.current and entrant.state == "active"

    async def _note_health(self, versions: list[Entrant]) -> None:
        for entrant in versions:
            health = self.pairings.results.health.get(entrant.id)
            if not health or not health.tried:
                continue
            resting = health.failures and (entrant.current or entrant.kind == "remote")
            failure = f"{health.reason} (it is rested and tried again)" if resting else ""
            if failure != entrant.failure:
                self.monitor.log(
                    "resting" if failure else "recovered", bot=entrant.name, why=failure
                )
                await trio.to_thread.run_sync(
                    self.store.bots.set_failure, entrant.id, failure, health.kind
                )

    async def fit(self, fitter: Pool) -> None:
        self.pairings.matchmaker.learn(await fitter.run(Compute(partial(refit, self.store.folder))))

    async def keep_fitting(self, fitter: Pool) -> None:
        fitted = 0, set[int](), self.void  # the ladder was fitted as it opened
        while True:
            started = time.monotonic()
            state = self.pairings.results.stored, self.excluded, self.void
            if state != fitted:
                try:
                    await self.fit(fitter)
                    fitted = state
                except WorkerLost as lost:
                    self.monitor.log("worker lost", reason=str(lost))
            await trio.sleep(min(30, max(1, (time.monotonic() - started) / _SHARE_SPENT_FITTING)))
