"""The resolver: gives the version that a spec names. Every command that takes a BOT uses it."""

import errno
import os
import sys
import tempfile
import textwrap
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from zsir_arena.bots.archives import is_zip, pack_zip, unpack_zip
from zsir_arena.bots.authors_folder import AuthorsFolder
from zsir_arena.bots.files import (
    BUILT,
    IGNORED,
    OF_A_TOOL,
    OF_THE_ARENA,
    Listing,
    ignore_patterns,
)
from zsir_arena.bots.finder import locate, version_at, version_of_command
from zsir_arena.bots.history import History
from zsir_arena.bots.pruning import FOR_AN_AUTHOR, prune
from zsir_arena.bots.restore import undo_a_killed_restore
from zsir_arena.bots.spec import PREVIOUS, Spec
from zsir_arena.bots.version import ContentChanged, Version
from zsir_arena.bots.version_store import Notes, VersionStore
from zsir_arena.common.errors import ArenaError, Unfit, UsageError
from zsir_arena.common.identity import Entrant, canonical
from zsir_arena.common.notices import say
from zsir_arena.common.output import VERSIONS
from zsir_arena.common.quantities import LARGEST_BOT, read_size

Keep = Callable[[str, bytes], None]
"""This stores an archive under its hash."""

_MOST_ZIPS = 2  # one within another
_READINGS = 3  # of a bot whose author is saving files just then
# Any other error, such as a full disk, is this machine's, and must not fail an entrant.
_OF_THE_BOT = (errno.EACCES, errno.EPERM, errno.ENOENT, errno.ELOOP, errno.ENAMETOOLONG)
_ROUTINE = (OF_A_TOOL, OF_THE_ARENA, IGNORED, BUILT)


@dataclass
class Resolver:
    held: ExitStack
    """The versions that it gives can be read until this is closed."""
    handed_in: bool = False
    """This is true of strangers' bots, which get no file from outside their own folders."""
    limit: int | None = None
    """A bot may have this many bytes. With no limit here, only a zip has one."""

    def __post_init__(self) -> None:
        self._present: dict[tuple[Path | None, tuple[str, ...]], Version] = {}
        undo_a_killed_restore(VersionStore.at(VERSIONS))

    @cached_property
    def store(self) -> VersionStore:
        """This is the author's store. In a read-only folder, a temporary one stands in."""
        store = VersionStore.at(VERSIONS)
        nearest = next(path for path in (store.folder, *store.folder.parents) if path.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            say(f"No version or build is kept for later, as {nearest} cannot be written in.")
            return VersionStore.at(Path(self.held.enter_context(tempfile.TemporaryDirectory())))
        return store

    def pin(self, spec: Spec) -> Spec:
        """Give an earlier version's spec its whole hash, its label, and the path of its bot."""
        if not spec.version or spec.command:
            return spec
        history = History(VersionStore.at(spec.started_in / VERSIONS))
        present = self.present_hash(spec) if spec.path and spec.version == PREVIOUS else ""
        notes = history.find(spec.path, spec.version, present)
        spec = spec._replace(version=notes.hash, path=self._path_of(spec, notes, history))
        name = self.version(spec).manifest.name or (
            spec.name_by_path() if spec.path else notes.name
        )
        origin = ",".join([f"{name}@{notes.hash}", *spec.settings])
        return spec._replace(name=spec.name or f"{name}@{notes.hash[:8]}", origin=origin)

    def _path_of(self, spec: Spec, notes: Notes, history: History) -> Path | None:
        """Any name may stand before a hash. The bot is then where that version was."""
        paths = history.paths_of(notes)
        if spec.path and (os.path.exists(spec.path) or spec.path in paths):
            return spec.path
        paths = [path for path in paths if os.path.exists(path)]
        paths = [p for p in paths if spec.path and spec.path.name in (p.name, p.stem)] or paths
        if len(paths) > 1:
            version = self.version(spec._replace(version=notes.hash))
            folders = [self.authors_folder(spec._replace(path=path), version) for path in paths]
            if any(folder and folder.data for folder in folders):
                raise UsageError(
                    f"version {notes.hash[:8]} has played from {paths[0]} and from {paths[1]}, "
                    "whose ignored files may differ. Put one of those paths before the @."
                )
        return paths[0] if paths else None

    def version(self, spec: Spec) -> Version:
        """Give the version of a pinned spec. Raises `Unfit` if what it names is no bot."""
        if not spec.version:
            return self.present(spec)
        store = VersionStore.at(spec.started_in / VERSIONS)
        if not (version := store.get(spec.version, self.held)):
            raise ArenaError(f"version {spec.version[:8]} is no longer kept in {store.folder}.")
        version.refuse_over(self.limit or sys.maxsize)
        return version

    def keep(self, spec: Spec) -> Version:
        """Put the version of a pinned spec into the author's store, and give the stored one."""
        for _ in range(_READINGS):
            version = self.version(spec)
            if not self.store.notes_file(version.hash).exists():
                self.prune_at_the_end()
            try:
                name = version.manifest.name or spec.name_by_path()
                return self.store.add(version, name, self.held)
            except ContentChanged as changed:
                self._present.pop((spec.path, spec.command), None)
                last = changed
        raise last

    def prune_at_the_end(self) -> None:
        """Only a command that has added to the store spends time on that."""
        if not self._prunes:
            self._prunes = True
            self.held.callback(self._prune)

    _prunes = False

    def _prune(self) -> None:
        with suppress(OSError, ArenaError):  # the next command tries again
            prune(self.store, FOR_AN_AUTHOR)

    def present(self, spec: Spec) -> Version:
        """Read what is at the spec's path now, or what its command names."""
        key = spec.path, spec.command
        if key not in self._present:
            try:
                self._present[key] = self._read(spec)
            except OSError as error:
                if error.errno not in _OF_THE_BOT:
                    raise
                # A handed-in bot's folder is the organiser's, and so is private.
                file = Path(error.filename).name if self.handed_in else error.filename
                raise Unfit(f"cannot read {file}: {error.strerror}") from None
        return self._present[key]

    def present_hash(self, spec: Spec) -> str:
        """It is empty if what is there is no bot."""
        with suppress(ArenaError):
            return self.present(spec).hash
        return ""

    def _read(self, spec: Spec) -> Version:
        handed_in, limit = self.handed_in, self.limit or sys.maxsize
        if spec.command or not spec.path:
            return version_of_command(spec.command, handed_in, limit)
        top = spec.path
        path = locate(top, handed_in)
        for zips in range(_MOST_ZIPS + 1):
            if is_zip(path):
                if zips == _MOST_ZIPS:
                    raise Unfit("it is a zip within a zip within a zip")
                scratch = Path(self.held.enter_context(tempfile.TemporaryDirectory()))
                with path.open("rb") as archive:
                    unpack_zip(archive, scratch, self.limit or read_size("", LARGEST_BOT))
                top, handed_in = scratch, True
                path = locate(top, handed_in)
        try:
            version = version_at(path, handed_in, limit)
        except ArenaError as error:
            if not handed_in:
                raise
            # A manifest's error names its whole path, which is private or temporary.
            raise Unfit(str(error).replace(f"{path}/", "").rstrip(".")) from None
        around = Listing(top, None, not handed_in, searching=True).kept if top != path else {}
        outside = [name for name, file in around.items() if not file.is_relative_to(path)]
        why = f"outside {path.relative_to(top)}, where the bot is"
        return replace(version, left_out={**version.left_out, **dict.fromkeys(outside, why)})

    def own_path(self, spec: Spec) -> Path | None:
        """Give the bot's own folder or lone file, unless it is in a zip, a command's, or gone."""
        if not spec.path or spec.command or not os.path.exists(spec.path):
            return None
        try:
            path = locate(spec.path, handed_in=False)
        except Unfit:  # what is there now need not be a bot for an earlier version to play
            path = spec.path
        return None if is_zip(path) else path

    def authors_folder(self, spec: Spec, version: Version) -> AuthorsFolder | None:
        """Find what this version shares with the folder that its spec names."""
        path = None if self.handed_in else self.own_path(spec)
        if not path or not (path.is_dir() or version.could_be_a_lone_file):
            return None
        present = self.present(spec) if self.present_hash(spec) else None
        is_present = bool(present and present.hash == version.hash)
        left_out = present.left_out if present else {}
        if path.is_dir() and not is_present:  # its own patterns say what it went without
            ignored = ignore_patterns(version)
            left_out = Listing(path, version.manifest, True, ignored=ignored).left_out
        return AuthorsFolder(path, not path.is_dir(), left_out, is_present)


def entrant_of(spec: Spec, version: Version) -> Entrant:
    name = spec.name or version.manifest.name or spec.name_by_path()
    params = canonical(version.params(spec.settings))
    return Entrant(name, version.hash, params, origin=spec.origin, roster_id=spec.roster_id)


def take_snapshot(spec: Spec, limit: int, keep: Keep) -> Entrant:
    """Zip a bot for a contest. A wrong spec is an error, but an unfit bot is a failed entrant."""
    if spec.word == "remote":
        raise UsageError("a remote bot cannot enter here. For those, run a ladder: zsir serve")
    if spec.word:
        return spec.built_in().entrant
    failed = Entrant(spec.name or spec.name_by_path(), origin=spec.origin, roster_id=spec.roster_id)
    if spec.failure:
        return failed._replace(failure=spec.failure)
    if spec.missing:
        why = f"there is no {spec.path.name}" if spec.path else "not handed in"
        return failed._replace(origin="", failure=why)
    try:
        with ExitStack() as held:
            version = Resolver(held, handed_in=True, limit=limit).version(spec)
            archive, entrant = pack_zip(version), entrant_of(spec, version)
    except Unfit as unfit:
        return failed._replace(failure=str(unfit))
    keep(entrant.hash, archive)
    say_left_out(spec.handed_in.owner or entrant.name, version)
    return entrant


def say_left_out(who: str, version: Version) -> None:
    """Name the files that a handed-in bot plays without, where that may come as a surprise."""
    for why in dict.fromkeys(why for why in version.left_out.values() if why not in _ROUTINE):
        names = ", ".join(name for name, its in version.left_out.items() if its == why)
        say(f"{who} plays without {textwrap.shorten(names, 200, placeholder=' …')}: {why}.")


@contextmanager
def naming(spec: Spec) -> Iterator[None]:
    """Put the bot's name before what is wrong with it, for a command that stops at an unfit bot."""
    try:
        yield
    except Unfit as unfit:
        raise ArenaError(f"{spec.origin}: {unfit}.") from None
