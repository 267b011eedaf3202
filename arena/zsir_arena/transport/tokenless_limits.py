"""Bounds the calls, connections and bytes of those who have shown a public server no valid token.

A call that shows one is never counted or ended here, and nor is its connection from then on.
"""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any
from urllib.parse import unquote

import grpc
from google.protobuf.message import DecodeError

from zsir_arena.transport.capacity import Capacity, parse_ip
from zsir_arena.transport.tcp_connections import Connection, Connections, Peer, most_descriptors

# Twice the largest crowd that is measured, so that all of it can come back at once.
MOST_CALLS = 2000
MOST_CONNECTIONS = 2000
MOST_BYTES = 32 * 1024 * 1024
_REVIEW_SECONDS = 0.25

TRUST: ContextVar[Callable[[], None]] = ContextVar("trust", default=lambda: None)
"""A call's handler runs this function, on gRPC's thread, once the token has proved valid."""


class TokenlessLimits(grpc.aio.ServerInterceptor):
    def __init__(self) -> None:
        self._calls = Capacity[tuple[asyncio.Timeout, Peer | None]](MOST_CALLS)
        self._connections = Capacity[Connection](min(MOST_CONNECTIONS, most_descriptors() // 2))
        self._open: set[Connection] = set()
        self._strangers: set[Connection] = set()
        self._in_use: dict[asyncio.Timeout, Peer | None] = {}  # by the trusted calls under way
        # gRPC's thread adds to these, and the reviewing thread takes from them.
        self._trusted: set[Peer | None] = set()
        self._unwanted: set[Peer | None] = set()

    # On gRPC's thread.

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: Any
    ) -> Any:
        if not (handler := await continuation(handler_call_details)):
            return None

        async def serve(requests: object, context: Any) -> None:
            peer = _parse_peer(context.peer())
            try:
                async with asyncio.timeout(None) as limit:
                    with self._counting(limit, peer):
                        await _run(handler, requests, context)
            except TimeoutError:
                context.set_code(grpc.StatusCode.UNAVAILABLE)
                context.set_details("Too many callers have yet to give a token. Dial again.")
            except DecodeError:  # or gRPC would put a traceback in our log for each
                context.set_code(grpc.StatusCode.INVALID_ARGUMENT)
                context.set_details("That is not this method's request.")

        # As a stream each way, or gRPC would wait for the request before the call was counted.
        return grpc.stream_stream_rpc_method_handler(
            serve, handler.request_deserializer, handler.response_serializer
        )

    @contextmanager
    def _counting(self, limit: asyncio.Timeout, peer: Peer | None) -> Iterator[None]:
        settled = False

        def trust() -> None:
            nonlocal settled
            if settled:
                return
            settled = True
            self._calls.discard((limit, peer))
            self._trusted.add(peer)
            self._in_use[limit] = peer

        if dropped := self._calls.add((limit, peer), peer[0] if peer else b""):
            dropped_limit, dropped_peer = dropped
            dropped_limit.reschedule(0)
            # Its connection is ended too, since a caller that reads no status would keep the call.
            self._unwanted.add(dropped_peer)
        TRUST.set(trust)
        try:
            yield
        finally:
            settled = True
            self._calls.discard((limit, peer))
            self._in_use.pop(limit, None)

    # On a thread of its own, so that no message waits for it.

    @contextmanager
    def reviewing(self, port: int) -> Iterator[None]:
        connections, stopped = Connections(port), threading.Event()

        def keep_reviewing() -> None:
            while not stopped.wait(_REVIEW_SECONDS):
                self._review(connections)

        threading.Thread(target=keep_reviewing, name="strangers", daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def _review(self, connections: Connections) -> None:
        trusted, unwanted = self._trusted.copy(), self._unwanted.copy()
        before, in_use = self._open, set(self._in_use.copy().values())
        self._open = connections.list({c for c in before if c.peer in in_use})
        self._trusted -= trusted - {connection.peer for connection in self._open}
        self._unwanted -= unwanted
        strangers = {c for c in self._open if c.peer not in self._trusted}
        for connection in self._strangers - strangers:
            self._connections.discard(connection)
        new, self._strangers = strangers - self._strangers, strangers

        going = {connection for connection in strangers if connection.peer in unwanted}
        for connection in new:
            if oldest := self._connections.add(connection, connection.peer[0]):
                going.add(oldest)
        # Those that have sent the most go first, and a Hello is small.
        received = {c: c.bytes_received() for c in strangers - going}
        total = 0
        for connection in sorted(received, key=received.__getitem__):
            total += received[connection]
            if total > MOST_BYTES:
                going.add(connection)
        for connection in going:
            if connection.peer not in self._trusted:
                connection.end()


async def _run(handler: Any, requests: object, context: Any) -> None:
    method = (
        handler.stream_stream or handler.unary_stream or handler.stream_unary or handler.unary_unary
    )
    if not handler.request_streaming:
        requests = await context.read()
        if requests is grpc.aio.EOF:
            return
    outcome = method(requests, context)
    if inspect.isasyncgen(outcome):
        async for response in outcome:
            await context.write(response)
    elif (response := await outcome) is not None:
        await context.write(response)


def _parse_peer(text: str) -> Peer | None:
    """Parse gRPC's name for a peer, such as "ipv6:%5B::1%5D:1234".

    Return None for a peer on a Unix socket.
    """
    host, _, port = unquote(text).partition(":")[2].rpartition(":")
    with suppress(ValueError):
        return parse_ip(host.strip("[]")), int(port)
    return None
