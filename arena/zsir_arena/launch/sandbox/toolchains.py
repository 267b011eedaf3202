"""Finds what a sandbox is shown of this machine: system files and toolchains, but nobody's own.

Only the well-known parts of an installation are shown, since its root may be someone's home.
"""

import functools
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.system import probe

_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
_SETTINGS = ("alternatives", "ld.so.cache", "localtime", "maven", "java*", "ssl/openssl.cnf")
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

_DESCRIBE_PYTHON = """
import importlib.util, json, os, site, sys, sysconfig
sdk = importlib.util.find_spec("zsir").submodule_search_locations
packages = [path for path in sys.path if path.endswith("-packages")]
own = [sys.executable, sys._base_executable, sysconfig.get_path("stdlib"), *packages, *sdk]
user_base = site.USER_BASE if site.USER_SITE in sys.path else None
given = list(map(os.path.abspath, os.environ.get("PYTHONPATH", "").split(":")))
searched = [path for path in sys.path if os.path.isdir(path) and path not in given]
print(json.dumps([[sys.prefix, sys.base_prefix], own, searched, user_base]))
"""


class Visible(NamedTuple):
    paths: tuple[Path, ...]
    """These paths are resolved, so no part of them is a link."""
    stubs: tuple[Path, ...]
    """These links and empty folders are made anew, so what is in or beside them stays hidden."""
    search_path: str
    user_base: str | None
    """`pip install --user` put packages here, which Python cannot tell from a bot's HOME."""

    def has_tool(self, name: str) -> bool:
        """Say whether a command of this name is on the PATH inside the sandbox."""
        found = (shutil.which(name, path=folder) for folder in self.search_path.split(":"))
        return any(self._shows(Path(tool)) for tool in found if tool)

    def _shows(self, path: Path) -> bool:
        steps = *_way_to(path), path.resolve()
        return all(step in self.stubs or _within(step, self.paths) for step in steps)


@functools.cache
def visible(python: str) -> Visible:
    """Find what a sandbox shows of this machine, if Python bots run on this interpreter."""
    described = _output(python, "-P", "-c", _DESCRIBE_PYTHON)
    if not described:
        raise ArenaError(f"{python} cannot import zsir. Install zsir-arena in that environment.")
    prefixes, own, searched, user_base = json.loads(described)
    paths = [Path(root, part) for root in ("/", "/usr", "/usr/local") for part in _PARTS]
    paths += [path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)]
    paths += [Path(python), Path(prefixes[0], "pyvenv.cfg"), *map(Path, own)]
    for prefix in map(Path, prefixes):
        parts = ["lib/*.so*", "lib64/*.so*"] if _is_shared(prefix) else ["bin", "lib", "lib64"]
        paths += [path for part in parts for path in prefix.glob(part)]
    tools = [Path(python).parent]

    for root in _toolchain_roots():
        paths.append(root)
        tools.append(root / "bin")
    if node := shutil.which("node"):
        folder = Path(node).resolve().parent
        paths += [folder / "node", folder.parent / "lib" / "node_modules"]
        paths += [folder / "npm", folder / "npx"]
        tools.append(folder)

    paths = [path for path in paths if os.path.exists(path)]
    kept: list[Path] = []
    for path in sorted({path.resolve() for path in paths}):
        if not _within(path, kept):
            kept.append(path)
    # Python 3.15 writes a complaint into every bot's log if a .pth file names a missing folder.
    empty = list(map(Path, searched))
    steps = {step for path in paths + empty for step in _way_to(path)} | {*map(Path.resolve, empty)}
    stubs = sorted(step for step in steps if not _within(step, kept))
    search_path = ":".join(dict.fromkeys([*map(str, tools), *_SYSTEM_PATH]))
    return Visible(tuple(kept), tuple(stubs), search_path, user_base)


def _within(path: Path, folders: Iterable[Path]) -> bool:
    return any(map(path.is_relative_to, folders))


def _way_to(path: Path) -> Iterator[Path]:
    """Give the links that are followed to an existing path, and the folders left by `..`."""
    for step in (path, *path.parents):
        if step.name == "..":
            yield step.parent.resolve()
        elif step.is_symlink():
            folder = step.parent.resolve()
            yield folder / step.name
            yield from _way_to(folder / step.readlink())


def _is_shared(root: Path) -> bool:
    """Say whether other things are installed in this folder too."""
    shared = Path("/usr"), Path("/usr/local"), Path.home(), Path.home() / ".local"
    return root.resolve() in map(Path.resolve, shared)


def _toolchain_roots() -> list[Path]:
    """Find the folders that hold only a toolchain. Each is known by a file that it always has."""
    roots = [
        (_output("go", "env", "GOROOT"), "pkg/tool"),
        (_output("rustc", "--print", "sysroot"), "lib/rustlib"),
    ]
    for tool, mark in (("java", "lib/modules"), ("mvn", "bin/m2.conf")):
        if found := shutil.which(tool):
            roots.append((str(Path(found).resolve().parent.parent), mark))
    found_roots = [Path(root) for root, mark in roots if root and Path(root, mark).exists()]
    return [root for root in found_roots if not _is_shared(root)]


def _output(*command: str) -> str:
    try:
        return probe(*command, folder=Path("/")).stdout.strip()
    except OSError:
        return ""
