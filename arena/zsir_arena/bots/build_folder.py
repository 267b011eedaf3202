"""A folder of the store that a version is built in and plays from, with notes on what it holds.

A program plays where it was built, since a compiler may write that path into it. The arena changes
no folder that another process has a lease on, so a bot that plays in two versions has two.
"""

import json
import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from zsir_arena.bots.version import Version
from zsir_arena.launch.program import Source, Stamp, digest

Topic = Literal["about", "built", "building", "links", "playing"]

# These hold dependencies, and their tools can tell for themselves what is out of date.
_DEPENDENCIES = {
    "Cargo.toml": ("target", "Cargo.lock"),
    "package.json": ("node_modules", "package-lock.json"),
}


@dataclass
class Built:
    """A folder held this when its last build had succeeded."""

    hash: str = ""
    command: str = ""
    time: float = 0.0
    sources: dict[str, str] = field(default_factory=dict)
    """This has the digest of each of the version's files, or "" if the build changed that file."""
    stamps: dict[str, Stamp] = field(default_factory=dict)
    """These are the stamps of all files, the build's outputs too."""
    folders: list[str] = field(default_factory=list)


@dataclass
class About:
    """Pruning needs to know this about a folder."""

    hash: str = ""
    bytes: int = 0
    packages: str = ""


@dataclass(frozen=True)
class BuildFolder:
    place: Path
    """It holds the notes, and the bot's files in a folder of their own."""

    @property
    def files(self) -> Path:
        return self.place / "bot"

    @property
    def about(self) -> About:
        return About(**self.read("about"))

    @property
    def last_used(self) -> int:
        stamp = Stamp.of(self.place / "about.json")
        return stamp.modified_ns if stamp else 0

    @property
    def is_built(self) -> bool:
        return (self.place / "built.json").exists()

    def built(self) -> Built:
        built = Built(**self.read("built"))
        built.stamps = {name: Stamp(*stamp) for name, stamp in built.stamps.items()}
        return built

    def note_built(self, version: Version, before: dict[str, Stamp]) -> None:
        """`before` has the stamps that the version's files had as the build began."""
        files, folders = self.walk()
        stamps = self.stamps(files)
        sources = {
            name: content if stamps.get(name) == before.get(name) else ""
            for name, content in wanted_sources(version).items()
        }
        command = version.manifest.build_command
        built = Built(version.hash, command, time.time(), sources, stamps, folders)
        self.write("built", vars(built))

    def holds(self, version: Version) -> bool:
        """Say whether this version is built here, and nothing has changed any of that since."""
        built = self.built()
        is_this = (
            built.hash == version.hash and built.sources.keys() == wanted_sources(version).keys()
        )
        return is_this and all(self.is_as_built(name, built) for name in built.stamps)

    def is_as_built(self, name: str, built: Built) -> bool:
        path = f"{self.files}/{name}"
        now, then = Stamp.of(path, follow_links=False), built.stamps.get(name)
        if not now or not then or now == then:
            return now == then
        if built.sources.get(name) and os.path.isfile(path) and not os.path.islink(path):
            return now.size == then.size and digest(Path(path)) == built.sources[name]
        # The third part is passed over, as macOS changes it when a program first runs.
        return (now.size, now.modified_ns) == (then.size, then.modified_ns)

    def sources(self, version: Version) -> dict[Path, Source]:
        """Give those of the version's files that are here as they are in the store."""
        built = self.built()
        return {
            self.files / name: Source(file.digest, built.stamps[name])
            for name, file in version.files.items()
            if built.sources[name] == file.digest
        }

    def stamps(self, names: Iterable[str]) -> dict[str, Stamp]:
        found = {name: Stamp.of(f"{self.files}/{name}", follow_links=False) for name in names}
        return {name: stamp for name, stamp in found.items() if stamp}

    def walk(self, with_bytecode: bool = False) -> tuple[list[str], list[str]]:
        """Give the names of its files and of its folders, without the links to its author's."""
        files, folders, links, unread = list[str](), list[str](), self.links(), [""]
        while unread:
            prefix = unread.pop()
            with suppress(FileNotFoundError), os.scandir(self.files / prefix) as entries:
                for entry in entries:
                    name = prefix + entry.name
                    if name in links or (entry.name == "__pycache__" and not with_bytecode):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(name)
                        unread.append(f"{name}/")
                    else:
                        files.append(name)
        return files, folders

    def links(self) -> set[str]:
        """Give the names of the links to its author's files that the bot has not replaced."""
        links, found = self.read("links"), set[str]()
        for name in links.get("stamps", ()):
            path, target = self.files / name, Path(links["folder"], name)
            with suppress(OSError):
                if path.is_symlink() or path.samefile(target):  # Windows has other kinds
                    found.add(name)
        return found

    def beside_its_files(self) -> list[Path]:
        """Give what the bot has written to the folder above its own."""
        notes = {f"{topic}.{ending}" for topic in get_args(Topic) for ending in ("json", "part")}
        return [path for path in self.place.iterdir() if path.name not in {*notes, "bot", "draft"}]

    def remove_links(self) -> None:
        for name in self.links():
            (self.files / name).unlink()
        self.forget("links")

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            path = self.files / name
            if os.path.realpath(path.parent) == str(path.parent):  # never through a link
                remove_path(path)

    def read(self, topic: Topic) -> dict[str, Any]:
        try:
            return dict(json.loads((self.place / f"{topic}.json").read_bytes()))
        except (FileNotFoundError, ValueError):  # a power cut may have left it empty
            return {}

    def write(self, topic: Topic, notes: dict[str, Any]) -> None:
        self.place.mkdir(exist_ok=True)
        draft = self.place / f"{topic}.part"
        draft.write_text(json.dumps(notes))
        draft.replace(self.place / f"{topic}.json")

    def forget(self, topic: Topic) -> None:
        (self.place / f"{topic}.json").unlink(missing_ok=True)


def wanted_sources(version: Version) -> dict[str, str]:
    """Give what each of its files and links must be. A link to a file changes when that does."""
    found = {name: file.digest for name, file in version.files.items()}
    return found | {name: f"{to} {found.get(name, '')}" for name, to in version.links.items()}


def dependencies(sources: Iterable[str]) -> set[str]:
    """Give the names at a folder's top that outlast every change of version."""
    tops = set(map(top_of, sources))
    return {name for file in tops for name in _DEPENDENCIES.get(file, ())} - tops


def top_of(name: str) -> str:
    return name.partition("/")[0]


def remove_path(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        for folder, _, _ in os.walk(path):
            Path(folder).chmod(0o700)  # Go, for one, makes folders that cannot be emptied
        shutil.rmtree(path)
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()
