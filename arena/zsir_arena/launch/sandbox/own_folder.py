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
        """The `program` is never copied. Copied files stay `opened` for bubblewrap to read."""
        self.descriptors: list[int] = []
        self.mounted = [folder]
        """This lists the real folder, unless all of it is copied and so it is not mounted."""
        self._opened, self._copied = opened, 0
        top = _entries(folder, _MOST_AT_THE_TOP)
        if top is None:
            self.mounts = read_only(folder, BOT_FOLDER)
            return
        made, waiting, room = list[str](), deque(top), _MOST_ENTRIES
        while waiting:
            path = waiting.popleft()
            name = path.relative_to(folder).as_posix()
            inside, plain = f"{BOT_FOLDER}/{name}", not path.is_symlink()
            opens = plain and path.is_dir() and path.name not in _NEVER_COPIED
            inner = _entries(path, room) if opens else None
            if inner is not None:
                made += ["--perms", "777", "--dir", inside]
                waiting, room = waiting + deque(inner), room - len(inner)
            elif plain and path.is_file() and str(path) != program and self._fits(path):
                made += ["--perms", "777", "--file", str(self._open(path)), inside]
            else:
                target = f"{_ORIGINAL}/{name}" if plain else str(path.readlink())
                made += ["--symlink", target, inside]
        layer = writable(BOT_FOLDER, scratch + self._copied, "777")
        if not any(word.startswith(f"{_ORIGINAL}/") for word in made):
            self.mounts, self.mounted = [*layer, *made], []
        else:
            self.mounts = [*read_only(folder, _ORIGINAL), *layer, *made]

    def _fits(self, file: Path) -> bool:
        few = len(self.descriptors) < _MOST_ENTRIES
        return few and self._copied + file.stat().st_size <= _MOST_COPIED_BYTES

    def _open(self, file: Path) -> int:
        descriptor = os.open(file, os.O_RDONLY)
        self.descriptors.append(descriptor)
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
