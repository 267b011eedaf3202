"""Copies a starter bot to a folder of the author's."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from zsir_arena.errors import ArenaError, UsageError
from zsir_arena.hosting.building import command_line, missing_tool
from zsir_arena.hosting.manifest import read_manifest
from zsir_arena.hosting.sources import files_in
from zsir_arena.hosting.system import join_command

LANGUAGES = ("python", "typescript", "go", "rust", "java", "c")
EXAMPLES = ("learner", "champion")
_ALIASES = {"py": "python", "ts": "typescript", "golang": "go", "rs": "rust"}


class Written(NamedTuple):
    first_commands: list[str]
    """Those that get it playing."""
    lacking: str | None
    """What it needs to be built or trained, and this machine does not have."""


def _example_bots() -> Path:
    """Inside the package when it is installed from a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "example_bots"
    return installed if installed.is_dir() else package.parents[1] / "example_bots"


def write_starter(language: str, folder: Path) -> Written:
    wanted = _ALIASES.get(language.lower(), language.lower())
    if wanted not in LANGUAGES + EXAMPLES:
        raise UsageError(
            f"there is no starter for {language!r}, only {', '.join(LANGUAGES)}, "
            f"and the examples {' and '.join(EXAMPLES)}."
        )
    starter = _example_bots() / wanted
    copies = {folder / file.relative_to(starter): file for file in files_in(starter)}
    if taken := [copy for copy in copies if copy.exists() or copy.is_symlink()]:
        raise ArenaError(f"{taken[0]} already exists, so nothing was written. Choose a new folder.")
    try:
        for copy, file in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    except OSError as error:
        raise ArenaError(f"cannot write {error.filename}: {error.strerror}.") from None
    play = join_command("zsir", "match", folder, "random")
    if wanted == "learner":
        lacking = None if find_spec("pettingzoo") else "needs PettingZoo: pip install pettingzoo"
        return Written([join_command("python", folder / "train.py"), play], lacking)
    manifest = read_manifest(folder)
    compiler = "cc" if wanted == "c" else ""
    lacking = missing_tool(f"{command_line(manifest.build or '')}; {manifest.run[0]}; {compiler}")
    return Written([play], lacking)
