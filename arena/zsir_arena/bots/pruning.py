"""Keeps a store within bounds. What has not been used for longest goes first."""

import os
import secrets
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zsir_arena.bots.build_folder import BuildFolder, remove_path
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.bots.writes import collect_writes

_OF_EARLIER_RELEASES = ("unpacked", "snapshots", "built", "built-bare")


class Bounds(NamedTuple):
    """This much may stay in a store. What is needed, in use or tagged stays even beyond it."""

    versions: int = 0
    version_bytes: int = 0
    builds: int = 0
    build_bytes: int = 0
    """This counts the packages that they need."""


FOR_AN_AUTHOR = Bounds(500, 10**9, 32, 5 * 10**9)
FOR_A_WORKER = Bounds(2000, 10 * 10**9, 2000, 20 * 10**9)
"""A cluster's worker cannot know which versions are still needed."""
FOR_A_CONTEST = Bounds()
"""Its database has every version, so the store keeps only those that play."""


def prune(store: VersionStore, bounds: Bounds, needed: Collection[str] = ()) -> bool:
    """Remove what is beyond the bounds. Gives False if any of that was in use, and so is left."""
    with store.scratch() as removed:  # deleting is slow, so under the lock they are only moved
        with store.locked():
            builds, needed_packages = _builds_to_remove(store, bounds, needed)
            packages = [p for p in store.packages.glob("*") if p.name not in needed_packages]
            versions = _versions_to_remove(store, bounds, needed)
            unwanted = [*builds, *packages, *versions]
            leftovers = [*store.folder.glob("scratch/*"), *store.builds.glob("*.lock")]
            leftovers += [store.folder / name for name in _OF_EARLIER_RELEASES]
            in_use = store.in_use([*unwanted, *leftovers])
            for path in [*unwanted, *leftovers]:
                if path not in in_use and path.exists():
                    if path in builds:
                        collect_writes(BuildFolder(path), store.folder.parent, in_order=False)
                    with suppress(FileNotFoundError):  # its owner has just finished with it
                        path.rename(removed / secrets.token_hex(8))
            if versions or (store.files / "draft").exists():
                _remove_unlisted_files(store, removed)
        remove_path(removed)
    return not in_use.intersection(unwanted)


def _builds_to_remove(
    store: VersionStore, bounds: Bounds, needed: Collection[str]
) -> tuple[list[Path], set[str]]:
    """Choose the builds to remove, and also give the packages that the other builds need."""
    folders = [BuildFolder(path) for path in store.builds.iterdir() if path.is_dir()]
    in_use = store.in_use([folder.place for folder in folders])
    unwanted, packages, kept, octets = [], set(), 0, 0
    for folder in sorted(folders, key=lambda folder: folder.last_used, reverse=True):
        about = folder.about
        if about.hash not in needed:
            kept, octets = kept + 1, octets + about.bytes
            if kept > bounds.builds or octets > bounds.build_bytes:
                unwanted.append(folder.place)
                if folder.place not in in_use:
                    continue
        packages.add(about.packages)
    return unwanted, packages


def _versions_to_remove(store: VersionStore, bounds: Bounds, needed: Collection[str]) -> list[Path]:
    unwanted, sizes, kept = [], dict[str, int](), 0
    for hash in store.hashes():
        if hash in needed or ((notes := store.notes(hash)) and notes.tags):
            continue
        own = {content: octets for content, octets, _ in notes.files.values()} if notes else {}
        if kept < bounds.versions and sum((sizes | own).values()) <= bounds.version_bytes:
            kept, sizes = kept + 1, sizes | own
        elif kept < min(2, bounds.versions):  # a bot of any size keeps its previous version
            kept += 1
        else:
            unwanted.append(store.notes_file(hash))
    return unwanted


def _remove_unlisted_files(store: VersionStore, removed: Path) -> None:
    listed = {content for notes in store.all_notes() for content, _, _ in notes.files.values()}
    for file in store.files.iterdir():
        if file.name not in listed:
            file.rename(removed / file.name)


def size_of(folder: Path) -> int:
    octets = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                octets += os.lstat(Path(parent, name)).st_size
    return octets
