"""Builds an author's folder when its sources have changed since the last build."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from zsir_arena.errors import BotError
from zsir_arena.hosting.program import content_hash
from zsir_arena.hosting.sources import TOOL_FOLDERS, files_in
from zsir_arena.hosting.system import join_command
from zsir_arena.text import printable

_STAMP = ".zsir/build.json"
_LINES_SHOWN = 200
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


def command_line(build: str | list[str]) -> str:
    return build if isinstance(build, str) else join_command(*build)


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


def _read_stamp(folder: Path) -> dict[str, Any]:
    try:
        saved = json.loads((folder / _STAMP).read_bytes()) if (folder / _STAMP).is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}
    return saved if isinstance(saved, dict) and isinstance(saved.get("outputs"), dict) else {}


def built_files(folder: Path) -> set[Path]:
    """Those that the last build here made."""
    return {folder / name for name in _read_stamp(folder).get("outputs", {})}


class _Stamp:
    """What the last build was made from, and what it made."""

    def __init__(self, folder: Path, run: Sequence[str]) -> None:
        self._folder = folder
        self._run = run
        self._path = folder / _STAMP
        saved = _read_stamp(folder)
        self._state: list[str] = saved.get("state", [])
        self._outputs: dict[str, int] = saved.get("outputs", {})

    def sources(self) -> list[Path]:
        """An output that somebody has since edited is a source."""
        return [
            file
            for file in files_in(self._folder)
            if file.is_file()
            and self._outputs.get(self._key(file)) != file.stat().st_mtime_ns
            and not self._is_program(file)
        ]

    def _is_program(self, file: Path) -> bool:
        """The compiled bot is an output even if its author built it by hand."""
        if file != self._folder / self._run[0]:
            return False
        with file.open("rb") as content:
            return b"\0" in content.read(1024)

    def is_current(self) -> bool:
        whole = all((self._folder / name).exists() for name in self._outputs)
        return whole and self._state == self._now()

    def save(self, sources_before: list[Path], built_from: str | None) -> None:
        """`built_from` is None after a failure, whose leavings are outputs all the same."""
        made = {file for file in files_in(self._folder) if file.is_file()} - set(sources_before)
        self._outputs = {self._key(file): file.stat().st_mtime_ns for file in made}
        state = [built_from, *self._now()[1:]] if built_from else []
        self._path.write_text(json.dumps({"state": state, "outputs": self._outputs}))

    def _now(self) -> list[str]:
        """The sources' hash, and those outputs that `files_in` does not look for."""
        there = [
            name for name in (*TOOL_FOLDERS, *self._run) if os.path.exists(self._folder / name)
        ]
        return [content_hash(self.sources(), self._folder), *there]

    def _key(self, file: Path) -> str:
        return file.relative_to(self._folder).as_posix()


def build_if_changed(
    name: str, folder: Path, command: str, run: Sequence[str], say: Callable[[str], None]
) -> list[Path]:
    """Gives the sources."""
    notes = folder / ".zsir"
    notes.mkdir(exist_ok=True)
    (notes / ".gitignore").write_text("*\n")
    with FileLock(notes / "build.lock"):  # a sweep may start many runs at once
        stamp = _Stamp(folder, run)
        sources = stamp.sources()
        if not stamp.is_current():
            say(f"Building {name}: {command}")
            # Taken first, so that an edit made during the build causes another.
            before, built_from = content_hash(sources, folder), None
            try:
                run_step(name, folder, command)
                built_from = before
            finally:
                stamp.save(sources, built_from)
        return [file for file in sources if file.exists()]


def run_step(name: str, folder: Path, command: str) -> None:
    """Its output is shown only if it fails."""
    if missing := missing_tool(command):
        raise BotError(name, missing)
    done = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode:
        lines = done.stdout.decode(errors="replace").strip().splitlines()[-_LINES_SHOWN:]
        trouble = f"did not build: {command} exited with status {done.returncode}"
        raise BotError(name, trouble, printable("\n".join(lines)))
