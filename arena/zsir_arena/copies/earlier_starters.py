"""Gives the starters as they were released.

Bots that were grown from those still have their text and their moves, which are no author's own.
The text is kept, and not its fingerprints, since those change with the version of Pygments.
"""

import tarfile
from pathlib import Path, PurePosixPath

ARCHIVE = Path(__file__).with_name("released_starters.tar.xz")
"""scripts/keep_released_starters.py writes this."""
STARTER_BEFORE_CALLS = Path(__file__).with_name("starter_before_calls.py.txt")
"""This is the Python starter as it played before it made and heeded calls."""


def released_sources() -> dict[PurePosixPath, bytes]:
    """Read each source file, under a name such as 61be20c/go/main.go."""
    with tarfile.open(ARCHIVE) as archive:
        files = ((PurePosixPath(entry.name), archive.extractfile(entry)) for entry in archive)
        return {name: file.read() for name, file in files if file}
