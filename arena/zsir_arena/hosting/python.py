"""Which interpreter a Python bot runs on, and which files it is made of."""

import ast
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from zsir_arena.hosting.system import python_in

_HAS_SDK = "import importlib.util as u, sys; sys.exit(not u.find_spec('zsir'))"


def interpreter_for(folder: Path) -> str:
    """The bot's own .venv, else the active environment if that has the SDK, else the arena's."""
    if (own := python_in(folder / ".venv")).is_file():
        return str(own)
    active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    if active and Path(active).resolve() != Path(sys.prefix).resolve():
        python = python_in(Path(active))
        if python.is_file():
            probe = subprocess.run([python, "-P", "-c", _HAS_SDK], capture_output=True)
            if probe.returncode == 0:
                return str(python)
    return sys.executable


def with_imports(script: Path) -> set[Path]:
    """The script, and the modules beside it that it imports, at any depth."""
    found, unread = {script}, [script]
    while unread:
        for file in _imported(unread.pop(), script.parent):
            if file not in found and file.is_file():
                found.add(file)
                unread.append(file)
    return found


def _imported(file: Path, root: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return  # the bot's own interpreter will say so better
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            base, modules = root, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level < len(file.parents):
            base = file.parents[node.level - 1] if node.level else root
            modules = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        else:
            continue
        for module in modules:
            path = base
            for part in filter(str.isidentifier, module.split(".")):
                path /= part
                yield from (path.with_suffix(".py"), path / "__init__.py")
