"""Starts a gRPC server only when it is first needed, since gRPC is slow to load."""

import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import trio

from zsir_arena.transport.address import Address, UnixAddress
from zsir_arena.transport.router import Router


class ServerOnDemand:
    def __init__(self, wanted: Address | None, router: Router) -> None:
        """If no address is `wanted`, the server uses a socket file that a sandbox can be shown."""
        self._wanted = wanted
        self._router = router
        self._bound: Address | None = None
        self._starting = trio.Lock()
        self._stack = AsyncExitStack()

    async def address(self) -> Address:
        async with self._starting:
            self._bound = self._bound or await self._start()
        return self._bound

    async def _start(self) -> Address:
        from zsir_arena.transport.grpc_server import serve  # gRPC is slow to load  # noqa: PLC0415

        if self._wanted:
            return await self._stack.enter_async_context(serve(self._wanted, self._router))
        path = Path(self._stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")), "referee")
        bound = await self._stack.enter_async_context(serve(UnixAddress(path), self._router))
        path.chmod(0o666)  # for the sandbox's user; its folder keeps everyone else out
        return bound

    async def aclose(self) -> None:
        await self._stack.aclose()
