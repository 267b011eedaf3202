"""Brings a build folder into line with a version by content, and builds it outside the sandbox.

Build tools go by dates, so a file gets a new date exactly when its content is new. What a build
made stays for the next one only where dates are enough to tell that it is out of date.
"""

import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path

import trio

from zsir_arena.bots.build import Watch, run_step
from zsir_arena.bots.build_folder import (
    BuildFolder,
    Built,
    dependencies,
    remove_path,
    top_of,
    wanted_sources,
)
from zsir_arena.bots.placing import place
from zsir_arena.bots.version import Version
from zsir_arena.common.errors import BotError
from zsir_arena.launch.process import kill_strays

# A build tool knows what it makes from these. It is seldom told of a header or of data.
_C_FAMILY = (".c", ".cc", ".cpp", ".cxx", ".s")
_COMPILED_ALONE = (*_C_FAMILY, ".rs", ".go", ".java", ".kt", ".ts", ".zig", ".py", ".pyx")
_NOT_BUILT = ("bot.toml", ".zsirignore", ".gitignore", ".md")
_MAY_INCLUDE = (*_C_FAMILY, ".h", ".hh", ".hpp", ".hxx", ".inc")


def end_a_killed_build(folder: BuildFolder) -> None:
    """A build outlives an arena that is killed, and would go on writing."""
    if token := folder.read("building").get("token"):
        kill_strays(token)
        folder.remove(["node_modules"])  # npm does not notice half a package
        folder.forget("building")


def strays(folder: BuildFolder) -> list[str]:
    """Name the files and folders that have been added since it was built."""
    built = folder.built()
    files, folders = folder.walk()
    known, spared = {*built.stamps, *built.folders}, dependencies(built.sources)
    return [name for name in [*files, *folders] if name not in known and top_of(name) not in spared]


def clear_strays(folder: BuildFolder) -> None:
    """Remove what has been added to a folder that otherwise holds its version as it was built."""
    folder.remove(strays(folder))
    for name in folder.built().folders:
        (folder.files / name).mkdir(parents=True, exist_ok=True)


def bring_into_line(folder: BuildFolder, version: Version) -> None:
    """Make its sources the version's, and remove every output that could be out of date."""
    built, wanted = folder.built(), wanted_sources(version)
    files, folders = folder.walk(with_bytecode=True)
    # What a failed or a killed build has touched is not intact.
    intact = {name for name in files if folder.is_as_built(name, built)}
    current = {name for name in intact & wanted.keys() if built.sources.get(name) == wanted[name]}
    changed, outputs = wanted.keys() - current, set[str]()
    if _dates_will_do(version, built, changed):
        outputs = intact - built.sources.keys() - wanted.keys()
    spared = dependencies(wanted) - set(map(top_of, built.sources))
    kept = current | outputs
    folder.remove(name for name in files if name not in kept and top_of(name) not in spared)
    # The program is always made again, even by a Makefile that sees no reason to.
    folder.remove({Path(version.manifest.run[0]).as_posix()} & set(files) - current)
    kept_folders = set(built.folders) if outputs else set()
    for name in sorted(folders, reverse=True):
        if name not in kept_folders and top_of(name) not in spared:
            with suppress(OSError):  # it is not empty
                (folder.files / name).rmdir()
    folder.remove(changed)  # an output may have a name that is now a source's
    date = None
    if outputs or any((folder.files / name).exists() for name in spared):
        date = max(time.time(), built.time + 1)  # some tools and disks count whole seconds
    place(version, folder.files, changed, date)


def _dates_will_do(version: Version, built: Built, changed: set[str]) -> bool:
    if built.command != version.manifest.build_command:
        return False
    if built.sources.keys() - set(version.names):
        return False  # what was made from a removed file would stay
    if not all(name.lower().endswith((*_COMPILED_ALONE, *_NOT_BUILT)) for name in changed):
        return False
    return not _included(version).intersection(Path(name).name for name in changed)


def _included(version: Version) -> set[str]:
    """Give the last part of every name that follows an #include."""
    texts = (version.read_file(n) for n in version.files if n.lower().endswith(_MAY_INCLUDE))
    names = (name for text in texts for name in re.findall(rb'#\s*include\s*["<](.+?)[">]', text))
    return {Path(os.fsdecode(name)).name for name in names}


def copy_dependencies(source: BuildFolder, target: BuildFolder) -> None:
    """Start a bot's further folder from those of another, so that they are not built twice."""
    if source.read("building"):
        return
    target.files.mkdir(parents=True, exist_ok=True)
    for name in dependencies(source.built().sources):
        path, draft = source.files / name, target.place / "draft"
        if path.exists() and not os.path.lexists(target.files / name):
            remove_path(draft)
            if path.is_dir():
                shutil.copytree(path, draft, symlinks=True)
            else:
                shutil.copy2(path, draft)
            draft.rename(target.files / name)


async def build(
    folder: BuildFolder, version: Version, name: str, packages: Path | None, watch: Watch | None
) -> None:
    """Run the build of a folder that is in line with its version, if it has one."""
    before = await trio.to_thread.run_sync(folder.stamps, wanted_sources(version))
    if command := version.manifest.build_command:
        token = secrets.token_hex(16)
        folder.write("building", {"token": token})
        try:
            await run_step(name, command, folder.files, packages, watch, token)
        except BotError:
            folder.forget("building")  # it ended by itself
            raise
        folder.forget("building")
    await trio.to_thread.run_sync(folder.note_built, version, before)
