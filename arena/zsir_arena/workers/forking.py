"""Starts our own processes quickly, through one `preloaded.py` for the life of this process.

multiprocessing's server would not do: it runs the user's script again in every child, and keeps
its first environment. On other systems than Linux, each process loads its modules by itself.
"""

import atexit
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

import psutil
import trio

from zsir_arena.common.system import ONE_THREAD, OWN_GROUP
from zsir_arena.workers.frames import Frames, frame, start_module

_SERVER_MODULE = "zsir_arena.workers.preloaded"
_READ_AS_PYTHON_STARTS = ("PYTHON", "LANG", "LC_", "LD_", "TZ")
_LEAVING_SECONDS = 1.0
_STDERR = 2


class Process(Protocol):
    """This is the part of a `trio.Process` that a forked process has too."""

    @property
    def stdin(self) -> trio.abc.SendStream | None: ...

    @property
    def stdout(self) -> trio.abc.ReceiveStream | None: ...

    def kill(self) -> None: ...

    async def wait(self) -> int: ...


async def start_main(module: str, pass_fds: Sequence[int] = ()) -> Process:
    """Run a module's `main` in a process with a session of its own, and pipes to talk through."""
    if sys.platform == "linux" and sys.__stderr__:
        # If there is no server to be had, the usual way either works or says what is wrong.
        with trio.CancelScope(shield=True), suppress(OSError, EOFError, trio.BrokenResourceError):
            return await _fork(module, pass_fds)
    return await start_module(module, stdout=subprocess.PIPE, pass_fds=pass_fds)


class _Forked:
    def __init__(self) -> None:
        folder = os.open(".", os.O_PATH)
        (its_stdin, stdin), (stdout, its_stdout) = os.pipe(), os.pipe()
        self.stdin, self.stdout = trio.lowlevel.FdStream(stdin), trio.lowlevel.FdStream(stdout)
        ours, its_socket = socket.socketpair()
        self._socket = trio.SocketStream(trio.socket.from_stdlib_socket(ours))
        self._news = Frames(self._socket)
        self._its_ends = [its_socket.detach(), folder, its_stdin, its_stdout]
        self._status: int | None = None
        self._waiting = trio.Lock()

    async def start(self, module: str, pass_fds: Sequence[int]) -> None:
        try:
            _server.request(module, [*self._its_ends, _STDERR, *pass_fds])
        finally:
            for descriptor in self._its_ends:
                os.close(descriptor)
        await self._socket.send_all(frame((os.environ | ONE_THREAD, [0, 1, _STDERR, *pass_fds])))
        self._pid: int = await self._news.read()

    def kill(self) -> None:
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)

    async def wait(self) -> int:
        async with self._waiting:
            if self._status is None:
                try:
                    self._status = int(await self._news.read())
                except (EOFError, trio.BrokenResourceError):  # its parent has been killed
                    self.kill()
                    self._status = -signal.SIGKILL
                self._socket.socket.close()
            return self._status

    def close(self) -> None:
        for end in self.stdin, self.stdout, self._socket.socket:
            end.close()


async def _fork(module: str, pass_fds: Sequence[int]) -> _Forked:
    process = _Forked()
    try:
        await process.start(module, pass_fds)
    except BaseException:
        process.close()
        raise
    return process


class _Server:
    """Its process is started when it is first needed, and again if it has ended or is outdated."""

    def __init__(self) -> None:
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._started_with: object = None
        self._lock = threading.Lock()  # a Dask worker runs several loops

    def request(self, module: str, descriptors: Sequence[int]) -> None:
        with self._lock:
            inherited = _what_a_fork_keeps()
            if self._running and self._running[0].poll() is not None:
                self.stop()
            if inherited != self._started_with:
                self.stop()
            if not self._running:
                self._running, self._started_with = _start_server(), inherited
            socket.send_fds(self._running[1], [module.encode()], descriptors)

    def stop(self) -> None:
        """Processes that it has forked run on, and it ends after the last of them."""
        if self._running:
            (process, requests), self._running = self._running, None
            requests.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_LEAVING_SECONDS)


def _start_server() -> tuple[subprocess.Popen[bytes], socket.socket]:
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", _SERVER_MODULE],
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | ONE_THREAD,
            **OWN_GROUP,
        )
    return process, ours


def _what_a_fork_keeps() -> object:
    """Give what a forked process has from the server, but another would have from this process."""
    own = psutil.Process()
    variables = {k: v for k, v in os.environ.items() if k.startswith(_READ_AS_PYTHON_STARTS)}
    return variables, os.sched_getaffinity(0), own.nice(), own.rlimit(psutil.RLIMIT_NOFILE)


_server = _Server()
atexit.register(_server.stop)
