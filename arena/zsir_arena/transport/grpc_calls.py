"""Runs the handlers of ordinary gRPC calls on trio."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

import grpc
import trio
from google.protobuf.message import DecodeError, Message

from zsir_arena.transport.bridge import Bridge
from zsir_arena.transport.grpc_stream import Context
from zsir_arena.transport.link import Refusal, Status
from zsir_arena.transport.tokenless_limits import TRUST

_Message = TypeVar("_Message", bound=Message)


class Call:
    """A handler reads a call's requests and writes its responses through this.

    Doing either lifts the limits on callers without a token, so a handler must check `token` first.
    """

    def __init__(self, context: Context, bridge: Bridge) -> None:
        self._context = context
        self._bridge = bridge
        self._trust = TRUST.get()
        metadata = {key: value for key, value in context.invocation_metadata() or ()}  # noqa: C416
        self.token = str(metadata.get("authorization", "")).removeprefix("Bearer ")

    async def read(self, kind: type[_Message]) -> _Message | None:
        """Return the caller's next message, or None after its last."""
        self._bridge.to_grpc(self._trust)
        data = await self._bridge.try_on_grpc(self._context.read())
        try:
            return kind.FromString(data) if isinstance(data, bytes) else None
        except DecodeError:
            raise Refusal(Status.INVALID_ARGUMENT, f"that is not a {kind.__name__}") from None

    async def write(self, message: Message) -> None:
        self._bridge.to_grpc(self._trust)
        await self._bridge.try_on_grpc(self._context.write(message.SerializeToString()))


Handler = Callable[[Call], Awaitable[None]]
"""A handler raises `Refusal` to fail its call, and is cancelled if the caller leaves."""


def method_handlers(
    handlers: Mapping[str, Handler], nursery: trio.Nursery
) -> "dict[str, grpc.RpcMethodHandler[bytes, bytes]]":
    """Wrap trio handlers for gRPC, as streams each way, which every method is on the wire."""
    bridge = Bridge()

    def adapt(handler: Handler) -> "grpc.RpcMethodHandler[bytes, bytes]":
        async def serve(_requests: object, context: Context) -> None:
            outcome, scope = asyncio.Queue[Refusal | None](), trio.CancelScope()
            bridge.to_trio(start, handler, Call(context, bridge), scope, outcome)
            try:
                if refusal := await outcome.get():
                    context.set_code(grpc.StatusCode[refusal.status.name])
                    context.set_details(refusal.reason)
            finally:
                bridge.to_trio(scope.cancel)

        return grpc.stream_stream_rpc_method_handler(serve)

    def start(
        handler: Handler,
        call: Call,
        scope: trio.CancelScope,
        outcome: asyncio.Queue[Refusal | None],
    ) -> None:
        async def run() -> None:
            refusal: Refusal | None = Refusal(Status.UNAVAILABLE, "the call was cut short")
            try:
                with scope:
                    await handler(call)
                    refusal = None
            except Refusal as raised:
                refusal = raised
            except (grpc.aio.BaseError, asyncio.InvalidStateError, ConnectionAbortedError):
                pass  # the caller has gone
            finally:
                bridge.to_grpc(outcome.put_nowait, refusal)

        if not nursery.cancel_scope.cancel_called:
            nursery.start_soon(run)

    return {name: adapt(handler) for name, handler in handlers.items()}
