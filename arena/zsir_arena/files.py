"""Writes a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from zsir_arena.errors import ArenaError


@contextmanager
def writing_whole(target: Path, mode: int = 0o666) -> Iterator[Path]:
    """Gives an empty file to fill, which takes the name `target` if the block ends well."""
    draft = target.with_name(f".zsir-{secrets.token_hex(8)}.part")
    try:
        draft.touch(mode)
        try:
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ArenaError(f"cannot write {target}: {error.strerror}.") from None
