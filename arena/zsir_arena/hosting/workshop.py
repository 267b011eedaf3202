"""Makes programs of snapshots: unpacks them, installs what they need, and builds them, once."""

import os
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import trio
from filelock import FileLock, Timeout

from zsir_arena.errors import ArenaError, BotError
from zsir_arena.hosting.archives import Unfit, open_up, unpack_tar, unpack_zip
from zsir_arena.hosting.building import command_line
from zsir_arena.hosting.finding import built_in
from zsir_arena.hosting.folder import run_command
from zsir_arena.hosting.launch import Manner
from zsir_arena.hosting.log import Log
from zsir_arena.hosting.manifest import file_named, read_manifest
from zsir_arena.hosting.process import Wiring, run_bare
from zsir_arena.hosting.program import Program
from zsir_arena.hosting.requirements import REQUIREMENTS, install, read_requirements
from zsir_arena.hosting.sandbox.build_failure import lacks, not_shown
from zsir_arena.hosting.sandbox.sandbox import Sandbox
from zsir_arena.hosting.sandbox.toolchains import visible
from zsir_arena.hosting.sources import CACHE_MARK
from zsir_arena.hosting.system import describe_exit, flush_to_disk, shell
from zsir_arena.text import duration

BUILD_SECONDS = 15 * 60
_LARGEST_FOLDER = 2**31


@dataclass(frozen=True)
class Entry:
    """A version, as whoever runs it needs to know it."""

    name: str
    version: str
    params: dict[str, Any] = field(default_factory=dict)
    built_in: str = ""
    """Which built-in it is, if it is one. Otherwise `version` names its snapshot."""


@dataclass(frozen=True)
class Workshop:
    folder: Path
    """Everything in it can be made again."""
    sandbox: Sandbox | None
    python: str = sys.executable

    def snapshot_path(self, version: str) -> Path:
        return self.folder / "snapshots" / f"{version}.zip"

    def lacking(self, entries: Iterable[Entry]) -> list[Entry]:
        """Those whose snapshots it must be stocked with."""
        return [e for e in entries if not e.built_in and not self.snapshot_path(e.version).exists()]

    def stock(self, version: str, archive: bytes) -> None:
        path = self.snapshot_path(version)
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.folder / CACHE_MARK).touch()
            path.parent.mkdir(exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(archive)
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(path)
        except OSError as error:
            raise ArenaError(f"cannot write in {self.folder}: {error.strerror}.") from None

    def _built(self, version: str) -> Path:
        # What was built with the network in reach is not used where there must be none.
        return self.folder / ("built" if self.sandbox else "built-bare") / version

    def has_built(self, entry: Entry) -> bool:
        return bool(entry.built_in) or self._built(entry.version).exists()

    async def forget(self, version: str) -> None:
        """Free the space of a version that no longer plays."""
        self.snapshot_path(version).unlink(missing_ok=True)
        if (built := self._built(version)).exists():
            # Moved first, so that it is never found half removed.
            bin = tempfile.TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True)
            built.rename(Path(bin.name, version))
            await trio.to_thread.run_sync(bin.cleanup)

    def manner(self) -> Manner:
        return self.sandbox.manner() if self.sandbox else Manner()

    async def program(self, entry: Entry) -> Program:
        """Raises `BotError` if it cannot be built."""
        if entry.built_in:
            own = built_in(entry.built_in)
            return replace(own, name=entry.name, command=(self.python, *own.command[1:]))
        folder = self._built(entry.version)
        try:
            with trio.move_on_after(BUILD_SECONDS) as patience:
                if not folder.exists():
                    await self._make_once(entry, folder)
                packages = await self._packages(folder)
            if patience.cancelled_caught:
                raise Unfit(f"its build took over {duration(BUILD_SECONDS)}")
        except Unfit as unfit:
            raise BotError(entry.name, f"did not build: {unfit}") from None
        manifest = read_manifest(folder / "source")
        home = folder / ("bot" if manifest.build else "source")
        command = run_command(manifest, home, lambda: self.python)
        if self.sandbox and "/" not in command[0] and not visible(self.python).has_tool(command[0]):
            raise BotError(entry.name, f"could not be started: {not_shown(command[0])}")
        stdio = manifest.protocol == "stdio"
        return Program(
            entry.name,
            command,
            home,
            (),
            entry.version,
            entry.params,
            stdio=stdio,
            packages=packages,
        )

    async def _make_once(self, entry: Entry, folder: Path) -> None:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_suffix(".lock"), thread_local=False)
        while not lock.is_locked:
            try:
                lock.acquire(blocking=False)
            except Timeout:
                await trio.sleep(0.1)
        try:
            if not folder.exists():
                with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                    await self._make(entry, Path(scratch, "made"))
                    await trio.to_thread.run_sync(flush_to_disk, Path(scratch))
                    Path(scratch, "made").rename(folder)
        finally:
            lock.release()

    async def _make(self, entry: Entry, folder: Path) -> None:
        source = folder / "source"
        await trio.to_thread.run_sync(self._unpack, entry.version, source)
        packages, manifest = await self._packages(source.parent), read_manifest(source)
        if not manifest.build:
            return
        log, command = Log(folder / "build.log"), command_line(manifest.build)
        try:
            ended = await self._build(entry, command, folder, packages, log)
        finally:
            log.close()
        if ended != describe_exit(0):
            output = log.last_output()
            known = lacks(command, source, output, visible(self.python)) if self.sandbox else []
            hint = f" ({'; '.join(known)})" if known else ""
            raise BotError(entry.name, f"did not build: {command} {ended}{hint}", output)

    async def _build(
        self, entry: Entry, command: str, folder: Path, packages: Path | None, log: Log
    ) -> str:
        source, built = folder / "source", folder / "bot"
        if not self.sandbox:
            await trio.to_thread.run_sync(self._unpack, entry.version, built)
            builder = Program(entry.name, shell(command), built, (), "", packages=packages)
            async with run_bare(builder, Wiring({}, log.write)) as process:
                return await process.ended()
        with tempfile.TemporaryFile(dir=folder) as archive:
            ended = await self.sandbox.build(command, source, packages, archive, log.write)
            if ended == describe_exit(0):
                built.mkdir()
                await trio.to_thread.run_sync(unpack_tar, archive, built, _LARGEST_FOLDER)
                await trio.to_thread.run_sync(open_up, built)
        return ended

    def _unpack(self, version: str, folder: Path) -> None:
        folder.mkdir(parents=True)
        with self.snapshot_path(version).open("rb") as archive:
            unpack_zip(archive, folder, _LARGEST_FOLDER)
        open_up(folder)

    async def _packages(self, folder: Path) -> Path | None:
        listed = file_named(folder / "source", REQUIREMENTS)
        wanted = read_requirements(listed) if listed else []
        return await install(wanted, self.python, self.folder / "packages") if wanted else None
