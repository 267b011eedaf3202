"""The pool of worker processes on this machine, each with cores of its own."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, suppress
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar, cast

import trio

from zsir_arena.common.errors import ArenaError, BotError
from zsir_arena.common.failure import FailureKind
from zsir_arena.common.identity import Entrant
from zsir_arena.common.system import Exit
from zsir_arena.referee.series import Enough
from zsir_arena.workers.forking import Process, start_main
from zsir_arena.workers.frames import Frames, frame
from zsir_arena.workers.jobs import Job, Report
from zsir_arena.workers.match_table import MatchTable

if TYPE_CHECKING:
    from zsir_arena.bots.cache import BuildCache

_Outcome = TypeVar("_Outcome")
_LEAVING_SECONDS = 10.0
_BUILD_TRIES = 3
_WORKER_MODULE = "zsir_arena.workers.worker"

Archives = Callable[[str], bytes]
"""This function gives the snapshot that has a hash."""


class WorkerLost(ArenaError):
    """The job is void, apart from the results that it had reported."""


class Pool(Protocol):
    @property
    def size(self) -> int:
        """It can do this many jobs at once."""

    async def run(self, job: Job[_Outcome], report: Report = ...) -> _Outcome: ...


def ignore(result: object) -> None:
    """Drop what a job reports."""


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
    """Its process is started when it is first needed, and again if it is lost."""

    def __init__(
        self, cache: "BuildCache", in_background: bool = False, table: MatchTable | None = None
    ) -> None:
        self._set_up = frame((cache, in_background, table))
        self._process: Process | None = None
        self._ending = "was not running"
        self._sending, self._reading = trio.StrictFIFOLock(), trio.StrictFIFOLock()
        self.entrants: set[Entrant] = set()
        """These played its last job, and may be running still."""

    async def run(self, job: Job[_Outcome], report: Report = ignore) -> _Outcome:
        """Do the job. If `report` raises `Enough`, its matches end early and in good order.

        A job that is given while another runs is sent at once, and begins as that one ends.
        """
        self.entrants = set(job.entrants)
        async with AsyncExitStack() as turn:
            try:
                await self._send(job)
                # This is held until a failure has been dealt with, so that it is raised first.
                await turn.enter_async_context(self._reading)
                if not self._process:
                    raise EOFError
                kind, value = await self._read_replies(report)
            except (EOFError, trio.BrokenResourceError, trio.ClosedResourceError):
                raise WorkerLost(f"a worker process {await self.stop()}.") from None
            except BaseException:
                await self.stop()  # which is how its job is cancelled
                raise
        if kind == "error":
            raise value
        return cast(_Outcome, value)

    async def _send(self, request: object) -> None:
        async with self._sending:
            frames = frame(request)
            if not self._process:
                self._process = await start_main(_WORKER_MODULE)
                assert self._process.stdout
                self._replies = Frames(self._process.stdout)
                frames = self._set_up + frames
            assert self._process.stdin
            await self._process.stdin.send_all(frames)

    async def _read_replies(self, report: Report) -> tuple[str, Any]:
        """Report a job's results, and give the reply that ends it."""
        has_enough = False
        while True:
            kind, value = await self._replies.read()
            if kind != "result":
                return kind, value
            if not has_enough:
                try:
                    report(value)
                except Enough:
                    has_enough = True
                    await self._send(Enough())

    async def stop(self) -> str:
        """End its process, and say how that ended."""
        process = self._process
        if not process:
            return self._ending
        with trio.CancelScope(shield=True):
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(trio.BrokenResourceError):
                    await pipe.aclose()
            with trio.move_on_after(_LEAVING_SECONDS):
                await process.wait()
            process.kill()
            self._ending = str(Exit(await process.wait()))
        self._process = None
        return self._ending


async def stop_workers(workers: Sequence[Worker]) -> None:
    with trio.CancelScope(shield=True):
        async with trio.open_nursery() as nursery:
            for worker in workers:
                nursery.start_soon(worker.stop)


class LocalPool:
    """It has a worker for each of the `caches`, which is `nice` if referees must go first."""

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
        await stop_workers(self._workers)
