"""Starts our own processes, and sends Python values to them, each pickled behind its length."""

import os
import pickle
import subprocess
import sys
from typing import IO, Any

import trio

from zsir_arena.common.system import ONE_THREAD, OWN_GROUP, WIDE_PIPE

_HEADER = 8


async def start_module(name: str, **options: Any) -> trio.Process:
    """Runs one of our modules as a process, which reads frames from its stdin."""
    command, environment = [sys.executable, "-P", "-m", name], os.environ | ONE_THREAD
    with trio.CancelScope(shield=True):  # or a process could be started and not be known
        process = await trio.lowlevel.open_process(
            command, stdin=subprocess.PIPE, env=environment, **OWN_GROUP, **options
        )
    return process  # noqa: RET504  # mypy cannot know that this scope swallows nothing


def frame(value: object) -> bytes:
    data = pickle.dumps(value)
    return len(data).to_bytes(_HEADER) + data


def read_frame(file: IO[bytes]) -> Any:
    """Raises `EOFError` when the other process is gone."""
    size = int.from_bytes(file.read(_HEADER))
    data = file.read(size)
    if not size or len(data) < size:
        raise EOFError
    return pickle.loads(data)


class Frames:
    """Reads frames from a trio stream."""

    def __init__(self, stream: trio.abc.ReceiveStream) -> None:
        self._stream = stream
        self._buffer = bytearray()

    async def read(self) -> Any:
        return pickle.loads(await self._exactly(int.from_bytes(await self._exactly(_HEADER))))

    async def _exactly(self, size: int) -> bytearray:
        while len(self._buffer) < size:
            if not (chunk := await self._stream.receive_some(WIDE_PIPE)):
                raise EOFError
            self._buffer += chunk
        data = self._buffer[:size]
        del self._buffer[:size]
        return data
