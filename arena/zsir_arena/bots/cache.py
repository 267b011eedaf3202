"""The build cache: makes a program of a stored version, by installing and building it."""

import os
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Self

import trio

from zsir_arena.bots import incremental
from zsir_arena.bots.archives import open_up, unpack_tar
from zsir_arena.bots.authors_folder import AuthorsFolder
from zsir_arena.bots.build import BuildOutput, Watch
from zsir_arena.bots.build_failure import lacks, not_shown
from zsir_arena.bots.build_folder import About, BuildFolder, Built, remove_path
from zsir_arena.bots.built_in import built_in
from zsir_arena.bots.leases import Lease, holding
from zsir_arena.bots.packages import install, remark_on
from zsir_arena.bots.pip import PipCannotWork
from zsir_arena.bots.placing import place
from zsir_arena.bots.pruning import size_of
from zsir_arena.bots.python import interpreter_for
from zsir_arena.bots.requirements import REQUIREMENTS, read_requirements
from zsir_arena.bots.version import ContentChanged, Version
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.bots.writes import collect_writes, expect_writes
from zsir_arena.common.errors import ArenaError, ArenasFault, BotError, Unfit
from zsir_arena.common.failure import FailureKind
from zsir_arena.common.identity import Entrant
from zsir_arena.common.system import flush_to_disk, python_in, share_cores
from zsir_arena.common.text import duration
from zsir_arena.launch.launched_seat import LaunchOptions
from zsir_arena.launch.program import Program, digest
from zsir_arena.launch.sandbox.mounts import Limits
from zsir_arena.launch.sandbox.sandbox import Sandbox
from zsir_arena.launch.sandbox.toolchains import visible

BUILD_SECONDS = 15 * 60
_LARGEST_FOLDER = 2**31


@dataclass(frozen=True)
class BuildCache:
    store: VersionStore
    sandbox: Sandbox | None = None
    """Its bots are built and run in this sandbox, unless they are trusted."""
    python: str = sys.executable

    @classmethod
    def of(cls, folder: Path, trusted: bool, memory: int, base_env: Path | None = None) -> Self:
        python = str(python_in(base_env.absolute())) if base_env else sys.executable
        if not Path(python).is_file():
            raise ArenaError(f"{base_env} is not a Python environment: there is no {python}.")
        sandbox = None if trusted else Sandbox(python, Limits(memory=memory))
        return cls(VersionStore.at(folder), sandbox, python)

    def for_tables(self, jobs: int) -> list[Self]:
        """Sandboxed tables share no core, so there are no more of them than cores."""
        if not (sandbox := self.sandbox):
            return [self] * jobs
        return [replace(self, sandbox=replace(sandbox, cores=own)) for own in share_cores(jobs)]

    def with_memory(self, memory: int) -> Self:
        if not (sandbox := self.sandbox):
            return self
        limits = replace(sandbox.limits, memory=memory)
        return replace(self, sandbox=replace(sandbox, limits=limits))

    def launch_options(self) -> LaunchOptions:
        return self.sandbox.launch_options() if self.sandbox else LaunchOptions()

    def has_built(self, entrant: Entrant) -> bool:
        first = BuildFolder(self.store.builds / f"{self._key(entrant.hash)}-0")
        return entrant.kind == "built-in" or first.is_built

    def _key(self, bot: str) -> str:
        # What was built with the network in reach is not used where there must be none.
        return f"{bot}-{'sandboxed' if self.sandbox else 'trusted'}"

    async def program(
        self, entrant: Entrant, held: ExitStack, watch: Watch | None = None
    ) -> Program:
        """Make a contest's entrant ready to launch, for as long as it is `held`.

        Raises `BotError` if it cannot be built.
        """
        if entrant.kind == "built-in":
            program = built_in(entrant.origin, entrant.name, entrant.values, self.python)
            if program.entrant.hash != entrant.hash:
                raise ArenaError(f"this zsir has another version of the built-in {entrant.origin}.")
            return program
        version = await trio.to_thread.run_sync(self.store.get, entrant.hash, held)
        if not version:
            raise ArenaError(f"version {entrant.hash} has been removed from {self.store.folder}.")
        with trio.move_on_after(BUILD_SECONDS):
            return await self._program(_Order(version, entrant, held, watch))
        trouble = f"did not build: its build took over {duration(BUILD_SECONDS)}"
        raise BotError(entrant.name, trouble, kind=FailureKind.BUILD)

    async def authors_program(
        self,
        version: Version,
        entrant: Entrant,
        path: Path | None,
        authors: AuthorsFolder | None,
        held: ExitStack,
        watch: Watch,
    ) -> Program:
        """Do the same for a version of the bot at this path, whose writes are kept."""
        if authors and authors.is_lone_file:
            version = version.as_lone_file(authors.path.name)
        order = _Order(version, entrant, held, watch, path, authors, keeps_writes=True)
        return await self._program(order)

    async def _program(self, order: "_Order") -> Program:
        version, entrant, authors = order.version, order.entrant, order.authors
        try:
            # An author's own folder has an environment of the author's own.
            packages = None if authors else await self._packages(order)
            folder = await self._built_folder(order, packages)
        except ContentChanged as changed:
            raise self.store.damaged(version, changed.name) from None
        except Unfit as unfit:
            raise BotError(
                entrant.name, f"did not build: {unfit}", kind=FailureKind.BUILD
            ) from None
        manifest, stdio = version.manifest, version.manifest.protocol == "stdio"
        params = manifest.params | {
            key: value for key, value in entrant.values.items() if manifest.params.get(key) != value
        }
        program = Program(entrant, (), folder.files, params, stdio, packages, remark_on(packages))
        if order.keeps_writes and not self.sandbox:
            sources = folder.sources(version)
            program = replace(
                program, sources={f: s for f, s in sources.items() if f.suffix != ".log"}
            )
        if not authors:
            command = manifest.command_in(folder.files, lambda: self.python)
            if (
                self.sandbox
                and "/" not in command[0]
                and not visible(self.python).has_tool(command[0])
            ):
                trouble = f"could not be started: {not_shown(command[0])}"
                raise BotError(entrant.name, trouble, kind=FailureKind.START)
            return replace(program, command=command)

        def python() -> str:
            with_venv = authors.folder if (authors.folder / ".venv").exists() else folder.files
            return interpreter_for(with_venv, () if stdio else program.sources)

        command = manifest.command_in(folder.files, python)
        return authors.with_own_files(replace(program, command=command), version)

    async def _packages(self, order: "_Order") -> Path | None:
        listed = order.version.contents.get(order.version.file_named(REQUIREMENTS) or "")
        wanted = read_requirements(listed) if isinstance(listed, Path) else []
        try:
            return await install(wanted, self.python, self.store, order.held) if wanted else None
        except PipCannotWork as error:
            trouble = f"cannot get its packages on this machine: {error}"
            raise ArenasFault(order.entrant.name, trouble, kind=FailureKind.BUILD) from None

    async def _built_folder(self, order: "_Order", packages: Path | None) -> BuildFolder:
        """A bot's folders are chosen and built by one process at a time."""
        by_path = order.path and not self.sandbox
        key = self._key(
            digest(os.fsencode(order.path or ""))[:16] if by_path else order.version.hash
        )
        lock = self.store.builds / f"{key}.lock"
        await trio.to_thread.run_sync(self.store.hold, lock, order.held)
        async with holding(lock):
            folder, is_ready = await trio.to_thread.run_sync(self._take_folder, key, order)
            about = replace(folder.about, packages=packages.name if packages else "")
            try:
                if not is_ready:
                    about.hash = ""
                    await self._build(folder, order, packages)
                    about.hash = order.version.hash
            finally:
                if not is_ready:
                    about.bytes = size_of(folder.place) + (size_of(packages) if packages else 0)
                folder.write("about", vars(about))
            if order.authors:
                order.authors.share(order.authors.for_playing, folder)
            if order.keeps_writes and not self.sandbox:
                expect_writes(folder, order.entrant.name, order.authors)
        return folder

    def _take_folder(self, key: str, order: "_Order") -> tuple[BuildFolder, bool]:
        """Lease the folder that needs the least work, and also say whether it needs none."""
        store, version = self.store, order.version
        with store.locked():
            places = list(store.builds.glob(f"{key}-*"))
            in_use = store.in_use(places)
            folders = sorted(map(BuildFolder, places), key=lambda folder: folder.last_used)
            free = [folder for folder in folders if folder.place not in in_use]
            for folder in free:
                incremental.end_a_killed_build(folder)
                collect_writes(folder, store.folder.parent, in_order=False)
                folder.remove_links()
            holders = (folder for folder in folders if self._holds(folder, version))
            if order.keeps_writes and not self.sandbox:  # another run's are no part of the version
                holders = (one for one in holders if one in free or not incremental.strays(one))
            ready = next(holders, None)
            names = (store.builds / f"{key}-{number}" for number in count())
            new = BuildFolder(next(place for place in names if place not in places))
            folder = ready or next(iter(free), new)
            order.held.callback(
                self._release, folder, store.lease(folder.place), order.keeps_writes
            )
        if self.sandbox:
            return folder, bool(ready)
        if folder is new and folders:
            incremental.copy_dependencies(folders[-1], folder)
        if ready in free:
            incremental.clear_strays(folder)
        return folder, bool(ready)

    def _holds(self, folder: BuildFolder, version: Version) -> bool:
        if folder.about.hash != version.hash:
            return False
        return folder.is_built if self.sandbox else folder.holds(version)  # which it cannot change

    def _release(self, folder: BuildFolder, lease: Lease, keeps_writes: bool) -> None:
        """The last process to leave a folder collects what was written there."""
        if not keeps_writes or not folder.place.exists():
            lease.close()
            return
        with self.store.locked():
            lease.close()
            if not self.store.in_use([folder.place]):
                collect_writes(folder, self.store.folder.parent, in_order=True)
                folder.remove_links()

    async def _build(self, folder: BuildFolder, order: "_Order", packages: Path | None) -> None:
        version, name = order.version, order.entrant.name
        folder.write("about", vars(About()))
        if order.watch and version.manifest.build:
            order.watch("")  # it begins
        if self.sandbox:
            await self._build_in_sandbox(self.sandbox, folder, order, packages)
            return
        await trio.to_thread.run_sync(incremental.bring_into_line, folder, version)
        if order.authors and version.manifest.build:
            order.authors.share(order.authors.for_a_build, folder)
        await incremental.build(folder, version, name, packages, order.watch)

    async def _build_in_sandbox(
        self, sandbox: Sandbox, folder: BuildFolder, order: "_Order", packages: Path | None
    ) -> None:
        version, command = order.version, order.version.manifest.build_command
        with self.store.scratch() as scratch:
            made = scratch / "source"
            await trio.to_thread.run_sync(place, version, made, version.names)
            await trio.to_thread.run_sync(open_up, made)
            if command:
                source, made, output = made, scratch / "built", BuildOutput(order.watch)
                with tempfile.TemporaryFile(dir=scratch) as archive:
                    ended = await sandbox.build(command, source, packages, archive, output.write)
                    if not ended.clean:
                        known = lacks(command, source, str(output), visible(self.python))
                        hint = f" ({'; '.join(known)})" if known else ""
                        trouble = f"did not build: {command} {ended}{hint}"
                        raise BotError(
                            order.entrant.name, trouble, str(output), kind=FailureKind.BUILD
                        )
                    made.mkdir()
                    await trio.to_thread.run_sync(unpack_tar, archive, made, _LARGEST_FOLDER)
                await trio.to_thread.run_sync(open_up, made)
            await trio.to_thread.run_sync(flush_to_disk, made)
            remove_path(folder.files)
            made.rename(folder.files)
        folder.write("built", vars(Built(version.hash)))


@dataclass(frozen=True)
class _Order:
    version: Version
    entrant: Entrant
    held: ExitStack
    watch: Watch | None
    path: Path | None = None
    """The versions of the bot at one path are built one upon another."""
    authors: AuthorsFolder | None = None
    keeps_writes: bool = False
