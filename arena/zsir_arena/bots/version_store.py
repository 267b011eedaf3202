"""The store of bots by content. An author has one in runs/versions, and a contest one in cache/.

    HASH.json    a version's list of files, and its history
    files/       each file's content, stored once under its digest
    builds/      the folders that versions are built in and play from
    packages/    what was installed for a requirements.txt
    scratch/     work under way
    leases/      which of all these are in use

Whatever has a lease is never removed. Leases are taken, and things removed, under one lock.
"""

import io
import json
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from zsir_arena.bots.archives import unpack_zip
from zsir_arena.bots.finder import manifest_of
from zsir_arena.bots.last_test import LastTest
from zsir_arena.bots.leases import Lease, leased
from zsir_arena.bots.manifest import MANIFEST, Manifest, written_manifest
from zsir_arena.bots.python import is_script
from zsir_arena.bots.version import File, Version
from zsir_arena.common.errors import ArenaError, trying_to
from zsir_arena.common.identity import Entrant
from zsir_arena.common.output import CACHE_MARK, writing_whole
from zsir_arena.common.settings import read_settings
from zsir_arena.launch.program import digest

_PARTS = ("files", "builds", "scratch", "leases")
_LARGEST_ARCHIVE = 10**12  # it was held to its organiser's limit when it was handed in


@dataclass
class Notes:
    """The store knows this of a version. A path in it starts from the folder that holds runs/."""

    hash: str
    name: str
    files: dict[str, tuple[str, int, bool]]
    links: dict[str, str]
    folders: list[str] = field(default_factory=list)
    played: dict[str, float] = field(default_factory=dict)
    """For each path, this says when the version last played a match out from there."""
    tags: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each path, this has the version's tags and when each was given."""
    test: LastTest | None = None
    """This is the outcome of the version's last SPRT."""

    @property
    def size(self) -> int:
        return sum(octets for _, octets, _ in self.files.values())


@dataclass(frozen=True)
class VersionStore:
    folder: Path
    """It has no link in it."""

    @classmethod
    def at(cls, folder: Path) -> "VersionStore":
        return cls(folder.resolve())

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def builds(self) -> Path:
        return self.folder / "builds"

    @property
    def packages(self) -> Path:
        return self.folder / "packages"

    def notes_file(self, hash: str) -> Path:
        return self.folder / f"{hash}.json"

    def create(self) -> None:
        if not all((self.folder / part).exists() for part in _PARTS):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds private code
            (self.folder / CACHE_MARK).touch()
            (self.folder / ".gitignore").write_text("*\n")
            for part in _PARTS:
                (self.folder / part).mkdir(exist_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the store's one lock, which cannot be taken twice."""
        self.create()
        with FileLock(self.folder / "lock"):
            yield

    def lease(self, path: Path) -> Lease:
        """Take a lease on a file or a folder of the store. The caller holds the lock."""
        return Lease(self.folder / "leases", self._subject(path))

    def hold(self, path: Path, held: ExitStack) -> None:
        """Keep a file or a folder of the store from being removed, until `held` is closed."""
        with self.locked():
            held.enter_context(closing(self.lease(path)))

    def in_use(self, paths: list[Path]) -> set[Path]:
        """Give those of these paths that have a lease. The caller holds the lock."""
        pattern = self._subject(paths[0]) if len(paths) == 1 else "*"
        subjects = leased(self.folder / "leases", pattern)
        return {path for path in paths if self._subject(path) in subjects}

    def _subject(self, path: Path) -> str:
        return "-".join(path.relative_to(self.folder).with_suffix("").parts)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Give an empty folder on the store's own disk. One that a kill leaves is pruned."""
        folder = self.folder / "scratch" / secrets.token_hex(8)
        with ExitStack() as held:
            self.hold(folder, held)
            held.callback(shutil.rmtree, folder, ignore_errors=True)
            folder.mkdir()
            yield folder

    def add(self, version: Version, name: str, held: ExitStack) -> Version:
        """Keep a version, and give the stored one. Raises `ContentChanged` if a file has."""
        with self.locked():
            for file, (content, octets, _) in version.files.items():
                stored = self.files / content
                if not stored.exists() or stored.stat().st_size != octets:
                    # With no flush, which would be slow for many: every copy of it is checked.
                    with trying_to(f"keep {name}'s {file} in {self.folder}"):
                        version.copy_file(file, draft := self.files / "draft")
                        draft.replace(stored)
            if not (notes := self.notes(version.hash)):
                files, links = dict(version.files), dict(version.links)
                notes = Notes(version.hash, name, {**files}, links, list(version.folders))
                self.save(notes)
            return self._take(notes, held, version)

    def add_archive(self, hash: str, archive: bytes, held: ExitStack) -> None:
        """Keep a version from the zip that a contest's store has of it."""
        with self.scratch() as folder:
            unpack_zip(io.BytesIO(archive), folder, _LARGEST_ARCHIVE)
            kept = {}
            for path in folder.rglob("*"):
                name = path.relative_to(folder).as_posix()
                if path.is_symlink() or path.is_file():
                    kept[name] = path
                elif not any(path.iterdir()):
                    kept[f"{name}/"] = path
            version = Version.read(kept, manifest_of(folder), {}, sys.maxsize)
            self.add(replace(version, hash=hash), "bot", held)

    def get(self, hash: str, held: ExitStack) -> Version | None:
        with self.locked():
            notes = self.notes(hash)
            return self._take(notes, held) if notes else None

    def provide(
        self, entrants: Iterable[Entrant], archives: Callable[[str], bytes], held: ExitStack
    ) -> None:
        """Make sure that the store has these entrants' versions, for as long as they are `held`."""
        for hash in {entrant.hash for entrant in entrants if entrant.kind == "hosted"}:
            self.hold(self.notes_file(hash), held)
            if not self.notes_file(hash).exists():
                self.add_archive(hash, archives(hash), held)

    def _take(self, notes: Notes, held: ExitStack, read: Version | None = None) -> Version:
        """`read` is the same version, as it has just been read from its author's folder."""
        held.enter_context(closing(self.lease(self.notes_file(notes.hash))))
        self.notes_file(notes.hash).touch()  # those unused for longest are pruned first
        files = {name: File(*file) for name, file in notes.files.items()}
        contents = {name: self.files / file.digest for name, file in files.items()}
        for name, file in files.items():
            if not contents[name].exists() or contents[name].stat().st_size != file.size:
                raise self._drop_damaged(notes.hash, file)
        manifest = self._manifest(contents, read)
        left_out = read.left_out if read else {}
        return Version(notes.hash, manifest, files, notes.links, notes.folders, contents, left_out)

    def _manifest(self, contents: dict[str, Path], read: Version | None) -> Manifest:
        if own := max((name for name in contents if name.lower() == MANIFEST), default=None):
            if read and not read.own_manifest:
                return read.manifest
            return read_settings(contents[own], Manifest)
        if read:
            return read.manifest
        with tempfile.TemporaryDirectory() as scripts:
            for name in filter(is_script, map(Path, contents)):
                Path(scripts, name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(contents[name.as_posix()], Path(scripts, name))
            return manifest_of(Path(scripts))

    def damaged(self, version: Version, name: str) -> ArenaError:
        """Drop a file that no longer fits its digest, so that it is stored anew the next time."""
        with self.locked():
            return self._drop_damaged(version.hash, version.files[name])

    def _drop_damaged(self, hash: str, file: File) -> ArenaError:
        (self.files / file.digest).unlink(missing_ok=True)
        notes = self.notes(hash)
        if notes and not (notes.played or notes.tags):  # it has no history to lose
            self.notes_file(hash).unlink()
        return ArenaError(
            f"the copy of version {hash[:8]} in {self.folder} is damaged. It is stored anew when "
            "those files next play."
        )

    def notes(self, hash: str) -> Notes | None:
        try:
            found = json.loads(self.notes_file(hash).read_bytes())
            return Notes(**self._migrate(found) if "entry" in found else found)
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def _migrate(self, found: dict[str, Any]) -> dict[str, Any]:
        """Earlier notes named a lone file as the `entry`, and left out the manifest made for it."""
        entry = found.pop("entry")
        del found["shared"]
        if entry not in ("", "bot.py"):
            run = ["python", f"./{entry}"] if is_script(Path(entry)) else [f"./{entry}"]
            manifest = written_manifest(run)
            found["files"][MANIFEST] = digest(manifest), len(manifest), False
            if not (stored := self.files / digest(manifest)).exists():
                with writing_whole(stored) as draft:
                    draft.write_bytes(manifest)
        return found

    def save(self, notes: Notes) -> None:
        """Write a version's notes. The caller holds the lock."""
        with writing_whole(self.notes_file(notes.hash)) as draft:
            draft.write_text(json.dumps(vars(notes)))

    def hashes(self) -> list[str]:
        """Give those of all its versions. The one that was used last comes first."""
        used = {}
        for file in self.folder.glob("*.json"):
            with suppress(OSError):  # it may be being removed
                used[file.stem] = os.path.getmtime(file)  # noqa: PTH204
        return sorted(used, key=used.__getitem__, reverse=True)

    def all_notes(self) -> list[Notes]:
        return [notes for hash in self.hashes() if (notes := self.notes(hash))]
