"""Starts a bot's process outside the sandbox, and ends it with everything that it started."""

import os
import secrets
import subprocess
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import trio

from zsir_arena.common.errors import BotError
from zsir_arena.common.failure import FailureKind
from zsir_arena.common.system import OWN_GROUP, Exit, as_launched, signal_group
from zsir_arena.launch.peak_memory import highest_mark
from zsir_arena.launch.program import Program

_TERM_SECONDS = 0.5
_DRAIN_SECONDS = 0.2
# On macOS, psutil can raise SystemError for a process that it may not look into.
_CANNOT_INSPECT = (psutil.Error, OSError, SystemError)


def _environment(own: Mapping[str, str]) -> dict[str, str]:
    # A gRPC client would otherwise dial the referee on this machine through the user's proxy.
    bypass = [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1,localhost,::1"]
    no_proxy = ",".join(filter(None, bypass))
    environment = {**os.environ, "no_proxy": no_proxy, "NO_PROXY": no_proxy}
    if "no_grpc_proxy" in environment:
        environment["no_grpc_proxy"] += f",{no_proxy}"
    return environment | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:replace", **own}


@dataclass(frozen=True)
class ProcessIO:
    """This holds a process's variables, and says where its input and output go."""

    environment: Mapping[str, str]
    output: Callable[[bytes], None]
    pipes: tuple[int, int] | None = None
    """These are stdin and stdout, if the bot speaks through them.

    Its output is then stderr alone.
    """

    def streams(self) -> dict[str, Any]:
        stdin, stdout = self.pipes or (subprocess.DEVNULL, subprocess.PIPE)
        stderr = subprocess.PIPE if self.pipes else subprocess.STDOUT
        return {"stdin": stdin, "stdout": stdout, "stderr": stderr}


class Running:
    """This is a bot's process. Outside the sandbox, it is trusted to rest by itself."""

    def __init__(self, process: trio.Process) -> None:
        self._wait = process.wait
        self._own_process = process

    async def ended(self) -> Exit:
        return Exit(await self._wait())

    def written_files(self, folder: Path) -> list[str]:
        """Name the files that the bot has added to its own copy of this folder, if it has one."""
        return []

    def pause(self) -> None:
        """Stop the bot from running while it is not its turn."""

    def resume(self) -> None:
        """Let a paused bot run again."""

    def share_of_limits(self) -> float:
        """Give the share that the bot uses of the limit that it is nearest to."""
        return 0.0

    def peak_memory(self) -> int:
        """Give the most bytes that the bot is known to have held, or 0 if that is not known."""
        if self._own_process.returncode is None:
            with suppress(*_CANNOT_INSPECT):
                first = psutil.Process(self._own_process.pid)
                family = [first, *first.children(recursive=True)]
                now = sum(int(process.memory_info().rss) for process in family)
                return max(now, highest_mark(Path(f"/proc/{process.pid}") for process in family))
        return 0


Runner = Callable[[Program, ProcessIO], AbstractAsyncContextManager[Running]]
"""A runner runs a bot for as long as its block lasts, and leaves no descendant behind."""


@asynccontextmanager
async def run_unsandboxed(
    program: Program, io: ProcessIO, attached: bool = False
) -> AsyncIterator[Running]:
    """Run a program. If it is `attached`, it has the user's terminal, as a debugger needs."""
    stdin, stdout = io.pipes or (None, None)
    options: Any = {"stdin": stdin, "stdout": stdout} if attached else io.streams() | OWN_GROUP
    own = {"ZSIR_TOKEN": secrets.token_hex(16), **io.environment}  # it marks descendants too
    if program.packages:
        own["PYTHONPATH"] = str(program.packages)
    elif program.editable:
        folders = [*map(str, program.editable), os.environ.get("PYTHONPATH")]
        own["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    try:
        with trio.CancelScope(shield=True):  # or a process could be started and not be known
            process = await trio.lowlevel.open_process(
                as_launched(program.command), cwd=program.folder, env=_environment(own), **options
            )
    except OSError as error:
        trouble = f"could not be started: {program.command[0]}: {error.strerror}"
        raise BotError(program.entrant.name, trouble, kind=FailureKind.START) from None

    async with draining(process.stderr or process.stdout, io.output):
        try:
            yield Running(process)
        finally:
            with trio.CancelScope(shield=True):
                await _end(process, own["ZSIR_TOKEN"])


@asynccontextmanager
async def draining(
    stream: trio.abc.ReceiveStream | None, output: Callable[[bytes], None]
) -> AsyncIterator[None]:
    """Pass on a process's output during the block, and its last words after it."""
    scope = trio.CancelScope(shield=True)

    async def drain(stream: trio.abc.ReceiveStream) -> None:
        with scope:
            async with stream:
                async for chunk in stream:
                    output(bytes(chunk))

    async with trio.open_nursery() as nursery:
        if stream:
            nursery.start_soon(drain, stream)
        try:
            yield
        finally:
            scope.deadline = trio.current_time() + _DRAIN_SECONDS


async def _end(process: trio.Process, token: str) -> None:
    family = []
    if process.returncode is None:
        with suppress(*_CANNOT_INSPECT):
            family = psutil.Process(process.pid).children(recursive=True)
        signal_group(process.pid, kill=False)
        process.terminate()
        with trio.move_on_after(_TERM_SECONDS):
            await process.wait()
    signal_group(process.pid, kill=True)
    process.kill()
    await process.wait()
    await trio.to_thread.run_sync(kill_strays, token, family)


def kill_strays(token: str, family: Iterable[psutil.Process] = ()) -> None:
    """A descendant that left both the group and its parent still carries this launch's token."""
    killed: set[psutil.Process] = set()
    strays = {*family, *_carrying(token)}
    while strays:
        for stray in strays:
            with suppress(*_CANNOT_INSPECT):
                stray.kill()
        killed |= strays
        strays = _carrying(token) - killed  # forked in the meantime


def _carrying(token: str) -> set[psutil.Process]:
    found = set()
    for pid in psutil.pids():
        with suppress(*_CANNOT_INSPECT):
            process = psutil.Process(pid)
            if process.environ().get("ZSIR_TOKEN") == token:
                found.add(process)
    return found
