"""Writes a version's files into a folder, with dates that lead a build to make what it must."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

from zsir_arena.bots.files import head_of
from zsir_arena.bots.version import Version
from zsir_arena.common.system import make_link

_LONG_AGO = 10**9  # seconds, in 2001
_COARSEST_CLOCK_SECONDS = 2
# How programs, libraries and object files begin: ELF, ar, Mach-O, Java, WebAssembly and Windows.
_COMPILED = (
    b"\x7fELF",
    b"!<arch>\n",
    b"\xcf\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"\0asm",
    b"MZ\x90",
)


def _is_compiled(version: Version, name: str) -> bool:
    content = version.contents.get(name, b"")
    head = content if isinstance(content, bytes) else head_of(content)
    return name.endswith(".jar") or head.startswith(_COMPILED)


def place(version: Version, folder: Path, names: Iterable[str], date: float | None = None) -> None:
    """Write these of its files, which must not be there, and all of its empty folders.

    All get one date, so that the order of writing decides nothing. A compiled file gets an older
    one, so that a build which can make it from the sources does.
    """
    date = date or time.time() - _COARSEST_CLOCK_SECONDS
    links = []
    for empty in ["", *version.folders]:
        (folder / empty).mkdir(parents=True, exist_ok=True)
    for name in names:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name in version.links:
            links.append(name)
        elif name in version.files:
            version.copy_file(name, path)
            path.chmod(0o755)  # the hash does not say which files can be run
            own = _LONG_AGO if _is_compiled(version, name) else date
            os.utime(path, (own, own))
    for name in links:
        make_link(folder / name, Path(version.links[name]))
