"""Which files of a folder are the bot, and which were left there by editors, tools and runs."""

import os
import re
from collections.abc import Collection
from fnmatch import fnmatch
from pathlib import Path

_LITTER = (
    *(".git", ".hg", ".svn", ".idea", ".vscode", ".zsir", ".gradle", ".hypothesis", ".*_cache"),
    *("__pycache__", ".ipynb_checkpoints", "*.log", ".*.sw?", "*~", ".env"),
    *("__MACOSX", ".DS_Store", "._*", "Thumbs.db", "desktop.ini"),
    *("arena.sqlite*", "owner.lock"),
)
# Too large to look through before every run, and made from files that are looked at.
TOOL_FOLDERS = ("node_modules", "target")
_VENDORED = ("vendor", "node_modules")  # kept whole: checksums cover even their litter
SITE_MARK = ".zsir-site"
CACHE_MARK = ".zsir-cache"
# A folder with one of these is an environment or the arena's own, and may hold other people's bots.
_NOT_THE_BOTS = ("pyvenv.cfg", "arena.sqlite", SITE_MARK, CACHE_MARK)
_RESULTS_BEGIN = re.compile(
    rb'\{"format":1,"id":|\{"names": \[.*"matches": |\{"ratings": \[.*"rank_interval": '
)


def is_litter(name: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in _LITTER)


def files_in(folder: Path, leaving_out: Collection[str] = TOOL_FOLDERS) -> list[Path]:
    """In order. Links to folders are listed, not followed."""
    found = []
    for parent, folders, files in os.walk(folder):
        here = Path(parent)
        if here != folder and here.relative_to(folder).parts[0] in _VENDORED:
            found += [here / name for name in files]
            found += [here / name for name in folders if (here / name).is_symlink()]
            continue
        unwanted = {"runs", *leaving_out} if here == folder else set()
        folders[:] = [
            name
            for name in folders
            if not (name in unwanted or is_litter(name))
            and not any(os.path.exists(here / name / mark) for mark in _NOT_THE_BOTS)
        ]
        found += [here / name for name in folders if (here / name).is_symlink()]
        found += [here / name for name in files if not is_litter(name)]
    return sorted(path for path in found if not _holds_results(path, folder))


def _holds_results(path: Path, folder: Path) -> bool:
    """The arena's own output, or a file that a shell has just opened for it."""
    if path.suffix not in (".json", ".jsonl") or path.parent != folder or not path.is_file():
        return False
    with path.open("rb") as file:
        beginning = file.read(1000)
    return bool(_RESULTS_BEGIN.match(beginning)) or (not beginning and _is_stdout(path))


def _is_stdout(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(1))
    except OSError:
        return False
