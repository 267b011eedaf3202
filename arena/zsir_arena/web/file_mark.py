"""Tells a file that has only grown from one that was replaced, rewritten or removed."""

import os
from pathlib import Path
from typing import NamedTuple, Self

_COMPARED_BYTES = 4096


class FileMark(NamedTuple):
    """Holds a file's size, time and both ends. Comparing all of a long run would be too slow."""

    size: int
    modified_ns: int
    ends: tuple[bytes, bytes]

    @classmethod
    def of(cls, path: Path) -> Self:
        status = path.stat()
        return cls(status.st_size, status.st_mtime_ns, _ends(path, status.st_size))

    def still_begins(self, path: Path) -> bool:
        """Say whether the file still begins with what it held when it was marked."""
        try:
            status = path.stat()
            if status.st_size == self.size:
                return status.st_mtime_ns == self.modified_ns or not self.size
            return status.st_size > self.size and _ends(path, self.size) == self.ends
        except OSError:
            return False


def _ends(path: Path, size: int) -> tuple[bytes, bytes]:
    length = min(size, _COMPARED_BYTES)
    with path.open("rb") as file:
        head = file.read(length)
        file.seek(size - length, os.SEEK_SET)
        return head, file.read(length)
