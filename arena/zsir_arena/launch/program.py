"""A bot that is built and ready to launch, and the hash of a bot's files."""

import hashlib
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zsir_arena.identity import Entrant

Files = Mapping[str, Path | bytes]
"""By name, each file or the content that is written for it."""


@dataclass(frozen=True)
class Program:
    entrant: Entrant
    command: tuple[str, ...] = ()
    """Empty for a remote bot, which the arena does not start."""
    folder: Path = Path()
    """Where it runs."""
    params: dict[str, Any] = field(default_factory=dict)
    """The entrant's, in the order of its bot.toml."""
    stdio: bool = False
    packages: Path | None = None
    """Python packages that the arena installed for it."""
    sources: Mapping[Path, bytes] = field(default_factory=dict)
    """The digests of the files that its author could change while it plays."""

    @property
    def has_our_sdk(self) -> bool:
        """Whether it is known to take the local socket."""
        return self.entrant.kind == "built-in" and self.command[0] == sys.executable

    def changed_source(self) -> Path | None:
        for file, before in self.sources.items():
            if not os.path.exists(file) or digest(file) != before:
                return file
        return None


def digest(file: Path | bytes) -> bytes:
    if isinstance(file, bytes):
        return hashlib.sha256(file).digest()
    if file.is_dir():  # a link to one
        return digest(bytes(file.readlink()))
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()


def content_hash(files: Files) -> str:
    named = (name.encode(errors="replace") + b"\0" + digest(files[name]) for name in sorted(files))
    return digest(b"".join(named)).hex()[:16]
