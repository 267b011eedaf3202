"""Starts a sandboxed program, holds it to its limits, and pauses and ends its processes."""

import json
import os
import shutil
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

import psutil
import trio

from zsir_arena.common.system import Exit
from zsir_arena.launch.process import Running, draining
from zsir_arena.launch.sandbox.mounts import MIB, Limits
from zsir_arena.launch.sandbox.own_folder import written_files
from zsir_arena.launch.sandbox.seccomp import seccomp_filter
from zsir_arena.launch.sandbox.usage import Memory, Usage, highest_resident, most_open_files, usage

_WATCH_SECONDS = 0.05
_SHARE_WHILE_PAUSED = 0.01  # of the time, for seeing that a paused bot has not woken itself
_MOST_FILES = 200_000
# A paused process uses no time, except to finish a system call.
_PAUSED_USER_SECONDS = 0.05
_PAUSED_SYSTEM_SECONDS = 1.0


class SandboxedProcess(Running, ABC):
    """A bot's processes all stay in one group. A build's may leave it, but not their namespace,
    which the kernel empties when its first process dies."""

    _first_is_ours = False

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._first: psutil.Process | None = None
        self._group: int | None = None
        self._status: int | None = None
        self._offence: str | None = None
        self._paused = False
        self._used_when_paused: Usage | None = None
        self._memory = Memory(limits.memory)
        self._looked = self._paused_at = time.perf_counter()
        self._look_seconds = 0.0
        self._most_memory_seen = 0
        self._pauses_are_long = False

    # No clock runs as a bot is paused or resumed, so that is the time to look at it.

    def pause(self) -> None:
        self._paused = True
        self._signal(self._group, signal.SIGSTOP)
        self._paused_at = time.perf_counter()
        if self._pauses_are_long or self._paused_at - self._looked > _WATCH_SECONDS:
            self._look(at_memory=True)

    def resume(self) -> None:
        paused_seconds = time.perf_counter() - self._paused_at
        self._pauses_are_long = self._paused and paused_seconds > _WATCH_SECONDS
        if self._pauses_are_long:
            self._look(at_memory=True)
        self._paused, self._used_when_paused = False, None
        self._signal(self._group, signal.SIGCONT)

    def share_of_limits(self) -> float:
        limits = self._limits
        if not self._first:
            return 1.0  # it cannot be seen
        used = usage(self._first.pid, limits, self._first_is_ours)
        if not used.resident:
            return 1.0  # it has ended
        return max(
            self._memory.at_most(self._first.pid, used) / limits.memory,
            used.files / _MOST_FILES,
            used.scratch / limits.scratch,
            used.threads / limits.threads,
            most_open_files(self._first.pid) / limits.open_files,
        )

    def peak_memory(self) -> int:
        if not self._first or self._status is not None:
            return self._most_memory_seen
        return max(self._most_memory_seen, highest_resident(self._first.pid))

    def written_files(self, folder: Path) -> list[str]:
        return written_files(self._first.pid, folder) if self._first else []

    def kill(self) -> None:
        if self._first:
            with suppress(psutil.Error):
                self._first.kill()

    def _signal(self, group: int | None, number: int) -> None:
        if group and self._status is None:  # after that, its id may be another's
            try:  # noqa: SIM105  # twice a move, and suppress is slow
                os.killpg(group, number)
            except ProcessLookupError:
                pass

    async def ended(self) -> Exit:
        if self._status is None:
            self._status = await self._end()
        return Exit(self._status, self._offence or "")

    @abstractmethod
    async def _end(self) -> int:
        """Wait for the program to exit, kill all that it has left, and give its status."""

    @asynccontextmanager
    async def supervised(self) -> AsyncIterator[None]:
        """Hold it to its limits during the block, and then end it."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._watch)
            try:
                yield
            finally:
                nursery.cancel_scope.cancel()
                self.kill()
                with trio.CancelScope(shield=True):
                    await self.ended()

    async def _watch(self) -> None:
        while self._first and not self._offence:
            await trio.sleep(_WATCH_SECONDS)
            self._look_if_due()

    def _look_if_due(self) -> None:
        # While it is paused the clock is another's, and its memory cannot grow.
        wait = self._look_seconds / _SHARE_WHILE_PAUSED if self._paused else 0.0
        if time.perf_counter() - self._looked > max(wait, _WATCH_SECONDS / 2):
            self._look(at_memory=not self._paused)

    def _look(self, at_memory: bool) -> None:
        """Kill it if it has broken a limit."""
        if not self._first or self._offence:
            return
        started = time.thread_time()
        used = usage(self._first.pid, self._limits, self._first_is_ours)
        self._look_seconds = time.thread_time() - started
        memory = self._memory.at_most(self._first.pid, used) if at_memory and used.resident else 0
        self._looked = time.perf_counter()
        if at_memory:
            self._most_memory_seen = max(self.peak_memory(), memory)
        self._offence = self._judge(used, memory)
        if self._offence:
            self.kill()

    def _judge(self, used: Usage, memory: int) -> str | None:
        if memory > self._limits.memory:
            return f"using over {self._limits.memory // MIB:,} MiB of memory"
        if used.files > _MOST_FILES:
            return f"making over {_MOST_FILES:,} files"
        if self._paused and used.resident:
            before = self._used_when_paused = self._used_when_paused or used
            if (
                used.user_seconds - before.user_seconds > _PAUSED_USER_SECONDS
                or used.system_seconds - before.system_seconds > _PAUSED_SYSTEM_SECONDS
            ):
                return "running while it was paused"
        return None


class _UnderBubblewrap(SandboxedProcess):
    """bubblewrap has an outer process, and a first one inside, which is in the program's group."""

    def __init__(
        self, outer: subprocess.Popen[bytes], info: trio.abc.ReceiveStream, limits: Limits
    ) -> None:
        super().__init__(limits)
        self._outer = outer
        self._info = info
        self._outer_is_stopped = False

    def pause(self) -> None:
        if not self._outer_is_stopped:  # or it would wake at every pause, to be told of that
            self._outer_is_stopped = True
            self._signal(self._outer.pid, signal.SIGSTOP)
        super().pause()

    def kill(self) -> None:
        self._signal(self._outer.pid, signal.SIGKILL)
        super().kill()

    async def _end(self) -> int:
        # Not every Python has pidfd_open. WNOWAIT keeps the id ours until the group is killed.
        await trio.to_thread.run_sync(
            partial(os.waitid, os.P_PID, self._outer.pid, os.WEXITED | os.WNOWAIT),
            abandon_on_cancel=True,
            limiter=trio.CapacityLimiter(1),  # the shared one would run out, with many tables
        )
        self.kill()
        status = self._outer.wait()
        return 128 - status if 128 < status < 160 else status  # it reports signals as a shell does

    async def _watch(self) -> None:
        told = b"".join([chunk async for chunk in self._info])
        if told:
            with suppress(psutil.NoSuchProcess):
                self._first = psutil.Process(json.loads(told)["child-pid"])
                self._group = self._first.pid
        await super()._watch()

    def _look_if_due(self) -> None:
        self._outer_is_stopped = False  # so that it can see an exit
        self._signal(self._outer.pid, signal.SIGCONT)
        super()._look_if_due()


def start_bubblewrap(
    before: Sequence[str],
    arguments: Sequence[str],
    environment: Mapping[str, str],
    cores: Collection[int],
    streams: Mapping[str, Any],
) -> subprocess.Popen[bytes]:
    """Call this on trio's own thread, since the sandbox dies with the thread that started it."""
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))]
    command = [*pinned, *before, shutil.which("bwrap") or "bwrap", *arguments]
    with _as_batch_work():
        return subprocess.Popen(
            command, cwd="/", env=environment, start_new_session=True, **streams
        )


@contextmanager
def _as_batch_work() -> Iterator[None]:
    """What this thread starts in the block gets its usual share of a core, but interrupts nobody.

    Otherwise a bot would take the referee's core at each pause and each resumption, only to go
    back to sleep.
    """
    with ExitStack() as afterwards:
        with suppress(OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                afterwards.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        yield


@asynccontextmanager
async def open_process(
    before: Sequence[str],
    arguments: Sequence[str],
    environment: Mapping[str, str],
    cores: Collection[int],
    limits: Limits,
    streams: Mapping[str, Any],
    output: Callable[[bytes], None],
) -> AsyncIterator[SandboxedProcess]:
    """`arguments` are bubblewrap's, and then the program's. `before` is what starts it."""
    with ExitStack() as theirs:
        (rules, write_rules), (read_info, write_info) = os.pipe(), os.pipe()
        theirs.callback(os.close, rules)
        theirs.callback(os.close, write_info)
        with os.fdopen(write_rules, "wb") as file:
            file.write(seccomp_filter(limits.one_group))
        info = trio.lowlevel.FdStream(read_info)
        own = ["--seccomp", str(rules), "--info-fd", str(write_info)]
        passed = {**streams, "pass_fds": (rules, write_info, *streams.get("pass_fds", ()))}
        process = start_bubblewrap(before, [*own, *arguments], environment, cores, passed)
    sandboxed = _UnderBubblewrap(process, info, limits)
    said = _stream(process.stderr or process.stdout)
    async with info, draining(said, output), sandboxed.supervised():
        yield sandboxed


def _stream(pipe: IO[bytes] | None) -> trio.abc.ReceiveStream | None:
    if not pipe:
        return None
    with pipe:
        return trio.lowlevel.FdStream(os.dup(pipe.fileno()))
