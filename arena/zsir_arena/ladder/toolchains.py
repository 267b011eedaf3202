"""Finds the versions of the tools that a ladder can build and run bots with."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from zsir_arena.bots.cache import BuildCache
from zsir_arena.common.system import probe
from zsir_arena.launch.sandbox.toolchains import visible

_TOOLS = ("cc", "c++", "make", "go", "cargo", "node", "javac", "mvn")


def find_toolchains(cache: BuildCache) -> dict[str, str]:
    """Give the version of each tool that a bot can use here, by its command."""
    can_use = visible(cache.python).has_tool if cache.sandbox else shutil.which
    programs = {"python": cache.python} | {tool: tool for tool in _TOOLS if can_use(tool)}
    found = {}
    for tool, program in programs.items():
        with suppress(OSError):
            said = probe(program, "version" if tool == "go" else "--version", folder=Path("/"))
            if version := re.search(r"\d+(\.\d+)+", said.stdout):
                found[tool] = version[0]
    return found
