"""What a bot that plays from its version still shares with its author's folder.

It is given links to what is left out of the version, such as a .venv or ignored data.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from zsir_arena.bots.build_folder import BuildFolder
from zsir_arena.bots.files import IGNORED, OF_A_TOOL, OF_THE_ARENA, SECRET, is_a_tools_own
from zsir_arena.bots.finder import NAMED_ONLY
from zsir_arena.bots.python import changes_its_path
from zsir_arena.bots.version import Version
from zsir_arena.common.system import make_link
from zsir_arena.launch.program import Program, Stamp


@dataclass(frozen=True)
class AuthorsFolder:
    path: Path
    """This is the bot's own folder, or its lone file."""
    is_lone_file: bool
    left_out: Mapping[str, str]
    has_this_version: bool
    """If this is false, an earlier version plays, and what that writes is not moved here."""

    @property
    def folder(self) -> Path:
        return self.path.parent if self.is_lone_file else self.path

    @property
    def data(self) -> tuple[Path, ...]:
        """The bot is likely to read these, though its hash does not name them."""
        names = (name for name, why in self._shared.items() if why in (IGNORED, SECRET, NAMED_ONLY))
        paths = (self.folder / name for name in names)
        return tuple(path for path in paths if not (path / "pyvenv.cfg").exists())

    @property
    def for_a_build(self) -> list[str]:
        """A build gets no ignored file: that may be its own old output, or be compiled in."""
        return [
            name
            for name, why in self._shared.items()
            if why == SECRET or (self.folder / name / "pyvenv.cfg").exists()
        ]

    @property
    def for_playing(self) -> list[str]:
        if self.is_lone_file:  # it may open any file beside it
            return _entries(self.folder, "")
        return list(self._shared)

    @property
    def _shared(self) -> dict[str, str]:
        left_out = self.left_out.items()
        return {name.rstrip("/"): why for name, why in left_out if _may_be_needed(name, why)}

    def share(self, names: Iterable[str], folder: BuildFolder) -> None:
        """Link these into a build folder, except where that has something of the same name."""
        stamps, waiting = folder.read("links").get("stamps", {}), list(names)
        own = {up.as_posix() for name in folder.built().sources for up in Path(name).parents}
        new = []
        while waiting:
            name = waiting.pop()
            target, place = self.folder / name, folder.files / name
            if not os.path.lexists(place):
                is_beyond_a_link = os.path.realpath(place.parent) != str(place.parent)
                if not is_beyond_a_link and (stamp := Stamp.of(target)):
                    stamps[name] = stamp
                    new.append(name)
            elif name in own and target.is_dir():
                waiting += _entries(target, f"{name}/")
        if new:  # they are noted first, so that no kill leaves a link that is not known
            folder.write("links", {"folder": str(self.folder), "stamps": stamps})
        for name in new:
            (folder.files / name).parent.mkdir(parents=True, exist_ok=True)
            make_link(folder.files / name, self.folder / name)

    def with_own_files(self, program: Program, version: Version) -> Program:
        """Make a program that was built from this version use the copy for all that is in it."""
        copy, folder = program.folder, program.folder
        copies = {str(self.folder / name): str(copy / name) for name in version.files}
        # A lone file has no data of its own, so only its code need be kept from edits. That is
        # found beside the script, unless it puts the current folder on Python's path.
        if self.is_lone_file and not any(map(changes_its_path, program.sources)):
            folder = self.folder
            copies |= {f"./{name}": str(copy / name) for name in version.files}
        command = tuple(copies.get(word, word) for word in program.command)
        editable = self._editable(Path(command[0]), copy)
        return replace(program, command=command, folder=folder, editable=editable, data=self.data)

    def _editable(self, program: Path, copy: Path) -> tuple[Path, ...]:
        """Give the copy's folders for those that `pip install -e` put on this program's path."""
        found, near = [], [program.parent, program.parent.parent] if program.is_absolute() else []
        for environment, pattern in product(near, ("lib/*/site-packages", "Lib/site-packages")):
            for file in environment.glob(f"{pattern}/*.pth"):
                for path in map(Path, os.fsdecode(file.read_bytes()).splitlines()):
                    if path.is_absolute() and path.resolve().is_relative_to(self.folder.resolve()):
                        found.append(copy / path.resolve().relative_to(self.folder.resolve()))
        return tuple(folder for folder in found if folder.is_dir() and folder.resolve() == folder)


def _entries(folder: Path, prefix: str) -> list[str]:
    names = (path.name for path in folder.iterdir())
    return [prefix + name for name in names if not is_a_tools_own(name)]


def _may_be_needed(name: str, why: str) -> bool:
    if is_a_tools_own(name) or ".." in Path(name).parts:
        return False
    if why == OF_THE_ARENA:  # a bot may learn from records
        return name.endswith((".json", ".jsonl")) and "/" not in name
    if why == OF_A_TOOL:  # under `cargo run`, versions that shared one would share their program
        return name != "target/"
    return why in (IGNORED, SECRET, NAMED_ONLY)
