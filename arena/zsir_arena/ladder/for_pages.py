"""Defines what a running ladder tells its pages beyond what is in its store."""

import socket
from collections.abc import Awaitable, Callable, Collection
from pathlib import Path
from typing import NamedTuple

from zsir_arena.bots.cache import BuildCache
from zsir_arena.ladder.config import Config
from zsir_arena.transport.address import Tls


class Live(NamedTuple):
    online: Collection[int] = ()
    """These are the ids of the remote versions that are connected."""
    metrics: bytes = b""


class Joining(NamedTuple):
    public_address: str
    """This is the address that the organiser wants authors to dial, or else empty."""
    listen: str
    remote_bots: bool

    def address(self, page_host: str) -> str:
        host = f"[{page_host}]" if ":" in page_host else page_host
        if self.public_address or self.listen.startswith("unix:"):
            return self.public_address or self.listen
        return f"{host}:{self.listen.rpartition(':')[2]}"


class ForPages(NamedTuple):
    folder: Path
    config: Config
    listen: str
    """This is the address at which the ladder takes bots."""
    cache: BuildCache


ServePages = Callable[[ForPages, socket.socket, Tls | None, Callable[[], Live]], Awaitable[None]]
"""Such a function serves the pages until it is cancelled."""
