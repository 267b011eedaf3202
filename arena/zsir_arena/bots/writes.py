"""Moves the files that a bot wrote while it played to where its author will find them."""

import os
import shutil
import time
from itertools import count
from pathlib import Path

from zsir_arena.bots.authors_folder import AuthorsFolder
from zsir_arena.bots.build_folder import BuildFolder, dependencies, top_of
from zsir_arena.bots.files import FOLDER_MARK
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.common.notices import say
from zsir_arena.common.output import RUN_MARK
from zsir_arena.common.text import listed
from zsir_arena.launch.program import Stamp, digest


def expect_writes(folder: BuildFolder, name: str, authors: AuthorsFolder | None) -> None:
    """From now on, whatever is new in the folder is the work of the bot with this name."""
    back = str(authors.folder) if authors and authors.has_this_version else ""
    folder.write("playing", {"name": name, "back": back})


def collect_writes(folder: BuildFolder, runs: Path, in_order: bool) -> None:
    """Each goes to the author's folder if it can, and else to a new one among the `runs`.

    Unless its run ended `in_order`, the disk may have lost part of a file, so it replaces none.
    """
    if not (playing := folder.read("playing")):
        return
    built, back = folder.built(), Path(playing["back"]) if playing["back"] else None
    before: dict[str, str | Stamp] = {name: text for name, text in built.sources.items() if text}
    before |= {name: Stamp(*at) for name, at in folder.read("links").get("stamps", {}).items()}
    before |= _copy_renamed_links(folder)
    aside, spared = [], dependencies(built.sources)
    for name in folder.walk()[0]:
        path = folder.files / name
        if top_of(name) in spared or folder.is_as_built(name, built):
            continue
        if path.is_symlink() or not path.is_file():
            continue
        is_an_output = name in built.stamps and name not in before
        may_go_back = not is_an_output and (in_order or name not in before)
        if not (back and may_go_back and _move_back(path, back, name, before.get(name))):
            aside.append(name)
    paths = {name: folder.files / name for name in aside}
    paths |= {path.name: path for path in folder.beside_its_files()}
    if paths:
        kept = _new_folder(runs, built.hash[:8])
        for name, path in paths.items():
            (kept / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, kept / name)
        say(f"What {playing['name']} wrote ({listed(list(paths))}) is in {kept}")
    folder.remove_links()
    folder.forget("playing")


def collect_after_kills(store: VersionStore) -> None:
    """Collect what bots wrote in runs that were killed, before any bot is read again."""
    if places := [notes.parent for notes in store.builds.glob("*/playing.json")]:
        with store.locked():
            for place in set(places) - store.in_use(places):
                collect_writes(BuildFolder(place), store.folder.parent, in_order=False)


def _copy_renamed_links(folder: BuildFolder) -> dict[str, Stamp]:
    """A bot that renames an ignored file, as to rotate a log, has renamed only the link to it.

    This puts a copy in that link's place. It gives the stamps of the files that are now safe to
    replace.
    """
    links, copied = folder.read("links"), {}
    names = {Path(links["folder"], name): name for name in links.get("stamps", ())}
    for name in [*folder.walk()[0], *folder.links()]:
        link = folder.files / name
        target = link.readlink() if link.is_symlink() else None
        if target in names and names[target] != name and (stamp := Stamp.of(target)):
            link.unlink()
            shutil.copytree(target, link) if target.is_dir() else shutil.copy2(target, link)
            copied[names[target]] = stamp
    return copied


def _move_back(written: Path, back: Path, name: str, before: str | Stamp | None) -> bool:
    """Move it there, unless the author has changed that file meanwhile.

    `before` is the digest or the stamp that the file had when the bot started, if it was there.
    """
    target = back / name
    try:
        if os.path.lexists(target):
            if before != (digest(target) if isinstance(before, str) else Stamp.of(target)):
                return False
            target = target.resolve()
            shutil.copymode(target, written)
        elif before or not back.is_dir():
            return False
        for parent in reversed(target.parents):
            if not parent.exists():
                parent.mkdir()
                (parent / FOLDER_MARK).touch()
        draft = target.with_name(f".{target.name}.zsir~")  # as the two may be on different disks
        shutil.move(written, draft)
    except OSError:  # the folder may be read-only
        return False
    draft.replace(target)
    return True


def _new_folder(runs: Path, version: str) -> Path:
    title = f"{time.strftime('%Y%m%d-%H%M%S')}-written-by-{version}"
    names = (title if number == 1 else f"{title}-{number}" for number in count(1))
    folder = runs / next(name for name in names if not (runs / name).exists())
    folder.mkdir(parents=True)
    (folder / RUN_MARK).touch()
    return folder
