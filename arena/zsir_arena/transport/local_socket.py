"""Serves a socket file to one launched bot. Each message on it is preceded by its length."""

import socket
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import trio
from google.protobuf.message import DecodeError

from zsir.v1 import referee_pb2 as pb
from zsir.wire import LENGTH_BYTES
from zsir_arena.transport.link import LARGEST_MESSAGE, Refusal, Status
from zsir_arena.transport.local_link import LocalLink
from zsir_arena.transport.router import Router
from zsir_arena.transport.session import Session


class LocalSocket:
    """Accepts one connection, and then removes the socket file."""

    def __init__(self) -> None:
        with ExitStack() as made:
            # Not under TMPDIR, which may be too long for a socket's path.
            self.path = Path(made.enter_context(tempfile.TemporaryDirectory(dir="/tmp")), "bot")
            self._listener = made.enter_context(socket.socket(socket.AF_UNIX))
            self._listener.bind(str(self.path))
            self.path.chmod(0o666)  # for the sandbox's user; its folder keeps everyone else out
            self._listener.listen(1)
            self.close = made.pop_all().close

    async def serve(self, router: Router, session: Session) -> None:
        with closing(self):
            await trio.lowlevel.wait_readable(self._listener)
            connection, _ = self._listener.accept()
        connection.setblocking(False)
        with connection, open(connection.fileno(), "r+b", 0, closefd=False) as stream:
            link = LocalLink(router, session, _LengthPrefixed(), stream, stream)
            await link.run(partial(connection.shutdown, socket.SHUT_WR))


class _LengthPrefixed:
    def __init__(self) -> None:
        self._unread = bytearray()

    def encode(self, message: bytes) -> bytes:
        return len(message).to_bytes(LENGTH_BYTES) + message

    def decode(self, chunk: bytes) -> Iterable[pb.PlayRequest]:
        if not self._unread and int.from_bytes(chunk[:LENGTH_BYTES]) + LENGTH_BYTES == len(chunk):
            return (_parse(chunk[LENGTH_BYTES:]),)  # as nearly always
        self._unread += chunk
        return self._whole_messages()

    def _whole_messages(self) -> Iterator[pb.PlayRequest]:
        unread = self._unread
        while len(unread) >= LENGTH_BYTES:
            length = int.from_bytes(unread[:LENGTH_BYTES])
            if length > LARGEST_MESSAGE:
                raise Refusal(Status.RESOURCE_EXHAUSTED, "gave a message's length as over 4 MiB")
            end = LENGTH_BYTES + length
            if len(unread) < end:
                return
            message = _parse(bytes(unread[LENGTH_BYTES:end]))
            del unread[:end]
            yield message

    def refused(self) -> str:
        return ""


def _parse(data: bytes) -> pb.PlayRequest:
    try:
        return pb.PlayRequest.FromString(data)
    except DecodeError:
        raise Refusal(Status.INVALID_ARGUMENT, "sent bytes that are not a PlayRequest") from None
