"""What a running ladder tells its pages: who is online, its metrics, and how to join."""

from collections.abc import Collection
from typing import NamedTuple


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
