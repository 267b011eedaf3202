"""Tells whether the files that a run's bots can read, but that no hash names, have changed."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from zsir_arena.launch.program import Program, Stamp

Stamps = dict[str, Stamp]
"""Each file's stamp is under its whole path."""

_MOST_FILES = 10_000  # in one folder, which may be a data set


def stamps_of(bots: Iterable[Program]) -> Stamps:
    """Stamp the bots' ignored files. Logs are left out, since a bot only writes those."""
    roots = {root for bot in bots for root in bot.data}
    files = (file for root in roots for file in islice(_files_in(root), _MOST_FILES))
    stamps = {file: Stamp.of(file) for file in files if not file.endswith((".log", ".pyc"))}
    return {file: stamp for file, stamp in stamps.items() if stamp}


def changed_data(before: Mapping[str, Stamp], bots: Iterable[Program]) -> list[str]:
    now = stamps_of(bots)
    return sorted(file for file in {*before, *now} if before.get(file) != now.get(file))


def _files_in(root: Path) -> Iterator[str]:
    if not root.is_dir():
        yield str(root)
    for parent, folders, names in os.walk(root):
        folders.sort()
        yield from (str(Path(parent, name)) for name in sorted(names))
