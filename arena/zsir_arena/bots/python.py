"""Python bots: which script starts one, which files it imports, and which interpreter runs it."""

import ast
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.system import probe, python_in

_HAS_SDK = "import importlib.util as u, sys; sys.exit(not u.find_spec('zsir'))"
_STARTS_A_BOT = re.compile(rb"zsir\.run\(|from zsir import .*\brun\b|ZSIR_ADDRESS")
_IMPORTS_THE_SDK = re.compile(rb"(?m)^[ \t]*(from zsir\b|import .*\bzsir\b)")
_LARGEST_SCRIPT = 5_000_000  # bytes that are read to learn these things


def interpreter_for(folder: Path, sources: Iterable[Path] = ()) -> str:
    """Choose the bot's .venv, else the active environment if that has the SDK, else the arena's."""
    if (own := python_in(folder / ".venv")).is_file():
        if any(map(_imports_the_sdk, sources)) and not _has_sdk(own, folder):
            raise ArenaError(
                f"the bot runs on its {folder / '.venv'}, which lacks zsir. Install zsir-arena "
                "there, or remove that folder to run on the arena's own Python."
            )
        return str(own)
    active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    if active and Path(active).resolve() != Path(sys.prefix).resolve():
        python = python_in(Path(active))
        if python.is_file() and _has_sdk(python, folder):
            return str(python)
    return sys.executable


def _has_sdk(python: Path, folder: Path) -> bool:
    return not probe(python, "-c", _HAS_SDK, folder=folder).returncode


def is_script(file: Path) -> bool:
    return file.suffix.lower() == ".py"


def starts_a_bot(file: Path) -> bool:
    return bool(_STARTS_A_BOT.search(_source(file)))


def changes_its_path(file: Path) -> bool:
    return b"sys.path" in _source(file)


def _imports_the_sdk(file: Path) -> bool:
    return bool(_IMPORTS_THE_SDK.search(_source(file)))


def main_scripts(files: Iterable[Path]) -> list[Path]:
    """Choose those of one folder's files that its bot may be started by."""
    scripts = sorted(filter(is_script, files))
    named = [script for script in scripts if script.name.lower() == "bot.py"]
    found = named[-1:] or list(filter(starts_a_bot, scripts))
    if not found and len(scripts) == 1 and any(map(starts_a_bot, imports_of(scripts[0]))):
        return scripts
    return found


def imports_of(script: Path) -> set[Path]:
    """Find the modules in and below a script's folder that it imports, at any depth."""
    found, unread = set[Path](), [script]
    while unread:
        for file in _imported(unread.pop(), script.parent):
            if file not in found and file.is_relative_to(script.parent) and os.path.isfile(file):
                found.add(file)
                unread.append(file)
    return found


def module_files(module: str, root: Path) -> Iterator[Path]:
    """Give every file that importing this module could load."""
    for part in filter(str.isidentifier, module.split(".")):
        root /= part
        yield from (root.with_suffix(".py"), root / "__init__.py")


def texts_in(script: Path) -> set[str]:
    constants = (node.value for node in _nodes(script) if isinstance(node, ast.Constant))
    return {value for value in constants if isinstance(value, str)}


def _imported(file: Path, root: Path) -> Iterator[Path]:
    for node in _nodes(file):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from module_files(alias.name, root)
        elif isinstance(node, ast.ImportFrom) and node.level < len(file.parents):
            base = file.parents[node.level - 1] if node.level else root
            for alias in node.names:
                yield from module_files(f"{node.module or ''}.{alias.name}", base)


def _nodes(file: Path) -> Iterator[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.walk(ast.parse(_source(file)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return iter(())  # the bot's own interpreter will say so better


def _source(file: Path) -> bytes:
    if not is_script(file) or not os.path.isfile(file):
        return b""
    with file.open("rb") as content:
        return content.read(_LARGEST_SCRIPT)
