"""The history of an author's versions: where each played, its tags, and its last test."""

import os
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from zsir_arena.bots.last_test import LastTest
from zsir_arena.bots.spec import PREVIOUS, TAG
from zsir_arena.bots.version_store import Notes, VersionStore
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.labels import name_key
from zsir_arena.common.output import VERSIONS

_HASH = re.compile("[0-9a-f]{4,16}")
_WHERE = f"Versions are kept in {VERSIONS}, under the folder that zsir was run in"


@dataclass(frozen=True)
class History:
    store: VersionStore

    def find(self, path: Path | None, wanted: str, present: str = "") -> Notes:
        """Find what `path@wanted` names. `present` is the hash of what is at the path now."""
        if _HASH.fullmatch(wanted):
            hashes = [hash for hash in self.store.hashes() if hash.startswith(wanted)]
            if len(hashes) > 1:
                raise ArenaError(f"several versions begin with {wanted}: give more of the hash.")
            if notes := hashes and self.store.notes(hashes[0]):
                return notes
            raise ArenaError(f"no version {wanted} is kept. {_WHERE}; zsir versions lists them.")
        if not path:
            raise UsageError(f"put the bot's path before @{wanted}.")
        if wanted == PREVIOUS:
            return self._previous(path, present)
        tags = self.tags(path)
        if wanted in tags:
            return tags[wanted]
        if not tags and not os.path.exists(path):
            raise ArenaError(f"cannot find the bot {path.name!r}: there is no such file.")
        known = f"It has {', '.join(sorted(tags))}." if tags else f"{_WHERE}."
        raise ArenaError(f"{path.name} has no version tagged {wanted}. {known}")

    def _previous(self, path: Path, present: str) -> Notes:
        played = self.played_at(path)
        if not played and not os.path.exists(path):
            raise ArenaError(f"cannot find the bot {path.name!r}: there is no such file.")
        if others := [notes for notes in played if notes.hash != present]:
            return others[0]
        which = "no version but the present one" if played else "no version"
        raise ArenaError(f"{path.name} has no previous version: {which} has played. {_WHERE}.")

    def played_at(self, path: Path) -> list[Notes]:
        """Give the versions that played from this path, the latest first."""
        found = [notes for notes in self.store.all_notes() if self.last_played(notes, path)]
        return sorted(found, key=lambda notes: self.last_played(notes, path), reverse=True)

    def last_played(self, notes: Notes, path: Path | None) -> float:
        """Give the time of a version's last match from this path, or from any. 0 is never."""
        keys = self._keys_for(path, notes.played) if path else notes.played
        return max((notes.played[key] for key in keys), default=0)

    def paths_of(self, notes: Notes) -> list[Path]:
        """Give the paths that a version has played from, or has a tag at."""
        return list(dict.fromkeys(self._root / key for key in [*notes.played, *notes.tags]))

    def tags(self, path: Path) -> dict[str, Notes]:
        """Give the version that each tag of this bot names."""
        given = [
            (at, tag, notes)
            for notes in self.store.all_notes()
            for key in self._keys_for(path, notes.tags)
            for tag, at in notes.tags[key].items()
        ]
        # A kill may have come between giving a tag to one version and taking it from another.
        return {tag: notes for _, tag, notes in sorted(given, key=lambda found: found[0])}

    def tags_of(self, notes: Notes, path: Path | None) -> list[str]:
        """Give the tags that a version has at this path, or at any."""
        keys = self._keys_for(path, notes.tags) if path else notes.tags
        return sorted({tag for key in keys for tag in notes.tags[key]})

    def note_played(self, hash: str, path: Path) -> None:
        """Only a version that has played a match out can be the previous one."""
        with self.store.locked():
            if notes := self.store.notes(hash):
                notes.played[self._key(path)] = time.time()
                self.store.save(notes)

    def note_test(self, hash: str, test: LastTest) -> None:
        with self.store.locked():
            if notes := self.store.notes(hash):
                notes.test = test
                self.store.save(notes)

    def tag(self, path: Path, tag: str, hash: str | None) -> None:
        """Give the tag to this version, or to none, and take it from any other of this bot."""
        key = self._key(path)
        with self.store.locked():
            if notes := hash and self.store.notes(hash):
                notes.tags.setdefault(key, {})[tag] = time.time()
                self.store.save(notes)
            for other in self.store.all_notes():
                if other.hash != hash and tag in other.tags.get(key, {}):
                    del other.tags[key][tag]
                    other.tags = {at: tags for at, tags in other.tags.items() if tags}
                    self.store.save(other)

    @property
    def _root(self) -> Path:
        return self.store.folder.parents[1].resolve()

    def _key(self, path: Path) -> str:
        """A path within the project is relative, so that the project can be moved."""
        path = Path(os.path.realpath(path))
        return str(path.relative_to(self._root) if path.is_relative_to(self._root) else path)

    def _keys_for(self, path: Path, keys: Iterable[str]) -> list[str]:
        root, wanted = self._root, Path(os.path.realpath(path))
        return [key for key in keys if root / key == wanted]


def read_tag(text: str) -> str:
    tag = name_key(text).removeprefix("@")
    if not re.fullmatch(TAG, tag):
        raise UsageError(f"a tag is up to 40 letters, digits and ._-, such as best, not {text!r}.")
    if tag in (PREVIOUS, "present") or _HASH.fullmatch(tag):
        meaning = "the start of a hash" if _HASH.fullmatch(tag) else f"the {tag} version"
        raise UsageError(f"@{tag} would be taken for {meaning}. Choose another tag.")
    return tag
