"""Runs and builds bots in the sandbox, and proves that it works on this machine."""

import os
import shutil
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

import trio

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.system import Exit
from zsir_arena.launch.launched_seat import LaunchOptions
from zsir_arena.launch.process import ProcessIO
from zsir_arena.launch.program import Program
from zsir_arena.launch.sandbox.diagnosis import obstacles
from zsir_arena.launch.sandbox.forked import ForkServers, is_forkable
from zsir_arena.launch.sandbox.hidden_paths import as_descriptor, covering
from zsir_arena.launch.sandbox.mounts import (
    BOT_FOLDER,
    MIB,
    SOCKET_FOLDER,
    Limits,
    bwrap_arguments,
    environment,
    read_only,
    writable,
)
from zsir_arena.launch.sandbox.own_folder import OwnFolder
from zsir_arena.launch.sandbox.process import SandboxedProcess, open_process
from zsir_arena.launch.sandbox.toolchains import visible

_PACKAGES = "/packages"
_BUILD_LIMITS = Limits(
    memory=4096 * MIB, scratch=2048 * MIB, threads=512, open_files=1024, one_group=False
)
# A build works in memory of a fixed size, so it cannot fill the disk, and hands back an archive.
_BUILD = (
    f"find /source -mindepth 1 -maxdepth 1 -exec cp -R --preserve=timestamps -t {BOT_FOLDER} {{}} +"
    ' && sh -c "$0" >&2 && tar -c --hard-dereference .'
)
_SET_UP = "The set-up for each system is in docs/security.md."
_TRUSTED = "Bots that are all your own need no sandbox: tournament and serve take --trusted."


@dataclass(frozen=True)
class Sandbox:
    python: str = sys.executable
    limits: Limits = Limits()  # noqa: RUF009  # it is frozen
    cores: tuple[int, ...] = ()
    """With no cores named, bots may use all that this process has."""

    def launch_options(self) -> LaunchOptions:
        """Give the options for one table. Its bots share its cores, and only one runs at a time."""
        # Nothing that a bot could save outlasts it, so it needs no time to exit.
        return LaunchOptions(self._run, exit_seconds=0, loading=trio.Lock())

    @asynccontextmanager
    async def _run(self, program: Program, io: ProcessIO) -> AsyncIterator[SandboxedProcess]:
        sockets, io = _as_seen_inside(io)
        async with AsyncExitStack() as running:
            with ExitStack() as copied:
                folder = OwnFolder(program.folder, program.command[0], self.limits.scratch, copied)
                bot = None
                if is_forkable(program, folder, self.python):
                    using = ForkServers.of_this_run().using(self.python, self.limits, self._cores())
                    server = running.enter_context(using)
                    bot = await server.start(program, folder, sockets, io, running)
                if not bot:
                    afresh = self._start_afresh(program, folder, sockets, io)
                    bot = await running.enter_async_context(afresh)
            yield bot

    def _start_afresh(
        self, program: Program, folder: OwnFolder, sockets: Mapping[str, Path], io: ProcessIO
    ) -> AbstractAsyncContextManager[SandboxedProcess]:
        mounts = folder.mounts()
        for name, path in sockets.items():
            mounts += read_only(path, f"{SOCKET_FOLDER}/{name}")
        first, *rest = program.command
        if Path(first).is_relative_to(program.folder):
            first = str(BOT_FOLDER / Path(first).relative_to(program.folder))
        streams = io.streams() | {"pass_fds": folder.files.values()}
        return self._open([first, *rest], mounts, folder.mounted, program.packages, io, streams)

    def _cores(self) -> tuple[int, ...]:
        return self.cores or tuple(os.sched_getaffinity(0))

    async def build(
        self,
        command: str,
        source: Path,
        packages: Path | None,
        archive: IO[bytes],
        output: Callable[[bytes], None],
    ) -> Exit:
        """Write the built folder to `archive`, as a tar."""
        limits = replace(_BUILD_LIMITS, memory=max(_BUILD_LIMITS.memory, self.limits.memory))
        mounts = [*read_only(source, "/source"), *writable(BOT_FOLDER, limits.scratch)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": archive, "stderr": subprocess.PIPE}
        capped = ["prlimit", f"--fsize={limits.scratch}", "sh", "-c", _BUILD, command]
        builder, io = replace(self, limits=limits), ProcessIO({}, output)
        async with builder._open(capped, mounts, [source], packages, io, streams) as sandboxed:
            return await sandboxed.ended()

    @asynccontextmanager
    async def _open(
        self,
        command: Sequence[str],
        mounts: list[str],
        private: list[Path],
        packages: Path | None,
        io: ProcessIO,
        streams: dict[str, Any],
    ) -> AsyncIterator[SandboxedProcess]:
        """The `private` folders are among the mounts, and their paths are kept from the command."""
        shown, cores = visible(self.python), self._cores()
        variables = environment(shown, self.limits, len(cores)) | dict(io.environment)
        if packages:
            mounts, private = [*mounts, *read_only(packages, _PACKAGES)], [*private, packages]
            variables["PYTHONPATH"] = _PACKAGES
        with ExitStack() as held:
            before, listed = covering(private, held), as_descriptor(mounts, held)
            arguments = [*bwrap_arguments(shown, self.limits, ["--args", str(listed)]), *command]
            streams = streams | {"pass_fds": [listed, *streams.get("pass_fds", ())]}
            async with open_process(
                before, arguments, variables, cores, self.limits, streams, io.output
            ) as sandboxed:
                yield sandboxed

    async def prove(self, *private: Path) -> None:
        """Raise unless a Python bot can run here, out of sight of these folders."""
        _require_tools()
        for folder in private:
            for shown in visible(self.python).paths:
                if folder.resolve().is_relative_to(shown):
                    raise ArenaError(f"bots can see {shown}, so keep {folder} somewhere else.")
        trouble = await self._trouble(self.python, "-c", "import zsir")
        if not trouble:
            return
        if refusal := await self._trouble("true"):
            found = [f"the sandbox does not work here: {refusal}.", *obstacles(), _SET_UP]
            raise ArenaError("\n".join(found))
        raise ArenaError(
            f"the sandbox works, but {self.python} cannot import zsir inside it: {trouble}.\n"
            "Bots get that Python's own files and site-packages, and none of your variables, such "
            "as PYTHONPATH or LD_LIBRARY_PATH. Under root, they get only what all users may read. "
            "Install zsir-arena in an environment that needs no more."
        )

    async def _trouble(self, *command: str) -> str | None:
        said = bytearray()
        io = ProcessIO({}, said.extend)
        async with self._open(
            command, ["--dir", BOT_FOLDER], [], None, io, io.streams()
        ) as sandboxed:
            ended = await sandboxed.ended()
        if ended.clean:
            return None
        last_line = said.decode(errors="replace").strip().rpartition("\n")[2]
        return last_line.rstrip(".") or f"it {ended}"


def _as_seen_inside(io: ProcessIO) -> tuple[dict[str, Path], ProcessIO]:
    """Give a bot's sockets by their names in the sandbox, and its variables with those names."""
    sockets, own = dict[str, Path](), dict(io.environment)
    if address := own["ZSIR_ADDRESS"]:
        sockets["referee"] = Path(unquote(address.removeprefix("unix:")))
        own["ZSIR_ADDRESS"] = f"unix:{SOCKET_FOLDER}/referee"
    if offered := own["ZSIR_SOCKET"]:
        sockets["bot"] = Path(offered)
        own["ZSIR_SOCKET"] = f"{SOCKET_FOLDER}/bot"
    return sockets, replace(io, environment=own)


def _require_tools() -> None:
    if sys.platform != "linux":
        raise ArenaError(f"the sandbox needs Linux or WSL2. {_TRUSTED}")
    for tool, package in ("bwrap", "bubblewrap"), ("taskset", "util-linux"):
        if not shutil.which(tool):
            raise ArenaError(
                f"the sandbox does not work here: {tool} is not on the PATH. "
                f"Install {package} (apt install {package}).\n{_TRUSTED}"
            )
