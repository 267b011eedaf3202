"""Lists and ends the TCP connections of a gRPC server in this process, on Linux.

gRPC offers no way to do either, so they are found among the process's descriptors. Those remain
gRPC's: none is read, copied or closed here.
"""

import errno
import os
import socket
import stat
import struct
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from zsir_arena.transport.capacity import parse_ip

_BYTES_RECEIVED = struct.Struct("128xQ")  # tcpi_bytes_received, in struct tcp_info

Peer = tuple[bytes, int]


class Connection(NamedTuple):
    descriptor: int
    peer: Peer

    def bytes_received(self) -> int:
        if sys.platform == "linux":
            with suppress(OSError, struct.error), _borrow(self.descriptor) as borrowed:
                info = borrowed.getsockopt(socket.SOL_TCP, socket.TCP_INFO, _BYTES_RECEIVED.size)
                return int(_BYTES_RECEIVED.unpack(info)[0])
        return 0

    def end(self) -> None:
        with suppress(OSError), _borrow(self.descriptor) as borrowed:
            if _peer(borrowed) == self.peer:  # or gRPC has closed it, and the number is another's
                borrowed.shutdown(socket.SHUT_RDWR)


class Connections:
    def __init__(self, port: int) -> None:
        self._port = port
        self._by_inode: dict[int, Connection | None] = {}

    def list(self, still_open: set[Connection]) -> set[Connection]:
        """Return the server's connections. Those known to be `still_open` cost no system call."""
        known, self._by_inode = self._by_inode, {}
        for descriptor in set(_descriptors()) - {c.descriptor for c in still_open}:
            with suppress(OSError):  # it has been closed since, or it only listens
                status = os.fstat(descriptor)
                if stat.S_ISSOCK(status.st_mode):
                    inode = status.st_ino
                    found = known[inode] if inode in known else self._inspect(descriptor)
                    self._by_inode[inode] = found
        return still_open.union(filter(None, self._by_inode.values()))

    def _inspect(self, descriptor: int) -> Connection | None:
        with _borrow(descriptor) as borrowed:
            is_ip = borrowed.family in (socket.AF_INET, socket.AF_INET6)
            if is_ip and borrowed.getsockname()[1] == self._port and (peer := _peer(borrowed)):
                return Connection(descriptor, peer)
        return None


def most_descriptors() -> int:
    return os.sysconf("SC_OPEN_MAX") if sys.platform == "linux" else sys.maxsize


def _descriptors() -> Iterable[int]:
    try:
        return map(int, os.listdir("/proc/self/fd"))  # noqa: PTH208  # a Path for each is slow
    except OSError as error:  # all are in use, or this is not Linux
        return range(most_descriptors() if error.errno == errno.EMFILE else 0)


def _peer(borrowed: socket.socket) -> Peer | None:
    address = borrowed.getpeername()
    return (parse_ip(address[0]), address[1]) if isinstance(address, tuple) else None


@contextmanager
def _borrow(descriptor: int) -> Iterator[socket.socket]:
    borrowed = socket.socket(fileno=descriptor)
    try:
        yield borrowed
    finally:
        borrowed.detach()
