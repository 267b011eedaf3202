"""A bot that is built and ready to launch, and the hash of a bot's files."""

import hashlib
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from zsir_arena.common.errors import SourceChanged
from zsir_arena.common.identity import Entrant

Files = Mapping[str, Path | bytes]
"""This maps each name to its file, or to the content that is written for it."""


class Stamp(NamedTuple):
    """An unchanged stamp shows, without reading a file, that nothing has written to it."""

    size: int
    modified_ns: int
    changed_ns: int

    @classmethod
    def of(cls, file: Path | str, follow_links: bool = True) -> "Stamp | None":
        try:
            status = os.stat(file, follow_symlinks=follow_links)  # noqa: PTH116
        except OSError:
            return None
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


class Source(NamedTuple):
    digest: str
    stamp: Stamp | None = None
    """The file had this stamp when it was last seen to have that digest."""


@dataclass(frozen=True)
class Program:
    entrant: Entrant
    command: tuple[str, ...] = ()
    """The command is empty for a remote bot, which the arena does not start."""
    folder: Path = Path()
    """The command runs in this folder."""
    params: dict[str, Any] = field(default_factory=dict)
    """These are the entrant's parameters, in the order of its bot.toml."""
    stdio: bool = False
    packages: Path | None = None
    """This folder has the Python packages that the arena installed for the bot."""
    remark: str = ""
    """This says what the bot got in the place of packages that could not be installed."""
    editable: tuple[Path, ...] = ()
    """These folders of its version go before what `pip install -e` has put on Python's path."""
    sources: dict[Path, Source] = field(default_factory=dict, compare=False)
    """These are the files that its hash names, as long as it is launched from them."""
    in_place: bool = False
    """This is true if the sources are the author's own files, as a quoted command's are."""
    data: tuple[Path, ...] = ()
    """The bot can read these files and folders of its author's, but its hash does not name them."""

    @property
    def has_our_sdk(self) -> bool:
        """A bot that is known to have our SDK takes the local socket, and needs no gRPC server."""
        return self.entrant.kind == "built-in" and self.command[0] == sys.executable

    def changed_source(self) -> Path | None:
        for file, known in self.sources.items():
            stamp = Stamp.of(file)
            if stamp is None or (stamp != known.stamp and digest(file) != known.digest):
                return file
            if stamp != known.stamp:
                self.sources[file] = Source(known.digest, stamp)
        return None

    def refuse_an_edit(self) -> None:
        """Raise if its author has changed a file that it plays from. Call it after each match."""
        if self.in_place and (changed := self.changed_source()):
            raise SourceChanged(self.entrant.name, changed)


def digest(file: Path | bytes) -> str:
    if isinstance(file, bytes):
        return hashlib.sha256(file).hexdigest()
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def content_hash(digests: Mapping[str, str]) -> str:
    """Give the hash of a version, from the digest of each of its files by name."""
    named = (
        name.encode(errors="replace") + b"\0" + bytes.fromhex(digests[name])
        for name in sorted(digests)
    )
    return digest(b"".join(named))[:16]
