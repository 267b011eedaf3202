"""What a sandbox is shown of this machine: system files and toolchains, and nobody's own files.

Only the well-known parts of an installation are shown, since its root may be someone's home.
"""

import functools
import json
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from zsir_arena.errors import ArenaError

_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
_SETTINGS = ("alternatives", "ld.so.cache", "localtime", "maven", "java*", "ssl/openssl.cnf")
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

_DESCRIBE_PYTHON = """
import importlib.util, json, sys
sdk = importlib.util.find_spec("zsir")
packages = [path for path in sys.path if path.endswith("-packages")]
print(json.dumps([[sys.prefix, sys.base_prefix], packages, sdk and sdk.submodule_search_locations]))
"""


class Visible(NamedTuple):
    paths: tuple[Path, ...]
    search_path: str


@functools.cache
def visible(python: str) -> Visible:
    """`python` is the interpreter that Python bots run on."""
    prefixes, packages, sdk = json.loads(_output(python, "-P", "-c", _DESCRIBE_PYTHON) or "[0,0,0]")
    if not sdk:
        raise ArenaError(f"{python} cannot import zsir. Install zsir-arena in that environment.")
    paths = [Path(root, part) for root in ("/", "/usr", "/usr/local") for part in _PARTS]
    paths += [path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)]
    paths += [Path(root, part) for root in prefixes for part in ("bin", "lib", "lib64")]
    paths += [Path(prefixes[0], "pyvenv.cfg"), *map(Path, packages + sdk)]
    tools = [Path(python).parent]

    for root in _toolchain_roots():
        paths.append(root)
        tools.append(root / "bin")
    if node := shutil.which("node"):
        folder = Path(node).resolve().parent
        paths += [folder / "node", folder.parent / "lib" / "node_modules"]
        paths += [folder / "npm", folder / "npx"]
        tools.append(folder)

    kept: list[Path] = []
    for path in sorted(set(filter(Path.exists, paths))):
        if not any(path.is_relative_to(parent) for parent in kept):
            kept.append(path)
    return Visible(tuple(kept), ":".join(dict.fromkeys([*map(str, tools), *_SYSTEM_PATH])))


def _toolchain_roots() -> list[Path]:
    """Those that hold nothing but a toolchain, as a file that is always in one shows."""
    roots = [
        (_output("go", "env", "GOROOT"), "pkg/tool"),
        (_output("rustc", "--print", "sysroot"), "lib/rustlib"),
        *(
            (str(Path(found).resolve().parent.parent), mark)
            for tool, mark in (("java", "lib/modules"), ("mvn", "bin/m2.conf"))
            if (found := shutil.which(tool))
        ),
    ]
    shared = {Path("/usr"), Path("/usr/local"), Path.home(), Path.home() / ".local"}
    found_roots = [Path(root) for root, mark in roots if root and Path(root, mark).exists()]
    return [root for root in found_roots if root not in shared]


def _output(*command: str) -> str:
    try:
        return subprocess.run(command, cwd="/", capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""
