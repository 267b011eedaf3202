"""Puts a version's files in the place of an author's own, wholly or not at all.

It writes no file in place. It only moves them, within the bot's folder, by a list that is saved
first. So a failure is undone at once, and a kill by the next command that reads a bot.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from zsir_arena.bots.build_folder import remove_path
from zsir_arena.bots.version import Version
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.common.errors import ArenaError, trying_to
from zsir_arena.common.notices import say
from zsir_arena.common.output import writing_whole
from zsir_arena.common.system import flush_to_disk, make_link
from zsir_arena.launch.program import digest

_MOVES = "restoring"
_Move = tuple[Path, Path]


def restore(store: VersionStore, version: Version, folder: Path, own: list[str]) -> Path | None:
    """Replace the bot's `own` files by a version's. Give the folder with all that was replaced."""
    folder = folder.resolve()
    if (folder / ".zsir").is_symlink():
        raise ArenaError(f"{folder / '.zsir'} is a link, so what is replaced cannot be kept there.")
    with store.locked(), trying_to(f"restore {folder}, which is left as it is"):
        differing = [name for name in version.names if not _is_there(version, name, folder)]
        # A folder that the bot has written into is no longer empty, and stays.
        extra = [name for name in set(own) - set(version.names) if not name.endswith("/")]
        extra += [name for name in set(own) - set(version.names) if _is_empty(folder / name)]
        places = {_first_obstacle(folder, name) for name in [*differing, *extra]}
        places = {place for place in places if not places.intersection(place.parents)}
        if not places:
            return None
        (folder / ".zsir").mkdir(exist_ok=True)
        (folder / ".zsir" / ".gitignore").write_text("*\n")
        prefix = f"replaced-{time.strftime('%Y%m%d-%H%M%S')}-"
        replaced = Path(mkdtemp(prefix=prefix, dir=folder / ".zsir"))
        staged = replaced.with_name(f"{replaced.name}-new")
        try:
            _stage(version, places, staged)
            out = [(folder / p, replaced / p) for p in places if os.path.lexists(folder / p)]
            into = [(staged / p, folder / p) for p in places if os.path.lexists(staged / p)]
            _move_all(store, [*out, *into])
        finally:
            if not (store.folder / _MOVES).exists():
                remove_path(staged)
        for place in places:
            _remove_emptied(folder, place.parent, version)
    if out:
        return replaced
    replaced.rmdir()
    return None


def undo_a_killed_restore(store: VersionStore) -> None:
    """This also waits for one that is under way."""
    if (store.folder / _MOVES).exists():
        with store.locked(), suppress(FileNotFoundError):
            listed = json.loads((store.folder / _MOVES).read_bytes())
            _undo([(Path(source), Path(target)) for source, target in listed])
            (store.folder / _MOVES).unlink()
            say("A restore was cut short, and is now undone.")


def _is_there(version: Version, name: str, folder: Path) -> bool:
    path = folder / name
    if name in version.links:
        return path.is_symlink() and str(path.readlink()) == version.links[name]
    if name in version.folders:
        return path.is_dir()
    # What an inner link leads to may be about to change.
    leads_within = path.resolve() != path and path.resolve().is_relative_to(folder)
    return not leads_within and path.is_file() and digest(path) == version.files[name].digest


def _is_empty(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def _first_obstacle(folder: Path, name: str) -> Path:
    """Give the name, or the first folder on the way to it that is a link, a file or missing."""
    for parent in reversed(Path(name).parents[:-1]):
        if (folder / parent).is_symlink() or not (folder / parent).is_dir():
            return parent
    return Path(name)


def _stage(version: Version, places: set[Path], staged: Path) -> None:
    """Write all that the version has at or below these places."""
    names = [n for n in version.names if places.intersection([Path(n), *Path(n).parents])]
    for name in sorted(names, key=lambda name: name in version.links):
        path = staged / name
        (path if name in version.folders else path.parent).mkdir(parents=True, exist_ok=True)
        if name in version.links:
            make_link(path, Path(version.links[name]))
        elif name in version.files:
            version.copy_file(name, path)
            if version.files[name].executable:
                mode = path.stat().st_mode
                path.chmod(mode | (mode & 0o444) >> 2)  # for whoever may read it
    flush_to_disk(staged)


def _move_all(store: VersionStore, moves: list[_Move]) -> None:
    with writing_whole(store.folder / _MOVES) as draft:
        draft.write_text(json.dumps([list(map(str, move)) for move in moves]))
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
    except BaseException:
        _undo(moves)
        (store.folder / _MOVES).unlink()
        raise
    (store.folder / _MOVES).unlink()


def _undo(moves: list[_Move]) -> None:
    for source, target in reversed(moves):
        if os.path.lexists(target) and not os.path.lexists(source):
            source.parent.mkdir(parents=True, exist_ok=True)
            target.rename(source)


def _remove_emptied(folder: Path, name: Path, version: Version) -> None:
    for parent in [name, *name.parents][:-1]:
        if f"{parent.as_posix()}/" in version.folders or not _is_empty(folder / parent):
            return
        (folder / parent).rmdir()
