"""Bounds how many connections or calls are held, without turning a newcomer away."""

import ipaddress
from collections.abc import Hashable
from typing import Generic, TypeVar

_Item = TypeVar("_Item", bound=Hashable)


def parse_ip(host: str) -> bytes:
    """Return an IP address as bytes, which are quick to hash.

    An IPv4 peer of an IPv6 socket is returned as IPv4.
    """
    ip = ipaddress.ip_address(host.partition("%")[0])
    return (getattr(ip, "ipv4_mapped", None) or ip).packed


class Capacity(Generic[_Item]):
    """Holds a limited number of items, each from some IP address.

    When it is full, the address that holds the most loses its oldest item. Refusing the newest
    instead would let whoever filled it keep everyone else out.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._sources: dict[_Item, bytes] = {}
        self._held: dict[bytes, dict[_Item, None]] = {}

    def add(self, item: _Item, ip: bytes) -> _Item | None:
        """Add an item, and return the one that was dropped to make room, if any.

        Adding an item again makes it the newest.
        """
        self.discard(item)
        source = self._sources[item] = ip[:8]  # one host has a whole IPv6 /64
        self._held.setdefault(source, {})[item] = None
        if len(self._sources) <= self._most:
            return None
        oldest = next(iter(max(self._held.values(), key=len)))
        self.discard(oldest)
        return oldest

    def discard(self, item: _Item) -> None:
        if (source := self._sources.pop(item, None)) is not None:
            del self._held[source][item]
            if not self._held[source]:
                del self._held[source]
