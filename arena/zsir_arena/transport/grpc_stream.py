"""Makes a `Link` of one bot's gRPC stream.

The time of each message is taken here, on gRPC's thread, since the way to trio can take tens of
milliseconds under load.
"""

import asyncio
import queue
from collections.abc import Callable, Sequence
from contextlib import suppress

import grpc
from google.protobuf.message import DecodeError

from zsir.v1 import referee_pb2 as pb
from zsir_arena.transport.bridge import Bridge
from zsir_arena.transport.link import MessageLimits, Refusal, Status
from zsir_arena.transport.router import Router
from zsir_arena.transport.tokenless_limits import TRUST

HELLO_SECONDS = 10.0
_CLOSING_SECONDS = 5.0
_BRIEF_SECONDS = 0.002

_Outgoing = tuple[Sequence[bytes], Callable[[float], None] | None]
Context = grpc.aio.ServicerContext[bytes, bytes]


class GrpcLink:
    def __init__(self, context: Context, bridge: Bridge, router: Router, public: bool) -> None:
        # A public server has many bots, and waits in place for none.
        self.quick_seconds = 0.0 if public else _BRIEF_SECONDS
        self._waited_for = False
        self._inbox = queue.SimpleQueue[tuple[pb.PlayRequest, float]]()
        self._context = context
        self._bridge = bridge
        self._router = router
        self._outbox: asyncio.Queue[_Outgoing | None] = asyncio.Queue()
        self._limits = MessageLimits()
        self._trust = TRUST.get()
        self._ending: asyncio.Future[tuple[Status, str]] = asyncio.Future()

    # On trio's thread.

    def send(self, messages: Sequence[bytes], sent: Callable[[float], None] | None = None) -> None:
        self._bridge.to_grpc(self._queue, (messages, sent))

    def receive_briefly(self) -> None:
        self._waited_for = True
        with suppress(queue.Empty):
            self._router.received(self, *self._inbox.get(timeout=_BRIEF_SECONDS))
        self._waited_for = False
        self._deliver()

    def _deliver(self) -> None:
        while not self._inbox.empty():
            self._router.received(self, *self._inbox.get())

    def close(self, status: Status, reason: str = "") -> None:
        self._bridge.to_grpc(self._end, status, f"This bot {reason}." if reason else "")

    # On gRPC's thread.

    async def serve(self) -> None:
        reader, writer = asyncio.create_task(self._read()), asyncio.create_task(self._write())
        try:
            status, text = await asyncio.shield(self._ending)
            await asyncio.wait([writer], timeout=_CLOSING_SECONDS)
            self._context.set_code(grpc.StatusCode[status.name])
            self._context.set_details(text)
        finally:
            self._end(Status.OK, "")
            reader.cancel()
            writer.cancel()

    def _queue(self, outgoing: _Outgoing) -> None:
        messages, _ = outgoing
        try:
            self._limits.sending(len(messages), unread=self._outbox.qsize())
        except Refusal as refusal:
            self._refuse(refusal.status, refusal.reason)
        if not self._ending.done():
            self._trust()  # only a bot that was let in is sent anything
            self._outbox.put_nowait(outgoing)

    def _end(self, status: Status, text: str, refusal: Refusal | None = None) -> None:
        if not self._ending.done():
            self._ending.set_result((status, text))
            self._outbox.put_nowait(None)
            self._bridge.to_trio(self._router.closed, self, refusal)

    def _refuse(self, status: Status, reason: str) -> None:
        self._end(status, f"This bot {reason}.", Refusal(status, reason))

    async def _write(self) -> None:
        try:
            while outgoing := await self._outbox.get():
                (*earlier, last), sent = outgoing
                for message in earlier:
                    await self._context.write(message)
                if sent:
                    sent(self._bridge.now())
                await self._context.write(last)
        except (grpc.aio.BaseError, asyncio.InvalidStateError):
            self._end(Status.OK, "")  # the connection is gone, and nobody hears the status

    async def _read(self) -> None:
        try:
            data = await asyncio.wait_for(self._context.read(), HELLO_SECONDS)
            while isinstance(data, bytes) and not self._ending.done():
                at = self._bridge.now()
                self._limits.received()
                self._inbox.put((pb.PlayRequest.FromString(data), at))
                if not self._waited_for:
                    self._bridge.to_trio(self._deliver)
                data = await self._context.read()
        except Refusal as refusal:
            self._refuse(refusal.status, refusal.reason)
        except TimeoutError:
            self._refuse(Status.DEADLINE_EXCEEDED, f"sent no Hello within {HELLO_SECONDS:g} s")
        except DecodeError:
            self._refuse(Status.INVALID_ARGUMENT, "sent bytes that are not a PlayRequest")
        except grpc.aio.BaseError:
            pass
        # The bot has left. It is closed from trio's side, after any reply to its last message.
        self._bridge.to_trio(self.close, Status.OK)
