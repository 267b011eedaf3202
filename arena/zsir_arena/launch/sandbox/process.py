"""Starts a sandboxed program, holds it to its limits, and pauses and ends its processes."""

import json
import os
import re
import shutil
import signal
import subprocess
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import psutil
import trio

from zsir_arena.launch.process import Running, draining
from zsir_arena.launch.sandbox.mounts import BOT_FOLDER, MARK, MIB, Limits
from zsir_arena.launch.sandbox.own_folder import written_files
from zsir_arena.launch.sandbox.seccomp import seccomp_filter
from zsir_arena.system import Exit


class Usage(NamedTuple):
    memory: int = 0
    user_seconds: float = 0.0
    system_seconds: float = 0.0
    files: int = 0
    scratch: int = 0
    """Bytes, in the fullest folder."""
    threads: int = 0


def usage(first_process: int, limits: Limits) -> Usage:
    root = Path(f"/proc/{first_process}/root")
    try:
        if not (root / MARK[1:]).exists():  # until then, this root is still the machine's
            return Usage()
        processes = [path for path in (root / "proc").iterdir() if path.name.isdecimal()]
        scratch = [os.statvfs(root / folder) for folder in ("tmp", "dev/shm", BOT_FOLDER[1:])]
        scratch = [disk for disk in scratch if not disk.f_flag & os.ST_RDONLY]
    except OSError:
        return Usage()
    resident, user, system, threads = {}, 0, 0, 0
    for process in processes:
        with suppress(OSError, IndexError):
            # After the name, which may hold anything, come the fields from the third on.
            fields = (process / "stat").read_bytes().rpartition(b")")[2].split()
            user += int(fields[11]) + int(fields[13])
            system += int(fields[12]) + int(fields[14])
            threads += int(fields[17])
            resident[process] = int(fields[21]) * os.sysconf("SC_PAGE_SIZE") or _orphaned(process)
    memory = sum(resident.values())
    if memory > limits.memory:  # only then is it worth the time to count shared pages once
        memory = sum(_own_share(process) or whole for process, whole in resident.items())
    ticks = os.sysconf("SC_CLK_TCK")
    files = sum(disk.f_files - disk.f_ffree for disk in scratch)
    filled = limits.scratch - min(disk.f_bfree * disk.f_frsize for disk in scratch)
    return Usage(memory, user / ticks, system / ticks, files, filled, threads)


def _most_open_files(first_process: int) -> int:
    most = 0
    for folder in Path(f"/proc/{first_process}/root/proc").glob("[0-9]*/fd"):
        with suppress(OSError):
            most = max(most, len(list(folder.iterdir())))
    return most


def _orphaned(process: Path) -> int:
    """A process whose first thread has ended shows its memory only under the others."""
    pages = (int((task / "statm").read_bytes().split()[1]) for task in process.glob("task/*"))
    return max(pages, default=0) * os.sysconf("SC_PAGE_SIZE")


def _own_share(process: Path) -> int | None:
    with suppress(OSError):
        if found := re.search(rb"\nPss: +(\d+) kB", (process / "smaps_rollup").read_bytes()):
            return int(found[1]) * 1024
    return None


_WATCH_SECONDS = 0.05
_MOST_FILES = 200_000
# A paused process uses no time, except to finish a system call.
_PAUSED_USER_SECONDS = 0.05
_PAUSED_SYSTEM_SECONDS = 1.0


class SandboxedProcess(Running):
    """A bot's processes all stay in one group. A build's may leave it, but not their namespace,
    which the kernel empties when its first process dies."""

    def __init__(self, process: subprocess.Popen[bytes], limits: Limits) -> None:
        self._process = process
        self._limits = limits
        self._first: psutil.Process | None = None
        self._offence: str | None = None
        self._paused = self._outer_is_stopped = False
        self._used_when_paused: Usage | None = None

    def pause(self) -> None:
        self._paused = True
        if not self._outer_is_stopped:  # or it would wake at every pause, to be told of that
            self._outer_is_stopped = True
            self._signal(self._process.pid, signal.SIGSTOP)
        if self._first:
            self._signal(self._first.pid, signal.SIGSTOP)

    def resume(self) -> None:
        self._paused, self._used_when_paused = False, None
        if self._first:
            self._signal(self._first.pid, signal.SIGCONT)

    def share_of_limits(self) -> float:
        limits = self._limits
        if not self._first or not (used := usage(self._first.pid, limits)).memory:
            return 1.0  # it has ended, or cannot be seen
        return max(
            used.memory / limits.memory,
            used.files / _MOST_FILES,
            used.scratch / limits.scratch,
            used.threads / limits.threads,
            _most_open_files(self._first.pid) / limits.open_files,
        )

    def written_files(self, folder: Path) -> list[str]:
        return written_files(self._first.pid, folder) if self._first else []

    def kill(self) -> None:
        self._signal(self._process.pid, signal.SIGKILL)
        if self._first:
            with suppress(psutil.Error):
                self._first.kill()

    def _signal(self, group: int, number: int) -> None:
        if self._process.returncode is None:  # after that, its id may be another's
            try:  # noqa: SIM105  # twice a move, and suppress is slow
                os.killpg(group, number)
            except ProcessLookupError:
                pass

    async def ended(self) -> Exit:
        if self._process.returncode is None:
            # Not every Python has pidfd_open. WNOWAIT keeps the id ours until the group is killed.
            await trio.to_thread.run_sync(
                partial(os.waitid, os.P_PID, self._process.pid, os.WEXITED | os.WNOWAIT),
                abandon_on_cancel=True,
                limiter=trio.CapacityLimiter(1),  # the shared one would run out, with many tables
            )
            self.kill()
        status = self._process.wait()
        # bubblewrap reports a signal as a shell does.
        return Exit(128 - status if 128 < status < 160 else status, self._offence or "")

    async def watch(self, info: trio.abc.ReceiveStream) -> None:
        told = b"".join([chunk async for chunk in info])
        if told:
            with suppress(psutil.NoSuchProcess):
                self._first = psutil.Process(json.loads(told)["child-pid"])
        while self._first and not self._offence:
            await trio.sleep(_WATCH_SECONDS)
            self._outer_is_stopped = False  # so that it can see an exit
            self._signal(self._process.pid, signal.SIGCONT)
            self._offence = self._judge(usage(self._first.pid, self._limits))
        if self._offence:
            self.kill()

    def _judge(self, used: Usage) -> str | None:
        if used.memory > self._limits.memory:
            return f"using over {self._limits.memory // MIB:,} MiB of memory"
        if used.files > _MOST_FILES:
            return f"making over {_MOST_FILES:,} files"
        if self._paused and used.memory:
            before = self._used_when_paused = self._used_when_paused or used
            if (
                used.user_seconds - before.user_seconds > _PAUSED_USER_SECONDS
                or used.system_seconds - before.system_seconds > _PAUSED_SYSTEM_SECONDS
            ):
                return "running while it was paused"
        return None


@asynccontextmanager
async def open_process(
    arguments: Sequence[str],
    environment: Mapping[str, str],
    cores: Collection[int],
    limits: Limits,
    streams: Mapping[str, Any],
    output: Callable[[bytes], None],
) -> AsyncIterator[SandboxedProcess]:
    """`arguments` are bubblewrap's, and then the program's."""
    with ExitStack() as theirs:
        (rules, write_rules), (read_info, write_info) = os.pipe(), os.pipe()
        theirs.callback(os.close, rules)
        theirs.callback(os.close, write_info)
        with os.fdopen(write_rules, "wb") as file:
            file.write(seccomp_filter(limits.one_group))
        info = trio.lowlevel.FdStream(read_info)
        pinned = ["taskset", "--cpu-list", ",".join(map(str, cores))]
        bwrap = [shutil.which("bwrap") or "bwrap", "--seccomp", str(rules)]
        # On trio's own thread: the sandbox dies with the thread that started it, and helpers exit.
        process = subprocess.Popen(  # noqa: ASYNC220
            [*pinned, *bwrap, "--info-fd", str(write_info), *arguments],
            env=environment,
            start_new_session=True,
            **{**streams, "pass_fds": (rules, write_info, *streams.get("pass_fds", ()))},
        )
    sandboxed = SandboxedProcess(process, limits)
    said = _stream(process.stderr or process.stdout)
    async with info, draining(said, output), trio.open_nursery() as nursery:
        nursery.start_soon(sandboxed.watch, info)
        try:
            yield sandboxed
        finally:
            nursery.cancel_scope.cancel()
            sandboxed.kill()
            with trio.CancelScope(shield=True):
                await sandboxed.ended()


def _stream(pipe: IO[bytes] | None) -> trio.abc.ReceiveStream | None:
    if not pipe:
        return None
    with pipe:
        return trio.lowlevel.FdStream(os.dup(pipe.fileno()))
