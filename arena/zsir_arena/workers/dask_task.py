"""Runs on a Dask worker, and hands its job to a process that Dask's threads cannot delay."""

import functools
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import distributed
import trio
from filelock import FileLock, Timeout

from zsir_arena.bots.cache import BuildCache
from zsir_arena.bots.pruning import FOR_A_WORKER, prune
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.common.errors import ArenaError, first_error
from zsir_arena.common.system import cores
from zsir_arena.launch.sandbox.mounts import Limits
from zsir_arena.launch.sandbox.sandbox import Sandbox
from zsir_arena.referee.match import Result
from zsir_arena.workers.jobs import Job
from zsir_arena.workers.pool import LocalPool

_LOOK_SECONDS = 0.2


class Setup(NamedTuple):
    """This says how bots are built and run, without what belongs to one machine."""

    zsir: str
    limits: Limits | None
    """Bots that are trusted have none."""
    base_python: str | None

    @classmethod
    def like(cls, cache: BuildCache) -> "Setup":
        python = None if cache.python == sys.executable else cache.python
        limits = cache.sandbox.limits if cache.sandbox else None
        return cls(version("zsir-arena"), limits, python)


def do_job(job: Job[Any], setup: Setup, snapshots: Mapping[str, bytes]) -> tuple[list[Result], Any]:
    host, results = distributed.get_worker(), list[Result]()
    cache, key = _cache(Path(host.local_directory), setup), host.get_current_task()

    async def stop_if_unwanted(scope: trio.CancelScope) -> None:
        # Dask cannot interrupt a task. It marks it, also when the coordinator has died.
        while (task := host.state.tasks.get(key)) and task.state != "cancelled":  # noqa: ASYNC110
            await trio.sleep(_LOOK_SECONDS)
        scope.cancel()

    async def work() -> Any:
        outcome = None
        async with trio.open_nursery() as nursery:
            nursery.start_soon(stop_if_unwanted, nursery.cancel_scope)
            async with _on_a_core(cache) as own, LocalPool([own], snapshots.__getitem__) as pool:
                outcome = await pool.run(job, results.append)
            nursery.cancel_scope.cancel()
        return outcome

    if not all(cache.store.notes_file(hash).exists() for hash in snapshots):
        prune(cache.store, FOR_A_WORKER, needed=snapshots)
    try:
        return results, trio.run(work)
    except ExceptionGroup as raised:
        raise first_error(raised) from None


@functools.cache
def _cache(folder: Path, setup: Setup) -> BuildCache:
    own = version("zsir-arena")
    if own != setup.zsir:
        raise ArenaError(f"a Dask worker has zsir {own}, but this is {setup.zsir}.")
    python = setup.base_python or sys.executable
    sandbox = Sandbox(python, setup.limits) if setup.limits else None
    if sandbox:
        try:
            trio.run(sandbox.prove, folder)
        except ArenaError as error:
            raise ArenaError(f"on a Dask worker, {error}") from None
    return BuildCache(VersionStore.at(folder / "zsir"), sandbox, python)


@asynccontextmanager
async def _on_a_core(cache: BuildCache) -> AsyncIterator[BuildCache]:
    """Hold a core that no other sandboxed table on this machine has."""
    if not cache.sandbox:
        yield cache
        return
    while True:
        for own in cache.for_tables(cores()):
            assert own.sandbox
            name = f"zsir-{os.getuid()}-core-{own.sandbox.cores[0]}.lock"
            try:
                held = FileLock(Path(tempfile.gettempdir(), name)).acquire(blocking=False)
            except Timeout:
                continue
            with held:
                yield own
            return
        await trio.sleep(_LOOK_SECONDS)
