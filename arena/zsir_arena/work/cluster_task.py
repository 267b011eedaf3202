"""What runs on a Dask worker. It hands the job to a process that Dask's threads cannot delay."""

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

from zsir_arena.errors import ArenaError, first_error
from zsir_arena.hosting.sandbox.sandbox import Sandbox
from zsir_arena.hosting.sandbox.walls import Limits
from zsir_arena.hosting.system import cores
from zsir_arena.hosting.workshop import Workshop
from zsir_arena.referee.match import Result
from zsir_arena.work.crew import Worker, on_cores
from zsir_arena.work.jobs import Job

_LOOK_SECONDS = 0.2


class Setup(NamedTuple):
    """A workshop, without what belongs to one machine."""

    zsir: str
    limits: Limits | None
    """None for bots that are trusted."""
    base_python: str | None

    @classmethod
    def like(cls, workshop: Workshop) -> "Setup":
        python = None if workshop.python == sys.executable else workshop.python
        limits = workshop.sandbox.limits if workshop.sandbox else None
        return cls(version("zsir-arena"), limits, python)


def do_job(job: Job[Any], setup: Setup, snapshots: Mapping[str, bytes]) -> tuple[list[Result], Any]:
    host, results = distributed.get_worker(), list[Result]()
    workshop, key = _workshop(Path(host.local_directory), setup), host.get_current_task()
    for entry in workshop.lacking(job.entries):
        workshop.stock(entry.version, snapshots[entry.version])

    async def stop_if_unwanted(scope: trio.CancelScope) -> None:
        # Dask cannot interrupt a task. It marks it, also when the coordinator has died.
        while (task := host.state.tasks.get(key)) and task.state != "cancelled":  # noqa: ASYNC110
            await trio.sleep(_LOOK_SECONDS)
        scope.cancel()

    async def work() -> Any:
        outcome = None
        async with trio.open_nursery() as nursery:
            nursery.start_soon(stop_if_unwanted, nursery.cancel_scope)
            async with _on_a_core(workshop) as own:
                worker = Worker(own)
                try:
                    outcome = await worker.run(job, results.append)
                finally:
                    await worker.stop()
            nursery.cancel_scope.cancel()
        return outcome

    try:
        return results, trio.run(work)
    except ExceptionGroup as raised:
        raise first_error(raised) from None


@functools.cache
def _workshop(folder: Path, setup: Setup) -> Workshop:
    if (own := version("zsir-arena")) != setup.zsir:
        raise ArenaError(f"a Dask worker has zsir {own}, but this is {setup.zsir}.")
    python = setup.base_python or sys.executable
    sandbox = Sandbox(python, setup.limits) if setup.limits else None
    if sandbox:
        try:
            trio.run(sandbox.prove, folder)
        except ArenaError as error:
            raise ArenaError(f"on a Dask worker, {error}") from None
    return Workshop(folder / "zsir", sandbox, python)


@asynccontextmanager
async def _on_a_core(workshop: Workshop) -> AsyncIterator[Workshop]:
    """One that no other sandboxed table has, whichever of this machine's workers runs that."""
    if not workshop.sandbox:
        yield workshop
        return
    while True:
        for own in on_cores(workshop, cores()):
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
