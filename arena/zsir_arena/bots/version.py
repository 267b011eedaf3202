"""A version of a bot: files that never change, under their hash."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from zsir_arena.bots.manifest import MANIFEST, Manifest, written_manifest
from zsir_arena.bots.params import read_params
from zsir_arena.common.errors import Unfit
from zsir_arena.common.text import size
from zsir_arena.launch.program import Files, content_hash, digest

MOST_FILES = 100_000


class File(NamedTuple):
    digest: str
    size: int
    executable: bool


class ContentChanged(Unfit):
    """A file no longer holds what it did when its version was read."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} changed while it was being read; try again")
        self.name = name

    def __reduce__(self) -> tuple[object, ...]:
        return ContentChanged, (self.name,)


@dataclass(frozen=True)
class Version:
    hash: str
    manifest: Manifest
    files: Mapping[str, File]
    """The files go by name. A link to a file is among them, with the content that it leads to."""
    links: Mapping[str, str]
    """This says where each link within the bot leads."""
    folders: Sequence[str]
    """These are the empty folders. Each name ends with /."""
    contents: Files
    """This says where each file is read from. What is read is checked against its digest."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """These lay beside the bot's files when it was read. Each has the reason why it is left out."""

    @classmethod
    def read(
        cls, kept: Files, manifest: Manifest, left_out: Mapping[str, str], limit: int
    ) -> "Version":
        """Hash these files, unless together they are over the limit."""
        contents: dict[str, Path | bytes] = {}
        links, folders = dict[str, str](), list[str]()
        for name, file in kept.items():
            if name.endswith("/"):
                folders.append(name)
                continue
            if isinstance(file, Path) and _stays_a_link(name, file, kept):
                links[name] = str(file.readlink())
            if isinstance(file, bytes) or not file.is_dir():
                contents[name] = file
        sizes = {
            n: len(f) if isinstance(f, bytes) else f.stat().st_size for n, f in contents.items()
        }
        _refuse_over(limit, len(kept), sum(sizes.values()))
        files = {
            name: File(
                digest(file), sizes[name], isinstance(file, Path) and os.access(file, os.X_OK)
            )
            for name, file in contents.items()
        }
        digests = dict.fromkeys(folders, digest(b""))
        digests |= {name: digest(os.fsencode(target)) for name, target in links.items()}
        digests |= {name: file.digest for name, file in files.items()}
        return cls(content_hash(digests), manifest, files, links, folders, contents, left_out)

    @property
    def names(self) -> list[str]:
        return sorted({*self.files, *self.links, *self.folders})

    def refuse_over(self, limit: int) -> None:
        _refuse_over(limit, len(self.names), sum(file.size for file in self.files.values()))

    def file_named(self, lower_case: str) -> str | None:
        """Find a file at its top in any letter case, as Windows and macOS would."""
        return max((name for name in self.files if name.lower() == lower_case), default=None)

    @property
    def own_manifest(self) -> Path | None:
        """This is the version's bot.toml, unless it has none or the arena wrote it."""
        name = self.file_named(MANIFEST)
        if not name or self.files[name].digest == digest(written_manifest(self.manifest.run)):
            return None
        path = self.contents[name]
        return path if isinstance(path, Path) and path.name == name else Path(name)

    def params(self, settings: Sequence[str]) -> dict[str, Any]:
        """Give its defaults, with these. Only a bot.toml of its own says which there can be."""
        return read_params(settings, self.manifest.params, self.own_manifest)

    def read_file(self, name: str) -> bytes:
        content = self.contents[name]
        content = content if isinstance(content, bytes) else content.read_bytes()
        if digest(content) != self.files[name].digest:
            raise ContentChanged(name)
        return content

    def copy_file(self, name: str, target: Path) -> None:
        content = self.contents[name]
        if isinstance(content, bytes):
            target.write_bytes(content)
        else:
            shutil.copyfile(content, target)
        if digest(target) != self.files[name].digest:
            raise ContentChanged(name)

    def as_lone_file(self, own_name: str) -> "Version":
        """Give a lone file its own name back, which its hash leaves out, and drop its manifest."""
        *interpreter, started = self.manifest.run
        script = Path(started).name
        renamed = {name: name for name in self.files if name != MANIFEST}
        if own_name not in renamed:
            renamed[script] = own_name
        return replace(
            self,
            manifest=Manifest.model_construct(run=[*interpreter, f"./{renamed[script]}"]),
            files={new: self.files[old] for old, new in renamed.items()},
            links={renamed.get(name, name): target for name, target in self.links.items()},
            contents={new: self.contents[old] for old, new in renamed.items()},
        )

    @property
    def could_be_a_lone_file(self) -> bool:
        run = self.manifest.run
        return not self.own_manifest and len(run) <= 2 and run[-1].removeprefix("./") in self.files


def _refuse_over(limit: int, files: int, octets: int) -> None:
    if octets > limit:
        raise Unfit(f"it is over the limit of {size(limit)}")
    if files > MOST_FILES:
        raise Unfit(f"it is over the limit of {MOST_FILES:,} files")


def _stays_a_link(name: str, file: Path, kept: Files) -> bool:
    """A link stays one if what it leads to is kept too. Otherwise that takes its place."""
    if not file.is_symlink():
        return False
    target = kept.get(Path(os.path.normpath(Path(name).parent / file.readlink())).as_posix())
    return file.is_dir() or (isinstance(target, Path) and target != file and target.samefile(file))
