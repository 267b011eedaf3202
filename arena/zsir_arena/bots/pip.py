"""Runs pip within a limit on size, and tells a bot's wishes from the faults of this machine."""

import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import trio

from zsir_arena.bots.requirements import REQUIREMENTS
from zsir_arena.common.errors import Unfit
from zsir_arena.common.identity import Entrant
from zsir_arena.common.text import size
from zsir_arena.launch.process import ProcessIO, run_unsandboxed
from zsir_arena.launch.program import Program

LARGEST_INSTALL = 4 * 10**9
"""One bot's wheels and what they unpack to may take this many bytes together."""
BLOCK = 4096
"""Even an empty file takes this many bytes."""
_WATCH_SECONDS = 0.1
_LOG = "pip.log"
_NO_ANSWER = re.compile(r"Could not fetch URL (\S+): (?!404 )(.*) - skipping")
_NOT_THERE = re.compile(r"Could not fetch URL (\S+/)[^/\s]+/: 404 ")
_NO_MATCH = re.compile(r"No matching distribution found for ([\w.-]+)|Package '(.+?)' requires a")
_CONFLICT = re.compile(r"ResolutionImpossible|resolution-too-deep|requires a different Python")


class PipCannotWork(Exception):
    """The fault is this machine's: its index, its settings or its disk."""


class TooLarge(Unfit):
    """The packages are over the limit."""


class Unmet(Exception):
    """pip works, but no wheels fit what was asked for."""

    def __init__(self, error: str, package: str, is_for_another_python: bool) -> None:
        super().__init__(error)
        self.package = package
        """The one that it could not find, or empty if several are in conflict."""
        self.is_for_another_python = is_for_another_python


class Pip:
    def __init__(self, python: str, scratch: Path) -> None:
        """It works for the interpreter `python`, and writes only in `scratch`."""
        self._python = python
        self._scratch = scratch

    async def resolve(self, wanted: list[str], plan: Path) -> None:
        """Write pip's report of what it would install. Raises `Unmet` if nothing fits."""
        error, log = await self._run("install", "--dry-run", f"--report={plan}", "--", *wanted)
        if not error:
            return
        if found := _NO_ANSWER.search(log):
            raise PipCannotWork(f"pip cannot reach its index at {found[1]} ({found[2]:.200})")
        missing = _NO_MATCH.search(error)
        if not missing and not _CONFLICT.search(log):
            raise PipCannotWork(f"pip failed: {error:.300}")
        has_wheels = "Looking in links" in log and "is ignored: it is" not in log
        if "Ignoring indexes" in log and not has_wheels:
            raise PipCannotWork("pip is set to use no index, and has no folder of wheels")
        if (found := _NOT_THERE.search(log)) and not await self._is_an_index(found[1]):
            raise PipCannotWork(f"pip finds no index at {found[1]}")
        if "(constraint)" in log:
            raise PipCannotWork(f"the constraints in pip's settings rule it out: {error:.300}")
        newer = "require a different python" in log.lower() or "a different Python" in log
        raise Unmet(error, (missing[1] or missing[2]) if missing else "", newer)

    async def _is_an_index(self, url: str) -> bool:
        """An index that lacks a package gives the same answer as a wrong address does."""
        look = "install", "--dry-run", "--ignore-installed", "--no-deps"
        error, _ = await self._run(*look, "pip")
        if not error:
            return True
        _, log = await self._run(*look, f"--find-links={url}", "pip")
        return f"Could not fetch URL {url}: " not in log

    async def run(self, *arguments: str) -> None:
        """Do what pip has already found to be possible, so that any failure is the machine's."""
        error, _ = await self._run(*arguments)
        if error:
            raise PipCannotWork(f"pip failed: {error:.300}")

    async def _run(self, verb: str, *arguments: str) -> tuple[str, str]:
        """Give its last error, which is empty if it succeeded, and its log."""
        scratch = self._scratch
        (scratch / _LOG).write_bytes(b"")
        pip = sys.executable, "-P", "-m", "pip", "--python", self._python, f"--log={scratch / _LOG}"
        options = "--quiet", "--no-input", "--no-cache-dir", "--only-binary=:all:"
        program = Program(Entrant("pip"), (*pip, verb, *options, *arguments), scratch)
        # Bots do not get the organiser's PYTHONPATH, so pip must not count what is on it.
        environment = {"TMPDIR": str(scratch), "PYTHONPATH": "", "PIP_USER": "0"}
        environment |= {"PIP_REQUIRE_VIRTUALENV": "0", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        said, ended, too_large = bytearray(), None, None
        async with run_unsandboxed(program, ProcessIO(environment, said.extend)) as running:
            while not ended and not too_large:
                with trio.move_on_after(_WATCH_SECONDS):
                    ended = await running.ended()
                too_large = await trio.to_thread.run_sync(size_fault, scratch)
        if too_large:
            raise too_large
        if ended and ended.clean:
            return "", ""
        lines = said.decode(errors="replace").strip().splitlines() or [f"it {ended}"]
        errors = [line for line in lines if line.startswith("ERROR")] or lines
        return errors[-1], (scratch / _LOG).read_text("utf-8", "replace")


def size_fault(folder: Path, coming: int = 0) -> TooLarge | PipCannotWork | None:
    """Give the error to raise if this folder, with so many more bytes, would be too large."""
    used = 0
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            with suppress(OSError):  # pip has moved it
                used += BLOCK + os.lstat(Path(parent, name)).st_size
    if used + coming > LARGEST_INSTALL:
        return TooLarge(
            f"the packages in {REQUIREMENTS} are over the limit of {size(LARGEST_INSTALL)}, "
            "downloaded and unpacked; the organiser can provide large ones with --base-env"
        )
    # It leaves as much free as it takes, so that several at once cannot fill the disk either.
    if used + coming > shutil.disk_usage(folder).free - coming:
        return PipCannotWork("the arena's disk has too little room for them")
    return None
