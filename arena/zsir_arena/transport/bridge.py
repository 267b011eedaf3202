"""Passes work between trio and gRPC, which can only run on asyncio.

gRPC has one event loop for the whole process, on a thread of its own. Nothing but this module
passes work between the two threads.
"""

import asyncio
import functools
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar, TypeVarTuple

import trio

_Result = TypeVar("_Result")
_Args = TypeVarTuple("_Args")


@functools.cache
def _grpc_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="grpc", daemon=True).start()
    return loop


class ToTrio:
    """Calls functions on trio's thread. Create it on that thread, and then use it from any."""

    def __init__(self) -> None:
        self._token = trio.lowlevel.current_trio_token()
        self.now = trio.lowlevel.current_clock().current_time

    def call(self, function: Callable[[*_Args], object], *args: *_Args) -> None:
        with suppress(trio.RunFinishedError):
            self._token.run_sync_soon(function, *args)


class Bridge(ToTrio):
    """Passes work both from gRPC's thread to trio's, and from trio's to gRPC's."""

    to_trio = ToTrio.call

    def to_grpc(self, function: Callable[[*_Args], object], *args: *_Args) -> None:
        _grpc_loop().call_soon_threadsafe(function, *args)

    async def run_on_grpc(self, work: Coroutine[Any, Any, _Result]) -> _Result:
        """Run `work` on gRPC's thread to its end, even if the caller is cancelled.

        A server that was half started or half stopped would have no owner.
        """
        with trio.CancelScope(shield=True):
            result = await self.try_on_grpc(work)
        return result  # noqa: RET504  # mypy cannot know that this scope swallows nothing

    async def try_on_grpc(self, work: Coroutine[Any, Any, _Result]) -> _Result:
        """Run `work` on gRPC's thread, and cancel it if the caller is cancelled."""
        done = trio.Event()
        future = asyncio.run_coroutine_threadsafe(work, _grpc_loop())
        future.add_done_callback(lambda _: self.to_trio(done.set))
        try:
            await done.wait()
        finally:
            future.cancel()
        if future.cancelled():
            raise ConnectionAbortedError
        return future.result()
