"""Worker processes on this machine, each with cores of its own."""

import os
import subprocess
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Protocol, TypeVar, cast

import trio

from zsir_arena.errors import ArenaError, BotError
from zsir_arena.hosting.system import ONE_THREAD, OWN_GROUP, describe_exit, share_cores
from zsir_arena.hosting.workshop import Workshop
from zsir_arena.work.frames import Frames, frame
from zsir_arena.work.jobs import Job, Prepare, Report

_Outcome = TypeVar("_Outcome")
_LEAVING_SECONDS = 10.0
_BUILD_TRIES = 3

Archives = Callable[[str], bytes]
"""Gives the snapshot with this hash."""


class WorkerLost(ArenaError):
    """The job is void, apart from the results that it had reported."""


class Crew(Protocol):
    @property
    def size(self) -> int:
        """How many jobs it can do at once."""

    async def run(self, job: Job[_Outcome], report: Report = ...) -> _Outcome: ...


def unheard(result: object) -> None:
    """For jobs that play no matches."""


async def prepare(crew: Crew, job: Prepare) -> BotError | None:
    """What is wrong with the bot. A worker that is lost over it costs no other bot anything."""
    for _ in range(_BUILD_TRIES):
        try:
            return await crew.run(job)
        except WorkerLost as lost:
            last = str(lost).rstrip(".")
    return BotError(job.entry.name, f"was not built in {_BUILD_TRIES} tries; in the last, {last}")


class Worker:
    """Started when it is first needed, and again if it is lost."""

    def __init__(self, workshop: Workshop, in_background: bool = False) -> None:
        self._first_order = frame((workshop, in_background))
        self._process: trio.Process | None = None

    async def run(self, job: Job[_Outcome], report: Report = unheard) -> _Outcome:
        try:
            orders = frame(job) if self._process else await self._start() + frame(job)
            assert self._process
            assert self._process.stdin
            await self._process.stdin.send_all(orders)
            while (reply := await self._replies.read())[0] == "result":
                report(reply[1])
        except (EOFError, trio.BrokenResourceError):
            raise WorkerLost(f"a worker process {await self.stop()}.") from None
        except BaseException:
            await self.stop()  # which is how its job is cancelled
            raise
        if reply[0] == "error":
            raise reply[1]
        return cast(_Outcome, reply[1])

    async def _start(self) -> bytes:
        """Gives its first order."""
        with trio.CancelScope(shield=True):
            process = self._process = await trio.lowlevel.open_process(
                [sys.executable, "-P", "-m", "zsir_arena.work.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | ONE_THREAD,
                **OWN_GROUP,
            )
        assert process.stdout
        self._replies = Frames(process.stdout)
        return self._first_order

    async def stop(self) -> str:
        process, self._process = self._process, None
        if not process:
            return "was not running"
        with trio.CancelScope(shield=True):
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(trio.BrokenResourceError):
                    await pipe.aclose()
            with trio.move_on_after(_LEAVING_SECONDS):
                await process.wait()
            process.kill()
            status = await process.wait()
        return describe_exit(status)


class LocalCrew:
    def __init__(self, workshops: list[Workshop], archives: Archives, in_background: bool) -> None:
        self.size = len(workshops)
        self.workers = [Worker(workshop, in_background) for workshop in workshops]
        self._workshop = workshops[0]
        self._archives = archives
        self._idle = self.workers[::-1]
        self._vacancies = trio.Semaphore(self.size)

    async def run(self, job: Job[_Outcome], report: Report = unheard) -> _Outcome:
        async with self._vacancies:
            worker = self._idle.pop()
            try:
                for entry in self._workshop.lacking(job.entries):
                    archive = await trio.to_thread.run_sync(self._archives, entry.version)
                    await trio.to_thread.run_sync(self._workshop.stock, entry.version, archive)
                return await worker.run(job, report)
            finally:
                self._idle.append(worker)


def on_cores(workshop: Workshop, jobs: int) -> list[Workshop]:
    """One for each table. Sandboxed tables share no core, so there are no more than cores."""
    if not (sandbox := workshop.sandbox):
        return [workshop] * jobs
    return [replace(workshop, sandbox=replace(sandbox, cores=own)) for own in share_cores(jobs)]


@asynccontextmanager
async def open_crew(
    workshops: list[Workshop], archives: Archives, in_background: bool = False
) -> AsyncIterator[Crew]:
    crew = LocalCrew(workshops, archives, in_background)
    try:
        yield crew
    finally:
        for worker in crew.workers:
            await worker.stop()
