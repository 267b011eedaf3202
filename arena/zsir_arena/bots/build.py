"""Runs a bot's build command, and builds an author's own folder in place when it has changed."""

import json
import math
import os
import re
import shutil
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import trio
from filelock import FileLock, Timeout

from zsir_arena.bots.files import IGNORE_FILE, LAST_BUILD, VENDORED, LastBuild, Listing
from zsir_arena.bots.finder import BotFiles, files_of
from zsir_arena.bots.manifest import Manifest
from zsir_arena.bots.python import interpreter_for, is_script
from zsir_arena.bots.spec import Spec
from zsir_arena.errors import BotError
from zsir_arena.identity import Entrant
from zsir_arena.launch.process import ProcessIO, run_unsandboxed
from zsir_arena.launch.program import Program, content_hash, digest
from zsir_arena.system import shell
from zsir_arena.text import printable, say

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
    "make": "make and a C compiler",
}


def known_tools(command: str) -> list[str]:
    """The well-known tools that a command, or a step of it, begins with."""
    first_words = re.findall(r"(?:^|&&|;)\s*(\w+)(?=\s|$)", command)
    return [word for word in first_words if word in _TOOLCHAINS]


def missing_tool(command: str) -> str | None:
    """What to tell the user, if a command begins with a well-known tool that is not installed."""
    for tool in known_tools(command):
        if not shutil.which(tool):
            return f"needs {tool}, which is not on the PATH: install {_TOOLCHAINS[tool]}"
    return None


Watch = Callable[[str], object]
"""Is told a build's last line, now and then."""


class BuildOutput(bytearray):
    """The end of it, which is shown whole only if the build fails."""

    def __init__(self, watch: Watch = bool) -> None:
        self._watch, self._told = watch, -math.inf

    def write(self, output: bytes) -> None:
        self[:] = (self + output)[-_BYTES_KEPT:]
        if time.monotonic() - self._told > _WATCH_SECONDS:
            self._told = time.monotonic()
            self._watch(str(self).rpartition("\n")[2].strip()[:_LONGEST_LINE])

    def __str__(self) -> str:
        lines = self.decode(errors="replace").strip().splitlines()
        return printable("\n".join(lines[-_LINES_SHOWN:]))


async def run_step(
    name: str, command: str, folder: Path, packages: Path | None = None, watch: Watch = bool
) -> None:
    """Outside the sandbox."""
    if missing := missing_tool(command):
        raise BotError(name, missing)
    output, step = (
        BuildOutput(watch),
        Program(Entrant(name), shell(command), folder, packages=packages),
    )
    async with run_unsandboxed(step, ProcessIO({}, output.write)) as process:
        ended = await process.ended()
    if not ended.clean:
        raise BotError(name, f"did not build: {command} {ended}", str(output))


@asynccontextmanager
async def holding(lock_file: Path) -> AsyncIterator[None]:
    """Several runs may start at once, and only one builds."""
    lock = FileLock(lock_file, thread_local=False)
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            await trio.sleep(0.1)
    try:
        yield
    finally:
        lock.release()


async def _build_if_changed(name: str, folder: Path, manifest: Manifest) -> None:
    """Its sources may have changed since the last build, or an output may have gone."""
    notes = (folder / LAST_BUILD).parent
    notes.mkdir(exist_ok=True)
    (notes / ".gitignore").write_text("*\n")

    def look() -> tuple[dict[str, Path], list[str]]:
        """Its sources, and what is there of the outputs that are too large to list."""
        kept = Listing(folder, manifest, follow_links=True).kept
        sources = {
            name: file for name, file in kept.items() if not name.startswith("node_modules/")
        }
        large = ("node_modules", "target", *manifest.run)
        return sources, [name for name in large if os.path.exists(folder / name)]

    async with holding(notes / "build.lock"):
        last, (before, there) = LastBuild.of(folder), look()
        # Taken first, so that an edit made during the build causes another.
        built_from, state = content_hash(before), []
        if last.state == [built_from, *there] and all((folder / n).exists() for n in last.outputs):
            return
        say(f"Building {name}: {manifest.build_command}")
        try:
            await run_step(name, manifest.build_command, folder)
            state = [built_from]
        finally:  # what a failure leaves is output all the same
            after, there = look()
            made = {name: folder / name for name in {*after, *last.outputs} - set(before)}
            outputs = {
                name: (file.stat().st_mtime_ns, digest(file).hex())
                for name, file in made.items()
                if file.is_file()
            }
            noted = {"state": state and state + there, "outputs": outputs}
            (folder / LAST_BUILD).write_text(json.dumps(noted))


async def program_in_place(spec: Spec, files: BotFiles) -> Program:
    """An author's own bot, which runs where it is."""
    folder, manifest, params = files.folder, files.manifest, files.params(spec)
    if manifest.build:
        await _build_if_changed(spec.name or manifest.name or folder.name, folder, manifest)
        files = files_of(folder, handed_in=False)
    # A bot that only appends to a log, or to a file that its command names, is still itself.
    sources = {
        file: digest(file)
        for name, file in files.kept.items()
        if isinstance(file, Path) and not name.startswith(VENDORED) and file.suffix != ".log"
        if not spec.command or file == spec.path or is_script(file)
    }
    for log in [name for name in files.kept if name.endswith(".log")][:1]:
        say(f"Each change to {log} makes a new version of its bot, unless it is in {IGNORE_FILE}.")
    stdio = manifest.protocol == "stdio"
    python = partial(interpreter_for, folder, () if stdio else sources)
    command = spec.command or manifest.model_copy(update={"run": files.run}).command_in(
        folder, python
    )
    return Program(files.entrant(spec), command, folder, params, stdio, sources=sources)
