"""A playing bot's own folder: a copy in memory, which it may write in and which goes with it.

An overlay would be simpler, but bubblewrap cannot cap one, and most versions have none. So small
files are copied, and the rest are links into a read-only view of the real folder.
"""

import os
from collections import deque
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from zsir_arena.launch.sandbox.mounts import BOT_FOLDER, MIB, read_only, writable

_ORIGINAL = "/original"
_MOST_COPIED_BYTES = 32 * MIB
_MOST_ENTRIES = 200  # below its top
_MOST_AT_THE_TOP = 1000  # bubblewrap takes only so many arguments
_NEVER_COPIED = ("node_modules", "vendor", "target", ".m2")
_MOST_LOOKED_AT = 2000


class OwnFolder:
    def __init__(self, folder: Path, program: str, scratch: int, opened: ExitStack) -> None:
        """The `program` is never copied. Copied files stay `opened` for the sandbox to read."""
        self.folders: list[str] = []
        self.files: dict[str, int] = {}
        """This has the descriptor that each file is copied from, by the copy's path."""
        self.links: dict[str, str] = {}
        self._folder, self._opened, self._copied = folder, opened, 0
        top = _entries(folder, _MOST_AT_THE_TOP)
        self._is_too_wide = top is None
        waiting, room = deque(top or ()), _MOST_ENTRIES
        while waiting:
            path = waiting.popleft()
            name = path.relative_to(folder).as_posix()
            inside, plain = f"{BOT_FOLDER}/{name}", not path.is_symlink()
            opens = plain and path.is_dir() and path.name not in _NEVER_COPIED
            inner = _entries(path, room) if opens else None
            if inner is not None:
                self.folders.append(inside)
                waiting, room = waiting + deque(inner), room - len(inner)
            elif plain and path.is_file() and str(path) != program and self._fits(path):
                self.files[inside] = self._open(path)
            else:
                self.links[inside] = f"{_ORIGINAL}/{name}" if plain else str(path.readlink())
        self.size = scratch + self._copied

    @property
    def mounted(self) -> list[Path]:
        """This lists the real folder, unless all of it is copied and so it is not mounted."""
        is_linked = any(target.startswith(f"{_ORIGINAL}/") for target in self.links.values())
        return [self._folder] if is_linked or self._is_too_wide else []

    def mounts(self) -> list[str]:
        """Give the arguments with which bubblewrap makes it."""
        if self._is_too_wide:
            return read_only(self._folder, BOT_FOLDER)
        words = read_only(self._folder, _ORIGINAL) if self.mounted else []
        words += writable(BOT_FOLDER, self.size, "777")
        for folder in self.folders:
            words += ["--perms", "777", "--dir", folder]
        for file, descriptor in self.files.items():
            words += ["--perms", "777", "--file", str(descriptor), file]
        for link, target in self.links.items():
            words += ["--symlink", target, link]
        return words

    def _fits(self, file: Path) -> bool:
        few = len(self.files) < _MOST_ENTRIES
        return few and self._copied + file.stat().st_size <= _MOST_COPIED_BYTES

    def _open(self, file: Path) -> int:
        descriptor = os.open(file, os.O_RDONLY)
        self._opened.callback(os.close, descriptor)
        self._copied += file.stat().st_size
        return descriptor


def _entries(folder: Path, most: int) -> list[Path] | None:
    """List a folder's entries, or give None if there are more than `most`."""
    entries = list(islice(folder.iterdir(), most + 1))
    return sorted(entries) if len(entries) <= most else None


def written_files(first_process: int, original: Path) -> list[str]:
    """Name some of the files that a running bot has added to its folder."""
    folder = Path(f"/proc/{first_process}/root{BOT_FOLDER}")
    walk = islice(os.walk(folder), _MOST_LOOKED_AT)
    files = (Path(parent, name).relative_to(folder) for parent, _, names in walk for name in names)
    looked_at = (file for file in islice(files, _MOST_LOOKED_AT) if "__pycache__" not in file.parts)
    return sorted(str(file) for file in looked_at if not os.path.lexists(original / file))
