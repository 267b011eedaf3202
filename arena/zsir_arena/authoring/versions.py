"""Lists, tags and restores the versions of an author's bots: what `zsir versions` does."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from zsir_arena.bots.files import IGNORE_FILE, Listing, ignore_patterns, read_ignore_file
from zsir_arena.bots.history import History, read_tag
from zsir_arena.bots.last_test import LastTest
from zsir_arena.bots.manifest import read_manifest
from zsir_arena.bots.python import is_script
from zsir_arena.bots.resolver import Resolver, naming
from zsir_arena.bots.restore import restore
from zsir_arena.bots.spec import PREVIOUS, Spec
from zsir_arena.bots.version import ContentChanged, Version
from zsir_arena.bots.version_store import Notes, VersionStore
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.output import VERSIONS


class Listed(NamedTuple):
    label: str
    hash: str
    played: float
    """This is when the version last played a match out, or 0."""
    size: int
    role: str | None
    """It is the bot's "present" version, or its "previous" one."""
    tags: list[str]
    test: LastTest | None


class Restored(NamedTuple):
    label: str
    replaced: str | None
    """This is the label of the version that was there, if that was a bot."""
    replaced_files: Path | None
    """This folder now has every file that was replaced."""
    further: list[str]
    """The bot has these files beyond the version's, since the version does not ignore them."""


def list_versions(spec: Spec | None) -> list[Listed]:
    """List the versions of one bot, or one version, or all."""
    history = History(VersionStore.at(VERSIONS))
    if not spec:
        everywhere = history.store.all_notes()
        return [_listed(history, notes, notes.name, None) for notes in everywhere]
    with ExitStack() as held:
        resolver = Resolver(held)
        spec = resolver.pin(_with_a_path(spec))
        present = resolver.present_hash(spec) if spec.path else ""
    played = history.played_at(spec.path) if spec.path else []
    tagged = list(history.tags(spec.path).values()) if spec.path else []
    previous = next((notes.hash for notes in played if notes.hash != present), "")
    found = {notes.hash: notes for notes in [*played, *tagged]}
    if spec.version and (notes := history.store.notes(spec.version)):
        found = {notes.hash: notes}
    roles = {present: "present", previous: PREVIOUS}
    name = spec.name_by_path() if spec.path else ""
    return [
        _listed(history, notes, name or notes.name, spec.path, roles.get(hash))
        for hash, notes in found.items()
    ]


def _listed(
    history: History, notes: Notes, name: str, path: Path | None, role: str | None = None
) -> Listed:
    played, tags = history.last_played(notes, path), history.tags_of(notes, path)
    return Listed(
        f"{name}@{notes.hash[:8]}", notes.hash, played, notes.size, role, tags, notes.test
    )


def tag_version(spec: Spec, text: str) -> tuple[str, str]:
    """Tag the version that the spec names, which is stored if it is new. Gives the tag and hash."""
    tag = read_tag(text)
    with naming(spec), ExitStack() as held:
        resolver = Resolver(held)
        spec = resolver.pin(_with_a_path(spec))
        if not spec.path:
            raise UsageError("a tag belongs to a bot, so put the bot's path before the @.")
        version = resolver.keep(spec)
        History(resolver.store).tag(spec.path, tag, version.hash)
    return tag, version.hash


def untag(spec: Spec, text: str) -> str:
    """Give the hash of the version that had the tag."""
    history, tag, path = History(VersionStore.at(VERSIONS)), read_tag(text), _with_a_path(spec).path
    notes = history.find(path, tag)
    assert path, "a tag is found only by its bot's path"
    history.tag(path, tag, None)
    return notes.hash


def restore_version(spec: Spec) -> Restored:
    """Put the version that the spec names in the place of the bot at its path."""
    typed = spec.path
    if not spec.version or not typed:
        raise UsageError("--restore needs a bot's path and a version, as in my-bot@previous.")
    with naming(spec), ExitStack() as held:
        resolver = Resolver(held)
        spec = resolver.pin(spec._replace(name=""))
        version, as_it_is = resolver.version(spec), spec._replace(version="")
        if spec.path != typed:
            raise ArenaError(f"there is no {typed}. To restore {spec.name} there, make the folder.")
        if typed.suffix.lower() not in (".py", ".zip") and not os.path.lexists(typed):
            typed.mkdir(parents=True)
        is_a_deleted_script = is_script(typed) and not os.path.lexists(typed)
        path = typed if is_a_deleted_script else resolver.own_path(spec)
        if not path:
            raise ArenaError(
                f"{spec.path} is a zip, so nothing is restored into it. "
                "To write that version as a zip, give it to zsir pack."
            )
        if not path.is_dir() and not version.could_be_a_lone_file:
            raise ArenaError(f"{spec.name} is a folder, so it cannot take the place of {path}.")
        if present := resolver.present_hash(as_it_is):
            present = resolver.keep(as_it_is).hash
        try:
            if path.is_dir():
                replaced = restore(resolver.store, version, path, _own_files(path, version))
            else:
                replaced = restore(resolver.store, version.as_lone_file(path.name), path.parent, [])
        except ContentChanged as changed:
            raise resolver.store.damaged(version, changed.name) from None
    further = sorted(set(_own_files(path, version)) - set(version.names)) if path.is_dir() else []
    name = spec.name.rpartition("@")[0]
    return Restored(spec.name, f"{name}@{present[:8]}" if present else None, replaced, further)


def _own_files(folder: Path, version: Version) -> list[str]:
    """Name the bot's files. Where a setting is broken, the version's own stands in for it."""
    manifest, ignored = version.manifest, ignore_patterns(version)
    with suppress(ArenaError):
        ignored = read_ignore_file(folder / IGNORE_FILE)
    with suppress(ArenaError):
        manifest = read_manifest(folder) or manifest
    return list(Listing(folder, manifest, follow_links=True, ignored=ignored).kept)


def _with_a_path(spec: Spec) -> Spec:
    if spec.word or spec.command:
        what = spec.word or "a quoted command"
        raise UsageError(f"{what} has no versions to list: give a bot's folder, zip or file.")
    return spec
