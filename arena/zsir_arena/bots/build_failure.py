"""Finds what a build that failed in the sandbox had to do without: a tool, or the network."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path

from zsir_arena.bots.build import known_tools
from zsir_arena.launch.sandbox.toolchains import Visible

_LONGEST_FILE = 100_000
# Only a shell or make knows which command a script ran. What they name is then looked for.
_NOT_FOUND = re.compile(
    r"(?:sh|\d|^make\S*): ([\w.+-]+): (?:(?:command )?not found$|.*\nmake.* Error 127$)", re.M
)


def not_shown(tool: str) -> str:
    return f"{tool} is not among the tools that the sandbox shows"


def lacks(command: str, source: Path, output: str, shown: Visible) -> list[str]:
    """List what a failed build is known to have lacked.

    After a compiler's error, that is nothing.
    """
    named = dict.fromkeys([*known_tools(command), *_NOT_FOUND.findall(output)])
    missing = [tool for tool in named if not shown.has_tool(tool)]
    found = [not_shown(tool) for tool in missing]
    scripts = [source / "Makefile", *source.glob("*.sh")]
    words = re.findall(r"\w+", " ".join([command, *map(_beginning, scripts[:10])]))
    for tool, (listed, bundle, downloads) in _PACKAGE_MANAGERS.items():
        runs = tool in words and tool not in missing
        unbundled = (source / listed).is_file() and not (source / bundle).exists()
        if runs and unbundled and downloads(_beginning(source / listed)):
            found.append(f"{listed} needs downloads, and there is no network: use zsir pack")
    return found


def _beginning(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(_LONGEST_FILE)


def _lists_dependencies(parse: Callable[[str], object]) -> Callable[[str], bool]:
    def lists(text: str) -> bool:
        try:
            return _has_remote(parse(text))
        except (ValueError, RecursionError):
            return False

    return lists


def _has_remote(table: object) -> bool:
    """Look for a remote dependency at any depth, since Cargo's targets and workspaces have some."""
    return isinstance(table, dict) and any(
        not all(map(_is_local, inner.values()))
        if key.lower().endswith("dependencies") and isinstance(inner, dict)
        else _has_remote(inner)
        for key, inner in table.items()
    )


def _is_local(wanted: object) -> bool:
    if isinstance(wanted, dict):
        return "path" in wanted or "workspace" in wanted
    return str(wanted).startswith(("file:", "."))


# The file that lists dependencies, the folder that bundles them, and whether the file lists any.
_PACKAGE_MANAGERS: dict[str, tuple[str, str, Callable[[str], bool]]] = {
    "go": ("go.mod", "vendor", lambda text: bool(re.search(r"(?m)^\s*require\b", text))),
    "cargo": ("Cargo.toml", "vendor", _lists_dependencies(tomllib.loads)),
    "npm": ("package.json", "node_modules", _lists_dependencies(json.loads)),
    "mvn": ("pom.xml", ".m2", lambda _: True),  # Maven downloads even its compiler plugin
}
