"""A bot as the arena knows it before it runs."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Program:
    """A bot that the arena launches."""

    name: str
    command: tuple[str, ...]
    folder: Path
    """Where it runs."""
    sources: tuple[Path, ...]
    version: str
    """The content hash of its sources."""
    params: dict[str, Any] = field(default_factory=dict)
    given: dict[str, Any] = field(default_factory=dict)
    """Those of its parameters that were set on the command line."""
    built_in: bool = False
    stdio: bool = False
    packages: Path | None = None
    """Python packages that the arena installed for it."""

    def has_changed(self) -> bool:
        """A snapshot, which lists no sources, never has."""
        try:
            return bool(self.sources) and content_hash(self.sources, self.folder) != self.version
        except OSError:
            return True


@dataclass(frozen=True)
class Remote:
    """A bot that dials in."""

    name: str = ""
    """If empty, the bot names itself."""
    params: dict[str, Any] = field(default_factory=dict)
    given: dict[str, Any] = field(default_factory=dict)


Bot = Program | Remote


def content_hash(files: Iterable[Path], folder: Path) -> str:
    """The same for the same files, wherever the folder is."""
    whole = hashlib.sha256()
    named = {
        file.relative_to(folder).as_posix() if file.is_relative_to(folder) else file.name: file
        for file in files
    }
    for name, file in sorted(named.items()):
        whole.update(name.encode(errors="replace") + b"\0")
        if file.is_dir():  # a link to one
            whole.update(hashlib.sha256(bytes(file.readlink())).digest())
            continue
        with file.open("rb") as content:
            whole.update(hashlib.file_digest(content, "sha256").digest())
    return whole.hexdigest()[:16]
