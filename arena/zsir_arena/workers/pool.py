"""The pool of worker processes on this machine, each with cores of its own."""

import subprocess
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Protocol, Self, TypeVar, cast

import trio

from zsir_arena.common.errors import ArenaError, BotError
from zsir_arena.common.failure import FailureKind
from zsir_arena.common.identity import Entrant
from zsir_arena.common.system import Exit
from zsir_arena.workers.frames import Frames, frame, start_module
from zsir_arena.workers.jobs import Job, Report

if TYPE_CHECKING:
    from zsir_arena.bots.cache import BuildCache

_Outcome = TypeVar("_Outcome")
_LEAVING_SECONDS = 10.0
_BUILD_TRIES = 3

Archives = Callable[[str], bytes]
"""Gives the snapshot with this hash."""


class WorkerLost(ArenaError):
    """The job is void, apart from the results that it had reported."""


class Pool(Protocol):
    size: int
    """How many jobs it can do at once."""

    async def run(self, job: Job[_Outcome], report: Report = ...) -> _Outcome: ...


def ignore(result: object) -> None:
    """For jobs that play no matches."""


async def prepare(pool: Pool, job: Job[_Outcome], report: Report = ignore) -> _Outcome | BotError:
    """Do a job for one bot. A worker that is lost over it costs no other bot anything."""
    for _ in range(_BUILD_TRIES):
        try:
            return await pool.run(job, report)
        except BotError as error:
            return error
        except WorkerLost as lost:
            last = str(lost).rstrip(".")
    trouble = f"was not built in {_BUILD_TRIES} tries; in the last, {last}"
    return BotError(job.entrants[0].name, trouble, kind=FailureKind.BUILD)


class Worker:
    """Started when it is first needed, and again if it is lost."""

    def __init__(self, cache: "BuildCache", in_background: bool = False) -> None:
        self._set_up = frame((cache, in_background))
        self._process: trio.Process | None = None
        self.entrants: set[Entrant] = set()
        """Of its last job. They may be running still."""

    async def run(self, job: Job[_Outcome], report: Report = ignore) -> _Outcome:
        self.entrants = set(job.entrants)
        try:
            frames = frame(job) if self._process else await self._start() + frame(job)
            assert self._process
            assert self._process.stdin
            await self._process.stdin.send_all(frames)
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
        """Gives the frame that sets it up."""
        process = self._process = await start_module(
            "zsir_arena.workers.worker", stdout=subprocess.PIPE
        )
        assert process.stdout
        self._replies = Frames(process.stdout)
        return self._set_up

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
        return str(Exit(status))


class LocalPool:
    """A worker for each of the `caches`. They are `nice` if bots and referees must go first."""

    def __init__(
        self, caches: "Sequence[BuildCache]", archives: Archives | None = None, nice: bool = False
    ) -> None:
        self.size = len(caches)
        self._workers = [Worker(cache, nice) for cache in caches]
        self._cache = caches[0]
        self._archives = archives
        self._idle = self._workers[::-1]
        self._vacancies = trio.Semaphore(self.size)

    async def run(self, job: Job[_Outcome], report: Report = ignore) -> _Outcome:
        async with self._vacancies:
            worker = max(reversed(self._idle), key=lambda w: len(w.entrants & {*job.entrants}))
            self._idle.remove(worker)
            try:
                with ExitStack() as held:
                    if self._archives and job.entrants:
                        provide = self._cache.store.provide
                        await trio.to_thread.run_sync(provide, job.entrants, self._archives, held)
                    return await worker.run(job, report)
            finally:
                self._idle.append(worker)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        with trio.CancelScope(shield=True):
            async with trio.open_nursery() as nursery:
                for worker in self._workers:
                    nursery.start_soon(worker.stop)
