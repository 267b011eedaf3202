"""Sends Python values between our own processes, each pickled behind its length."""

import pickle
from typing import IO, Any

import trio

_HEADER = 8


def frame(value: object) -> bytes:
    data = pickle.dumps(value)
    return len(data).to_bytes(_HEADER) + data


def read_frame(file: IO[bytes]) -> Any:
    """Raises `EOFError` when the other process is gone."""
    size = int.from_bytes(file.read(_HEADER))
    if not size or len(data := file.read(size)) < size:
        raise EOFError
    return pickle.loads(data)


class Frames:
    """The same, from a trio stream."""

    def __init__(self, stream: trio.abc.ReceiveStream) -> None:
        self._stream = stream
        self._buffer = bytearray()

    async def read(self) -> Any:
        return pickle.loads(await self._exactly(int.from_bytes(await self._exactly(_HEADER))))

    async def _exactly(self, size: int) -> bytearray:
        while len(self._buffer) < size:
            if not (chunk := await self._stream.receive_some()):
                raise EOFError
            self._buffer += chunk
        data = self._buffer[:size]
        del self._buffer[:size]
        return data
