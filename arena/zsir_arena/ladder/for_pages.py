"""What a running ladder tells its pages that is not in its store."""

import socket
from collections.abc import Awaitable, Callable, Collection
from pathlib import Path
from typing import NamedTuple

from zsir_arena.transport.address import Tls


class Live(NamedTuple):
    online: Collection[int] = ()
    """The remote versions that are connected."""
    metrics: bytes = b""


class Joining(NamedTuple):
    public_address: str
    """If the organiser gave one."""
    listen: str
    remote_bots: bool

    def address(self, page_host: str) -> str:
        host = f"[{page_host}]" if ":" in page_host else page_host
        if self.public_address or self.listen.startswith("unix:"):
            return self.public_address or self.listen
        return f"{host}:{self.listen.rpartition(':')[2]}"


ServePages = Callable[
    [tuple[Path, str, Joining], socket.socket, Tls | None, Callable[[], Live]], Awaitable[None]
]
"""This serves the pages until it is cancelled. It is given the ladder's folder and title."""
