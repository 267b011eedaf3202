"""Runs a bot under a tool that has the terminal, and seats each process that the tool starts.

A debugger starts the bot as often as its user likes, each time with the same variables. So the
addresses and the token last as long as the tool, and each Hello begins a session of its own.
"""

import math
import os
import secrets
import signal
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, ExitStack, aclosing, closing
from dataclasses import replace
from io import FileIO, RawIOBase
from pathlib import Path

import trio

from zsir import Ending
from zsir.v1 import referee_pb2 as pb
from zsir_arena.authoring.tool import STDIN, STDOUT, Tool
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.notices import say
from zsir_arena.common.stopwatch import run_fairly
from zsir_arena.common.system import HAS_SOCKET_FILES, STOP_SIGNALS, Exit, stdio_pipes
from zsir_arena.launch.launched_seat import bot_variables, offers_a_socket
from zsir_arena.launch.process import ProcessIO, run_unsandboxed
from zsir_arena.launch.program import Program
from zsir_arena.launch.remote_seat import RemoteSeat
from zsir_arena.referee.seat import Fault, Seat
from zsir_arena.transport.address import Address
from zsir_arena.transport.json_lines import JsonLines
from zsir_arena.transport.link import Refusal, Status
from zsir_arena.transport.local_link import LocalLink
from zsir_arena.transport.local_socket import LocalSocket
from zsir_arena.transport.on_demand import ServerOnDemand
from zsir_arena.transport.router import WRONG_TOKEN, Router
from zsir_arena.transport.session import Session

_LAST_WORDS_SECONDS = 1.0


class BotEnded(Fault):
    """Only the tool knows whether the bot crashed or its user ended it."""

    def __init__(self) -> None:
        super().__init__(Ending.CRASH, "it ended")


def run_under(
    tool: Tool, bot: Program, address: Address, play: Callable[[Seat], Awaitable[None]]
) -> None:
    """Call `play` each time that the tool starts the bot, until the tool exits."""
    if bot.entrant.kind == "built-in":
        bot = replace(bot, folder=Path.cwd())  # so that the tool writes nothing into the SDK
    earlier_files = set(bot.folder.iterdir())
    wrapped = _WrappedBot(tool.fitted(bot.stdio), bot, play)
    try:
        ended = run_fairly(lambda: wrapped.run(address))
    finally:
        tool.bring_back_files(bot.folder, earlier_files)
    if not ended:
        raise SystemExit(128 + wrapped.last_signal)
    if wrapped.last_signal and not ended.clean:
        raise KeyboardInterrupt
    if not wrapped.starts:
        raise ArenaError(
            f"{tool.name} {ended}, and {bot.entrant.name} had not said Hello. "
            "Either it was never run, or it ended before it got that far."
        )
    if not ended.clean:
        raise ArenaError(f"{tool.name} {ended}.")


class _WrappedBot:
    def __init__(self, tool: Tool, bot: Program, play: Callable[[Seat], Awaitable[None]]) -> None:
        self.starts = self.last_signal = 0
        self._tool = tool
        self._bot = bot
        self._play = play
        self._token = secrets.token_hex(16)
        self._arrive, self._arrivals = trio.open_memory_channel[Session](math.inf)
        self._playing = trio.Lock()

    async def run(self, address: Address) -> Exit | None:
        """Give the tool's exit, or None if a signal to this process ended it."""
        ended = None
        async with AsyncExitStack() as stack:
            # Not under TMPDIR, which may be too long for a socket's path or need quoting.
            short = "/tmp" if HAS_SOCKET_FILES else None
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=short)))
            server = ServerOnDemand(address, Router(self._admit_over_grpc))
            await stack.enter_async_context(aclosing(server))
            nursery = await stack.enter_async_context(trio.open_nursery())
            await nursery.start(self._take_signals, nursery.cancel_scope)
            nursery.start_soon(self._seat_each)
            ended = await self._run_tool(server, folder, nursery)
            with trio.move_on_after(_LAST_WORDS_SECONDS):
                async with self._playing:
                    pass
            nursery.cancel_scope.cancel()
        return ended

    async def _take_signals(
        self, work: trio.CancelScope, task_status: trio.TaskStatus[None]
    ) -> None:
        """The terminal sends Ctrl-C to the tool too, and it is for the tool to say what follows."""
        with trio.open_signal_receiver(*STOP_SIGNALS) as signals:
            task_status.started()
            async for number in signals:
                self.last_signal = number
                if number != signal.SIGINT:
                    work.cancel()

    async def _run_tool(self, server: ServerOnDemand, folder: Path, nursery: trio.Nursery) -> Exit:
        bot, tool, pipes = self._bot, self._tool, None
        environment = bot_variables(bot, self._token)
        with ExitStack() as handed_over:
            if not bot.stdio:
                tool = tool.with_streams(os.devnull, "/dev/stdout")
                environment["ZSIR_ADDRESS"] = (await server.address()).from_here
                if offers_a_socket():
                    environment["ZSIR_SOCKET"] = str(folder / "bot")
                    await nursery.start(self._offer_sockets, folder / "bot")
            elif tool.redirects:
                tool = tool.with_streams(str(folder / "stdin"), str(folder / "stdout"))
                await nursery.start(self._offer_named_pipes, folder, nursery)
            else:
                pipes, reader, writer = stdio_pipes()
                for pipe in pipes:
                    handed_over.callback(os.close, pipe)
                nursery.start_soon(self._serve_pipes, reader, writer)
            program = replace(bot, command=tuple(tool.around(bot.command, bot.folder)))
            io = ProcessIO(environment, _ignore, pipes)
            async with run_unsandboxed(program, io, attached=True) as running:
                handed_over.close()
                return await running.ended()

    # Each way in gives a session to `_admit` when a bot says Hello.

    def _admit(self, session: Session) -> Session:
        self._arrive.send_nowait(session)
        return session

    def _admit_over_grpc(self, hello: pb.Hello) -> Session:
        if not secrets.compare_digest(hello.token.encode(), self._token.encode()):
            raise Refusal(Status.UNAUTHENTICATED, WRONG_TOKEN)
        return self._admit(Session(self._bot.params))

    async def _serve(self, carry: Callable[[Router, Session], Awaitable[None]]) -> None:
        session = Session(self._bot.params)
        try:
            await carry(Router(lambda _: self._admit(session)), session)
        finally:
            if session.fault and not session.hello:
                self._tell_of(session.fault)

    async def _offer_sockets(self, path: Path, task_status: trio.TaskStatus[None]) -> None:
        """A bot that starts between two of these sockets takes gRPC instead."""
        while True:
            with closing(LocalSocket()) as offered:
                offered.path.replace(path)
                task_status.started()
                task_status = trio.TASK_STATUS_IGNORED
                await self._serve(offered.serve)

    async def _offer_named_pipes(
        self, folder: Path, nursery: trio.Nursery, task_status: trio.TaskStatus[None]
    ) -> None:
        """Once a process writes, new pipes take these names, so no two processes share a stream."""
        with (
            _named_pipe(folder / "stdin", os.O_RDWR) as writer,
            _named_pipe(folder / "stdout", os.O_RDONLY) as reader,
        ):
            # With a writer of our own, a process that ends without a word does not end the stream.
            with FileIO(folder / "stdout", "w"):
                task_status.started()
                await trio.lowlevel.wait_readable(reader)
            await nursery.start(self._offer_named_pipes, folder, nursery)
            await self._serve_pipes(reader, writer)

    async def _serve_pipes(self, reader: RawIOBase, writer: RawIOBase) -> None:
        async def carry(router: Router, session: Session) -> None:
            framing = JsonLines(_ignore, pb.PlayResponse)
            await LocalLink(router, session, framing, reader, writer).run(writer.close)

        with reader, writer:
            await self._serve(carry)

    def _tell_of(self, fault: Fault) -> None:
        say(f"{self._bot.entrant.name} did not start: {fault.reason}.\n{fault.detail}".rstrip())
        if self._bot.stdio and not self._tool.redirects and fault.detail:
            say(
                f"If that came from {self._tool.name}, have it connect the bot's stdin and stdout "
                f"to the files {STDIN} and {STDOUT}. With those in --wrap, it keeps the terminal."
            )

    async def _seat_each(self) -> None:
        async for session in self._arrivals:
            self.starts += 1
            async with self._playing, trio.open_nursery() as nursery:
                nursery.start_soon(_fail_when_it_ends, session)
                await self._play_with(session)
                session.hang_up()

    async def _play_with(self, session: Session) -> None:
        async def until_ready(_: object = None) -> None:
            await session.wait_until(lambda: session.ready or session.fault)

        await until_ready()
        if session.fault:
            self._tell_of(session.fault)
            return
        seat = RemoteSeat(self._bot.entrant, until_ready, session)
        seat.remembers = not (session.hello and session.hello.stateless)
        await self._play(seat)
        await until_ready()  # its last hook may have a breakpoint too


async def _fail_when_it_ends(session: Session) -> None:
    await session.wait_until(lambda: not session.link)
    session.fail(BotEnded())


def _named_pipe(path: Path, access: int) -> FileIO:
    """Make a named pipe in the place of any earlier one, and open it without blocking."""
    if not hasattr(os, "mkfifo"):
        raise UsageError("a debugger for a stdio bot needs named pipes, so use WSL2.")
    draft = path.with_suffix(".new")
    os.mkfifo(draft)
    pipe = FileIO(os.open(draft, access | os.O_NONBLOCK), "r" if access == os.O_RDONLY else "w")
    draft.replace(path)
    return pipe


def _ignore(output: bytes) -> None:
    """The bot's own output goes to the terminal, and there is no log."""
