"""Copies a starter bot to a folder of the author's."""

from pathlib import Path

from zsir_arena.bots.build import missing_tool
from zsir_arena.bots.files import Listing
from zsir_arena.bots.finder import manifest_of
from zsir_arena.bots.manifest import read_manifest
from zsir_arena.common.errors import ArenaError, UsageError, trying_to
from zsir_arena.common.system import join_command

LANGUAGES = ("python", "typescript", "go", "rust", "java", "c", "cpp")
EXAMPLES = ("learner", "champion")
_ALIASES = {
    "py": "python",
    "ts": "typescript",
    "golang": "go",
    "rs": "rust",
    **dict.fromkeys(("c++", "cxx", "cplusplus"), "cpp"),
}
_COMPILERS = {"c": "cc", "cpp": "c++"}
"""These are run by a starter's Makefile, so its bot.toml does not name them."""


def example_bots() -> Path:
    """Find the examples, which are inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "example_bots"
    return installed if installed.is_dir() else package.parents[1] / "example_bots"


def write_starter(language: str, folder: Path) -> tuple[list[str], str | None]:
    """Write a starter bot. Give the commands that get it playing, and what this machine lacks."""
    wanted = _ALIASES.get(language.lower(), language.lower())
    if wanted not in LANGUAGES + EXAMPLES:
        raise UsageError(
            f"there is no starter for {language!r}, only {', '.join(LANGUAGES)}, "
            f"and the examples {' and '.join(EXAMPLES)}."
        )
    starter = example_bots() / wanted
    files = Listing(starter, read_manifest(starter), follow_links=True).kept
    copies = {folder / name: file for name, file in files.items()}
    if taken := [copy for copy in copies if copy.exists() or copy.is_symlink()]:
        raise ArenaError(f"{taken[0]} already exists, so nothing was written. Choose a new folder.")
    with trying_to(f"write in {folder}"):
        for copy, file in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.read_bytes())
    play = join_command("zsir", "match", folder, "random")
    if wanted == "learner":
        return [join_command("python", folder / "train.py"), play], None
    manifest = manifest_of(folder)
    compiler = _COMPILERS.get(wanted, "")
    return [play], missing_tool(f"{manifest.build_command}; {manifest.run[0]}; {compiler}")
