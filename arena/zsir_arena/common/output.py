"""Writes the arena's own files: whole or not at all, and marked so that no bot takes them along."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zsir_arena.common.errors import ArenaError, trying_to

SITE_MARK, CACHE_MARK, RUN_MARK = ".zsir-site", ".zsir-cache", ".zsir-run"
FEEDBACK_MARK = ".zsir-feedback"
VERSIONS = Path("runs", "versions")
MARKS = (SITE_MARK, CACHE_MARK, RUN_MARK, FEEDBACK_MARK, "arena.sqlite")
"""A folder with one of these is the arena's, and may hold other people's bots."""


@contextmanager
def writing_whole(target: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yield an empty file to fill, which is renamed to `target` if the block raises nothing."""
    draft = target.with_name(f".zsir-{secrets.token_hex(8)}.part")
    with trying_to(f"write {target}"):
        draft.touch(mode)
        try:
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def claim_folder(folder: Path, mark: str) -> None:
    """Create a folder and put `mark` in it. Refuse one that has files but lacks the mark."""
    if folder.exists() and not (folder / mark).exists() and any(folder.iterdir()):
        raise ArenaError(f"{folder} is not empty, and is left as it is. Choose a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / mark).touch()
