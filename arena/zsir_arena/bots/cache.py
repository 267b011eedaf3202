"""The build cache: makes a program of a snapshot by unpacking, installing and building it, once."""

import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import trio

from zsir_arena.bots.archives import open_up, unpack_tar, unpack_zip
from zsir_arena.bots.build import BuildOutput, Watch, holding, run_step
from zsir_arena.bots.build_failure import lacks, not_shown
from zsir_arena.bots.built_in import built_in
from zsir_arena.bots.finder import manifest_of
from zsir_arena.bots.manifest import file_named
from zsir_arena.bots.requirements import REQUIREMENTS, install, read_requirements
from zsir_arena.errors import ArenaError, BotError, Unfit
from zsir_arena.identity import Entrant
from zsir_arena.launch.launched_seat import LaunchOptions
from zsir_arena.launch.program import Program
from zsir_arena.launch.sandbox.mounts import Limits
from zsir_arena.launch.sandbox.sandbox import Sandbox
from zsir_arena.launch.sandbox.toolchains import visible
from zsir_arena.output import CACHE_MARK, writing_whole
from zsir_arena.system import flush_to_disk, python_in, share_cores
from zsir_arena.text import duration

BUILD_SECONDS = 15 * 60
_LARGEST_FOLDER = 2**31


@dataclass(frozen=True)
class BuildCache:
    folder: Path
    """Everything in it can be made again."""
    sandbox: Sandbox | None = None
    """Where its bots are built and run, unless they are trusted."""
    python: str = sys.executable

    @classmethod
    def of(cls, folder: Path, trusted: bool, memory: int, base_env: Path | None = None) -> Self:
        python = str(python_in(base_env.absolute())) if base_env else sys.executable
        if not Path(python).is_file():
            raise ArenaError(f"{base_env} is not a Python environment: there is no {python}.")
        sandbox = None if trusted else Sandbox(python, Limits(memory=memory))
        return cls(folder.absolute(), sandbox, python)

    def for_tables(self, jobs: int) -> list[Self]:
        """Sandboxed tables share no core, so there are no more of them than cores."""
        if not (sandbox := self.sandbox):
            return [self] * jobs
        return [replace(self, sandbox=replace(sandbox, cores=own)) for own in share_cores(jobs)]

    def launch_options(self) -> LaunchOptions:
        return self.sandbox.launch_options() if self.sandbox else LaunchOptions()

    def snapshot_path(self, hash: str) -> Path:
        return self.folder / "snapshots" / f"{hash}.zip"

    def lacking(self, entrants: Iterable[Entrant]) -> list[str]:
        """The hashes of the snapshots that it must be given."""
        hashes = (entrant.hash for entrant in entrants if entrant.kind == "hosted")
        return [hash for hash in hashes if not self.snapshot_path(hash).exists()]

    def keep_snapshot(self, hash: str, archive: bytes) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.folder / CACHE_MARK).touch()
        self.snapshot_path(hash).parent.mkdir(exist_ok=True)
        with writing_whole(self.snapshot_path(hash)) as draft:
            draft.write_bytes(archive)

    def _built(self, hash: str) -> Path:
        # What was built with the network in reach is not used where there must be none.
        return self.folder / ("built" if self.sandbox else "built-bare") / hash

    def has_built(self, entrant: Entrant) -> bool:
        return entrant.kind == "built-in" or self._built(entrant.hash).exists()

    async def forget(self, hash: str) -> None:
        """Free the space of a version that no longer plays."""
        self.snapshot_path(hash).unlink(missing_ok=True)
        if (built := self._built(hash)).exists():
            # Moved first, so that it is never found half removed.
            bin = tempfile.TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True)
            built.rename(Path(bin.name, hash))
            await trio.to_thread.run_sync(bin.cleanup)

    async def program(self, entrant: Entrant, watch: Watch = bool) -> Program:
        """Raises `BotError` if it cannot be built."""
        if entrant.kind == "built-in":
            return built_in(entrant.origin, entrant.name, self.python)
        folder = self._built(entrant.hash)
        try:
            with trio.move_on_after(BUILD_SECONDS) as patience:
                if not folder.exists():
                    await self._make_once(entrant, folder, watch)
                packages = await self._packages(folder / "source")
            if patience.cancelled_caught:
                raise Unfit(f"its build took over {duration(BUILD_SECONDS)}")
            manifest = manifest_of(folder / "source")
        except Unfit as unfit:
            raise BotError(entrant.name, f"did not build: {unfit}") from None
        home = folder / ("bot" if manifest.build else "source")
        command = manifest.command_in(home, lambda: self.python)
        if self.sandbox and "/" not in command[0] and not visible(self.python).has_tool(command[0]):
            raise BotError(entrant.name, f"could not be started: {not_shown(command[0])}")
        params = manifest.params | {
            key: value for key, value in entrant.values.items() if manifest.params.get(key) != value
        }
        return Program(entrant, command, home, params, manifest.protocol == "stdio", packages)

    async def _make_once(self, entrant: Entrant, folder: Path, watch: Watch) -> None:
        folder.parent.mkdir(parents=True, exist_ok=True)
        async with holding(folder.with_suffix(".lock")):
            if not folder.exists():
                with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                    await self._make(entrant, Path(scratch, "made"), watch)
                    await trio.to_thread.run_sync(flush_to_disk, Path(scratch))
                    Path(scratch, "made").rename(folder)

    async def _make(self, entrant: Entrant, folder: Path, watch: Watch) -> None:
        source, built = folder / "source", folder / "bot"
        await trio.to_thread.run_sync(self._unpack, entrant.hash, source)
        packages, command = await self._packages(source), manifest_of(source).build_command
        if not command:
            return
        if not self.sandbox:
            await trio.to_thread.run_sync(self._unpack, entrant.hash, built)
            await run_step(entrant.name, command, built, packages, watch)
            return
        with tempfile.TemporaryFile(dir=folder) as archive:
            output = BuildOutput(watch)
            ended = await self.sandbox.build(command, source, packages, archive, output.write)
            if not ended.clean:
                known = lacks(command, source, str(output), visible(self.python))
                hint = f" ({'; '.join(known)})" if known else ""
                raise BotError(entrant.name, f"did not build: {command} {ended}{hint}", str(output))
            built.mkdir()
            await trio.to_thread.run_sync(unpack_tar, archive, built, _LARGEST_FOLDER)
        await trio.to_thread.run_sync(open_up, built)

    def _unpack(self, hash: str, folder: Path) -> None:
        folder.mkdir(parents=True)
        with self.snapshot_path(hash).open("rb") as archive:
            unpack_zip(archive, folder, _LARGEST_FOLDER)
        open_up(folder)

    async def _packages(self, source: Path) -> Path | None:
        listed = file_named(source, REQUIREMENTS)
        wanted = read_requirements(listed) if listed else []
        return await install(wanted, self.python, self.folder / "packages") if wanted else None
