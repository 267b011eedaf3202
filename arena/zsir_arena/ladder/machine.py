"""Starts the worker processes that all the divisions of a ladder share."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial

import trio

from zsir_arena.bots.cache import BuildCache
from zsir_arena.common.system import cores
from zsir_arena.ladder.monitoring import Monitor
from zsir_arena.ladder.tables import Tables
from zsir_arena.workers.pool import Archives, LocalPool, Pool

BUILDERS = 2  # so that one long build holds up no other


@dataclass(frozen=True)
class Machine:
    cache: BuildCache
    """Its sandbox has the cores of the referee, of builds, and of bots that face remote ones."""
    tables: Tables
    local_tables: Tables
    """These are the same as `tables`, unless those are on a cluster."""
    builders: Pool
    background: Pool
    fitter: Pool
    monitor: Monitor
    thinking: trio.Lock = field(default_factory=trio.Lock)
    """Hosted bots that face remote ones take turns to think."""

    @property
    def has_cluster(self) -> bool:
        return self.tables is not self.local_tables


@asynccontextmanager
async def open_machine(
    cache: BuildCache,
    archives: Archives,
    jobs: int | None,
    cluster: str | None,
    reserves_a_core: bool,
) -> AsyncIterator[Machine]:
    monitor, shares = Monitor(), cache.for_tables(jobs or cores())
    for_tables = shares[1:] if reserves_a_core and len(shares) > 1 else shares
    unhurried = partial(LocalPool, [replace(cache, sandbox=None)], archives, nice=True)
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        tables = local = Tables(await enter(LocalPool(for_tables, archives)))
        builders = await enter(LocalPool(shares[:1] * BUILDERS, archives, nice=True))
        background, fitter = await enter(unhurried()), await enter(unhurried())
        if cluster:
            # Dask is optional, and slow to load.
            from zsir_arena.workers.dask_pool import open_cluster  # noqa: PLC0415

            def tell(notice: str) -> None:
                monitor.log("cluster", notice=notice)

            tables = Tables(await enter(open_cluster(cluster, cache, archives, tell)))
        yield Machine(shares[0], tables, local, builders, background, fitter, monitor)
