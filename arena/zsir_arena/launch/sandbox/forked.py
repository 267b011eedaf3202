"""Starts Python bots as copies of a fork server, which is many times quicker than loading Python.

fork_server.py is the other end. A bot that could tell the difference is not started in this way,
and neither is any bot on a machine that refuses one of the steps.
"""

import os
import pickle
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, ExitStack, contextmanager, suppress
from pathlib import Path, PurePath

import psutil
import trio

from zsir_arena.launch.process import ProcessIO, draining
from zsir_arena.launch.program import Program
from zsir_arena.launch.sandbox import fork_server
from zsir_arena.launch.sandbox.mounts import (
    BOT_FOLDER,
    SCRATCH_FOLDERS,
    SOCKET_FOLDER,
    Limits,
    environment,
    fork_server_arguments,
    read_only,
    spare_user,
)
from zsir_arena.launch.sandbox.own_folder import OwnFolder
from zsir_arena.launch.sandbox.process import SandboxedProcess, start_bubblewrap
from zsir_arena.launch.sandbox.seccomp import seccomp_filter
from zsir_arena.launch.sandbox.toolchains import visible

# Copies share their server's seed for hashing strings, and so the order of their sets. A bot whose
# play depends on that order must not be rated on one draw of it, so servers are replaced.
_SERVING_SECONDS = 10.0
_ANSWER_SECONDS = 10.0
_SCRIPT = "start.py"
_CREDENTIALS = struct.Struct("iII")  # a process, its user and its group

_SetUp = tuple[str, Limits, tuple[int, ...]]  # an interpreter, its bots' limits, and their cores


def is_forkable(program: Program, folder: OwnFolder, python: str) -> bool:
    """Say whether this is a plain start of a Python bot that needs nothing mounted for it."""
    if program.stdio or program.packages or folder.mounted or folder.links:
        return False
    match program.command:
        case [interpreter, "-P", "-m", _] if interpreter == python:
            return program.entrant.kind == "built-in"
        case [interpreter, script, *_] if interpreter == python and not script.startswith("-"):
            return script.endswith(".py") and str(PurePath(BOT_FOLDER, script)) in folder.files
    return False


class _ForkedProcess(SandboxedProcess):
    """Its first process is outside the bot's group, and tells of the bot's exit on the channel."""

    _first_is_ours = True

    def __init__(self, bot: int, channel: socket.socket, limits: Limits) -> None:
        super().__init__(limits)
        self._channel = channel
        self._first, self._group = psutil.Process(psutil.Process(bot).ppid()), bot

    def kill(self) -> None:
        self._signal(self._group, signal.SIGKILL)  # at once, and not only as its namespace empties
        super().kill()

    async def _end(self) -> int:
        await trio.lowlevel.wait_readable(self._channel)
        told = b""
        with suppress(ConnectionError):
            told = self._channel.recv(fork_server.LONGEST_MESSAGE)
        self.kill()
        return int(told) if told else -signal.SIGKILL.value


class ForkServer:
    """This is one process of fork_server.py. Once a start has failed, it tries no other."""

    def __init__(self, python: str, limits: Limits, cores: tuple[int, ...]) -> None:
        self.serves_until = trio.current_time() + _SERVING_SECONDS
        self.users = 0
        self._limits = limits
        self._has_failed = False
        self._loaded: set[str] = set()
        """It has loaded the modules and packages with these names."""
        self._loading = trio.Lock()
        shown = visible(python)
        with ExitStack() as held:
            # Sockets are made in /tmp, and a link to one must be on the same file system.
            self._sockets = Path(held.enter_context(tempfile.TemporaryDirectory(dir="/tmp")), "run")
            self._sockets.mkdir()
            for path in self._sockets, shutil.copy(fork_server.__file__, self._sockets / _SCRIPT):
                Path(path).chmod(0o755)
            self._requests, theirs = map(held.enter_context, _socket_pair())
            mounts = [*read_only(self._sockets, SOCKET_FOLDER), "--dir", BOT_FOLDER]
            arguments = fork_server_arguments(shown, limits, mounts)
            arguments += [python, f"{SOCKET_FOLDER}/{_SCRIPT}"]
            # With a pipe for its output, Python sets up its streams as it would for a bot.
            streams = {"stdin": theirs, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            variables = environment(shown, limits, len(cores))
            process = start_bubblewrap([], arguments, variables, cores, streams)
            theirs.close()
            held.enter_context(process)
            held.callback(process.kill)
            self.close = held.pop_all().close

    async def start(
        self,
        program: Program,
        folder: OwnFolder,
        sockets: Mapping[str, Path],
        io: ProcessIO,
        running: AsyncExitStack,
    ) -> SandboxedProcess | None:
        """Start a bot for as long as `running` lasts, or give None if none of its code has run."""
        if self._has_failed:
            return None
        with ExitStack() as held:
            try:
                with trio.fail_after(_ANSWER_SECONDS):
                    await self._await_loading()
                    if program.entrant.kind != "built-in" and self._hides_a_module_of(folder):
                        return None
                    start = self._describe(program, folder, self._link(sockets, held), io)
                    bot, output = await self._fork(start, list(folder.files.values()), held)
            except (OSError, EOFError, psutil.Error, trio.TooSlowError):
                self._has_failed = True
                return None
            running.enter_context(held.pop_all())
        said = trio.lowlevel.FdStream(os.dup(output))
        await running.enter_async_context(draining(said, io.output))
        await running.enter_async_context(bot.supervised())
        return bot

    async def _await_loading(self) -> None:
        async with self._loading:
            if not self._loaded:
                await trio.lowlevel.wait_readable(self._requests)
                names = self._requests.recv(fork_server.LONGEST_MESSAGE)
                self._loaded = set(names.decode().split())

    def _hides_a_module_of(self, folder: OwnFolder) -> bool:
        """Say whether the bot may have its own version of a loaded module, such as random.py."""
        paths = *folder.folders, *folder.files
        names = {PurePath(path).name.partition(".")[0] for path in paths} - {"__main__"}
        # Code that the bot has generated from the protocol would clash with the SDK's.
        return any(name in self._loaded or name.endswith("_pb2") for name in names)

    def _link(self, sockets: Mapping[str, Path], held: ExitStack) -> str:
        """Give the server a folder with these sockets, and say what it is called there."""
        folder = Path(held.enter_context(tempfile.TemporaryDirectory(dir=self._sockets)))
        folder.chmod(0o755)
        for name, path in sockets.items():
            (folder / name).hardlink_to(path)
        return f"{SOCKET_FOLDER}/{folder.name}"

    def _describe(
        self, program: Program, folder: OwnFolder, sockets: str, io: ProcessIO
    ) -> fork_server.Start:
        limits = self._limits
        scratch = dict.fromkeys(SCRATCH_FOLDERS, f"mode=1777,size={limits.scratch}")
        return fork_server.Start(
            arguments=list(program.command[1:]),
            environment=dict(io.environment),
            sockets=sockets,
            scratch=scratch | {BOT_FOLDER: f"mode=777,size={folder.size}"},
            own_folder=BOT_FOLDER,
            folders=folder.folders,
            files=list(folder.files),
            user=spare_user(),
            rlimits=limits.for_each_process(),
            seccomp=seccomp_filter(limits.one_group),
        )

    async def _fork(
        self, start: fork_server.Start, files: Sequence[int], held: ExitStack
    ) -> tuple[_ForkedProcess, int]:
        """Give the running bot, and the descriptor of its output."""
        (channel, theirs), (output, write_output) = _socket_pair(), os.pipe()
        held.enter_context(channel)
        held.callback(os.close, output)
        with theirs, os.fdopen(write_output, "wb"):
            channel.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
            socket.send_fds(channel, [pickle.dumps(tuple(start))], [write_output, *files])
            socket.send_fds(self._requests, [b"?"], [theirs.fileno()])
        await trio.lowlevel.wait_readable(channel)
        said, senders, _, _ = channel.recvmsg(16, socket.CMSG_SPACE(_CREDENTIALS.size))
        if said != fork_server.HERE:
            raise EOFError
        ((_, _, credentials),) = senders
        bot = _ForkedProcess(_CREDENTIALS.unpack(credentials)[0], channel, self._limits)
        channel.send(b"!")
        return bot, output


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)


class ForkServers:
    """A run has a server for each set-up that it uses, and an earlier one while that has bots."""

    def __init__(self) -> None:
        self._newest: dict[_SetUp, ForkServer] = {}
        self._open: set[ForkServer] = set()

    @staticmethod
    def of_this_run() -> "ForkServers":
        own = _OF_THE_RUN.get()
        if not own:
            own = ForkServers()
            _OF_THE_RUN.set(own)
            trio.lowlevel.spawn_system_task(own._close_at_the_end)
        return own

    async def _close_at_the_end(self) -> None:
        try:
            await trio.sleep_forever()
        finally:
            for server in self._open:
                server.close()

    @contextmanager
    def using(self, python: str, limits: Limits, cores: tuple[int, ...]) -> Iterator[ForkServer]:
        """Give a server for one start. The bot must end within the block."""
        set_up = python, limits, cores
        server = self._newest.get(set_up)
        if not server or trio.current_time() > server.serves_until:
            server = self._newest[set_up] = ForkServer(*set_up)
            self._open.add(server)
        server.users += 1
        try:
            yield server
        finally:
            server.users -= 1
            self._close_the_replaced()

    def _close_the_replaced(self) -> None:
        for server in self._open - {*self._newest.values()}:
            if not server.users:
                self._open.remove(server)
                server.close()


_OF_THE_RUN = trio.lowlevel.RunVar[ForkServers | None]("fork servers", None)
