"""Serves an application with Hypercorn, on trio, and drops the connections that get nowhere.

Connections are accepted here, since Hypercorn can neither bound their number nor end one that does
not read, and its `read_timeout` also cuts off a long download. It has no public way to be handed a
connection, so `TCPServer`, `WorkerContext` and `wrap_app` are its private ones. The tests of this
module fail when those change.
"""

import logging
import socket
from contextlib import suppress
from functools import partial
from typing import Any, cast

import trio
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import Framework
from hypercorn.utils import wrap_app
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zsir_arena.transport.address import Tls
from zsir_arena.transport.capacity import Capacity, parse_ip

MOST_CONNECTIONS = 500
REQUEST_SECONDS = 5.0
"""The time allowed for a TLS handshake, and for the head of each request."""
STALL_SECONDS = 60.0
"""The time allowed for taking the next piece of an answer. Sending earns a connection no time."""
_PIECE_BYTES = 16 * 1024
_log = logging.getLogger("zsir.web")  # which by default shows only what went wrong


class _Connection(trio.abc.HalfCloseableStream):
    def __init__(self, stream: trio.SocketStream, capacity: "Capacity[_Connection]") -> None:
        self.socket = stream.socket
        self.life = trio.CancelScope()
        self._stream = stream
        self._capacity = capacity
        self._ip = parse_ip(stream.socket.getpeername()[0])
        self.note_progress()

    def note_progress(self) -> None:
        self.life.deadline = trio.current_time() + STALL_SECONDS
        if stalest := self._capacity.add(self, self._ip):
            stalest.life.cancel()

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        for start in range(0, len(data), _PIECE_BYTES):
            await self._stream.send_all(data[start : start + _PIECE_BYTES])
            self.note_progress()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        return await self._stream.receive_some(max_bytes)

    async def wait_send_all_might_not_block(self) -> None:
        await self._stream.wait_send_all_might_not_block()

    async def send_eof(self) -> None:
        await self._stream.send_eof()

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _send_whole(send: Send, message: Message) -> None:
    """Starlette cancels a stream as it ends, which would leave an HTTP/1.0 connection open."""
    with trio.CancelScope(shield=not message.get("more_body")):
        await send(message)


async def serve_pages(app: ASGIApp, server: socket.socket, tls: Tls | None = None) -> None:
    """Serve `app` on a listening socket until cancelled."""
    config = Config()
    config.errorlog = _log
    config.include_server_header = False
    config.keep_alive_timeout = config.ssl_handshake_timeout = REQUEST_SECONDS
    # Over HTTP/2, Hypercorn gathers a whole download in memory for a client that does not take it.
    config.alpn_protocols = ["http/1.1"]
    if tls:
        config.certfile, config.keyfile = map(str, tls)
    encryption, context = config.create_ssl_context(), WorkerContext(max_requests=None)
    capacity = Capacity[_Connection](MOST_CONNECTIONS)

    async def refuse_http_2(scope: Scope, receive: Receive, send: Send) -> None:
        """Hypercorn speaks HTTP/2 to a client that just starts to, whatever TLS agreed on."""
        if tls and scope["http_version"] == "2":
            await PlainTextResponse("Use HTTP/1.1.", 505)(scope, receive, send)
        else:
            await app(scope, receive, partial(_send_whole, send))

    wrapped = wrap_app(cast(Framework, refuse_http_2), wsgi_max_body_size=0, mode="asgi")

    async def serve_requests(connection: _Connection) -> None:
        stream: Any = connection
        if encryption:
            stream = trio.SSLStream(stream, encryption, server_side=True, https_compatible=True)
        state = {"note_progress": connection.note_progress}  # for an entrant's long upload
        requests = TCPServer(wrapped, config, context, state, stream)
        try:
            await requests.run()
        except Exception as error:  # what one visitor sends must not stop the pages
            _log.info("a connection failed: %r", error)
        connection.life.cancel()

    async def serve_connection(stream: trio.SocketStream) -> None:
        with suppress(OSError):  # it has gone already
            connection = _Connection(stream, capacity)
            try:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(serve_requests, connection)
                    try:
                        with connection.life:
                            await trio.sleep_forever()
                    finally:
                        stream.socket.close()  # Hypercorn shields a send, and only this ends it
                        nursery.cancel_scope.cancel()
            finally:
                capacity.discard(connection)

    listener = trio.SocketListener(trio.socket.from_stdlib_socket(server.dup()))
    await trio.serve_listeners(serve_connection, [listener])
