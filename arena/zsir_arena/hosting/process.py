"""A bot's process, and everything that it starts."""

import os
import subprocess
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress

import psutil
import trio

from zsir_arena.errors import BotError
from zsir_arena.hosting.program import Program
from zsir_arena.hosting.system import OWN_GROUP, signal_group

_TERM_SECONDS = 0.5
_DRAIN_SECONDS = 0.2


def _environment(own: Mapping[str, str]) -> dict[str, str]:
    # A gRPC client would otherwise dial the referee on this machine through the user's proxy.
    bypass = [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1,localhost,::1"]
    no_proxy = ",".join(filter(None, bypass))
    environment = {**os.environ, "no_proxy": no_proxy, "NO_PROXY": no_proxy}
    if "no_grpc_proxy" in environment:
        environment["no_grpc_proxy"] += f",{no_proxy}"
    return environment | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:replace", **own}


@asynccontextmanager
async def running(
    program: Program, environment: Mapping[str, str], output: Callable[[bytes], None]
) -> AsyncIterator[trio.Process]:
    """Run it for as long as the block lasts, and leave no descendant behind."""
    try:
        with trio.CancelScope(shield=True):  # or a process could be started and not be known
            process = await trio.lowlevel.open_process(
                program.command,
                cwd=program.folder,
                env=_environment(environment),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                **OWN_GROUP,
            )
    except OSError as error:
        raise BotError(
            program.name, f"could not be started: {program.command[0]}: {error.strerror}"
        ) from None
    assert process.stdout
    draining = trio.CancelScope(shield=True)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(_drain, process.stdout, output, draining)
        try:
            yield process
        finally:
            with trio.CancelScope(shield=True):
                await _end(process, environment["ZSIR_TOKEN"])
            draining.deadline = trio.current_time() + _DRAIN_SECONDS


async def _drain(
    stream: trio.abc.ReceiveStream, output: Callable[[bytes], None], scope: trio.CancelScope
) -> None:
    with scope:
        async with stream:
            async for chunk in stream:
                output(bytes(chunk))


async def _end(process: trio.Process, token: str) -> None:
    family = []
    if process.returncode is None:
        with suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
        signal_group(process.pid, kill=False)
        process.terminate()
        with trio.move_on_after(_TERM_SECONDS):
            await process.wait()
    signal_group(process.pid, kill=True)
    process.kill()
    await process.wait()
    await trio.to_thread.run_sync(_kill_strays, family, token)


def _kill_strays(family: list[psutil.Process], token: str) -> None:
    """A descendant that left both the group and its parent still carries this launch's token."""
    killed: set[psutil.Process] = set()
    strays = {*family, *_carrying(token)}
    while strays:
        for stray in strays:
            with suppress(psutil.Error):
                stray.kill()
        killed |= strays
        strays = _carrying(token) - killed  # forked in the meantime


def _carrying(token: str) -> set[psutil.Process]:
    found = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get("ZSIR_TOKEN") == token:
                found.add(process)
    return found
