"""Runs a bot's build command outside the sandbox, and keeps the end of a build's output."""

import math
import re
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from zsir_arena.common.errors import BotError
from zsir_arena.common.failure import FailureKind
from zsir_arena.common.identity import Entrant
from zsir_arena.common.system import shell
from zsir_arena.common.text import printable
from zsir_arena.launch.process import ProcessIO, run_unsandboxed
from zsir_arena.launch.program import Program

_LINES_SHOWN = 200
_BYTES_KEPT = 64 * 1024
_WATCH_SECONDS = 0.2
_LONGEST_LINE = 200
_TOOLCHAINS = {
    "cargo": "Rust",
    "go": "Go",
    "npm": "Node.js",
    "node": "Node.js",
    "mvn": "Maven",
    "java": "a JDK",
    "cc": "a C compiler",
    "c++": "a C++ compiler",
    "g++": "a C++ compiler",
    "make": "make and a compiler",
}


def known_tools(command: str) -> list[str]:
    """List the well-known tools that a command, or a step of it, begins with."""
    first_words = re.findall(r"(?:^|&&|;)\s*([\w+]+)(?=\s|$)", command)
    return [word for word in first_words if word in _TOOLCHAINS]


def missing_tool(command: str) -> str | None:
    """Say what to install, if a command begins with a well-known tool that is missing."""
    for tool in known_tools(command):
        if not shutil.which(tool):
            return f"needs {tool}, which is not on the PATH: install {_TOOLCHAINS[tool]}"
    return None


Watch = Callable[[str], object]
"""A watch is told a build's last line, now and then."""


class BuildOutput(bytearray):
    """This keeps the end of a build's output, which is shown only if the build fails."""

    def __init__(self, watch: Watch | None = None) -> None:
        self._watch, self._told = watch, -math.inf

    def write(self, output: bytes) -> None:
        self[:] = (self + output)[-_BYTES_KEPT:]
        if self._watch and time.monotonic() - self._told > _WATCH_SECONDS:
            self._told = time.monotonic()
            self._watch(str(self).rpartition("\n")[2].strip()[:_LONGEST_LINE])

    def __str__(self) -> str:
        lines = self.decode(errors="replace").strip().splitlines()
        return printable("\n".join(lines[-_LINES_SHOWN:]))


async def run_step(
    name: str,
    command: str,
    folder: Path,
    packages: Path | None = None,
    watch: Watch | None = None,
    token: str = "",
) -> None:
    """Run a shell command for the bot of this name. A `token` marks all that it starts."""
    if missing := missing_tool(command):
        raise BotError(name, missing, kind=FailureKind.BUILD)
    output = BuildOutput(watch)
    step = Program(Entrant(name), shell(command), folder, packages=packages)
    io = ProcessIO({"ZSIR_TOKEN": token} if token else {}, output.write)
    async with run_unsandboxed(step, io) as process:
        ended = await process.ended()
    if not ended.clean:
        trouble = f"did not build: {command} {ended}"
        raise BotError(name, trouble, str(output), kind=FailureKind.BUILD)
