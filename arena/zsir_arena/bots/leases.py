"""Leases, which tell other processes that something in a store is in use.

Each is a locked file, so it ends with its process however that ends.
"""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import trio
from filelock import FileLock, Timeout

_WAIT_SECONDS = 0.05


class Lease:
    def __init__(self, folder: Path, subject: str) -> None:
        self._path = folder / f"{subject}.{secrets.token_hex(8)}"
        self._lock = FileLock(self._path, thread_local=False)
        self._lock.acquire()

    def close(self) -> None:
        self._lock.release()
        with suppress(OSError):  # whoever next looks at it will remove it
            self._path.unlink()


def leased(folder: Path, pattern: str = "*") -> set[str]:
    """Give the subjects that some process has a lease on, and clear away the leases that ended."""
    subjects = set()
    for path in folder.glob(f"{pattern}.*"):
        try:
            with FileLock(path, thread_local=False).acquire(blocking=False):
                pass
        except Timeout:
            subjects.add(path.stem)
        else:
            with suppress(OSError):
                path.unlink()
    return subjects


@asynccontextmanager
async def holding(lock_file: Path) -> AsyncIterator[None]:
    """Wait for a lock that may be held for long, as for a build, in a way that Ctrl-C can end."""
    lock = FileLock(lock_file, thread_local=False)
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            await trio.sleep(_WAIT_SECONDS)
    try:
        yield
    finally:
        lock.release()
