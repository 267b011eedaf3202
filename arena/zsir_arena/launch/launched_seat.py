"""The seat of a bot that the arena starts, restarts and stops, and each launch of that bot."""

import json
import math
import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import trio
from google.protobuf.message import Message

from zsir import Ending
from zsir.v1 import referee_pb2 as pb
from zsir_arena.common.errors import BotError, SourceChanged, UsageError
from zsir_arena.common.failure import FailureKind
from zsir_arena.common.system import HAS_SOCKET_FILES, Exit, stdio_pipes
from zsir_arena.common.text import duration
from zsir_arena.launch.log import Log
from zsir_arena.launch.process import ProcessIO, Runner, Running, run_unsandboxed
from zsir_arena.launch.program import Program
from zsir_arena.referee.seat import Fault, Reply
from zsir_arena.transport.json_lines import JsonLines
from zsir_arena.transport.local_link import LocalLink
from zsir_arena.transport.local_socket import LocalSocket
from zsir_arena.transport.router import Router
from zsir_arena.transport.session import READY_SECONDS

EXIT_SECONDS = 2.0
"""A bot has this long to save its work at the end of a run."""
_LAST_WORDS_SECONDS = _DISMISSAL_SECONDS = 0.2
_NO_LOCK = nullcontext()
SECONDS_BETWEEN_MATCHES = 5.0
"""Where others wait, a bot has this long on average. It saves the rest, up to its time to start."""
_SAFE_SHARE_OF_LIMITS = 0.75


@dataclass(frozen=True)
class SeatContext:
    """The seats of a run share these."""

    router: Router
    address: Callable[[], Awaitable[str]]
    """This gives the address at which launched bots dial gRPC. The first call starts the server."""
    nursery: trio.Nursery
    say: Callable[[str], None]


@dataclass(frozen=True)
class LaunchOptions:
    run: Runner = run_unsandboxed
    ready_seconds: float = READY_SECONDS
    exit_seconds: float = EXIT_SECONDS
    batches: bool = True
    """This lets a bot that says it is stateless or interleaved take batches."""
    may_hang: bool = True
    """If true, a bot that hangs between matches is restarted.

    If false, as where other bots wait for the table, a hang is an error and a bot's time between
    matches is budgeted.
    """
    measures_memory: bool = False
    """This has each launch measured as soon as it is ready."""
    spoken: type[Message] = pb.PlayResponse
    loading: AbstractAsyncContextManager[object] = _NO_LOCK
    """This is held while a bot starts."""
    thinking: AbstractAsyncContextManager[object] = _NO_LOCK
    """Where tables share cores, this is held while a bot runs. The wait for it is off the clock."""


def offers_a_socket() -> bool:
    wanted = os.environ.get("ZSIR_TRANSPORT", "").strip().lower()
    if wanted not in ("", "grpc"):
        raise UsageError(f"ZSIR_TRANSPORT is grpc or empty, not {wanted!r}.")
    return HAS_SOCKET_FILES and not wanted


def bot_variables(program: Program, token: str) -> dict[str, str]:
    """Give a launched bot's variables. The caller fills in the addresses that it offers."""
    return {
        "ZSIR_ADDRESS": "",
        "ZSIR_INSECURE": "1",  # it is on this machine, whatever the address or ZSIR_CA says
        "ZSIR_SOCKET": "",
        "ZSIR_TOKEN": token,
        "ZSIR_PARAMS": json.dumps(program.params),
    }


class _Exited(Fault):
    """The bot's process ended by itself."""

    def __init__(self, how: Exit, output: str) -> None:
        super().__init__(Ending.CRASH, f"it {how}", output)
        self.how = how


class Launch:
    """A launch is one process, with a session and a token that no other launch has."""

    def __init__(
        self, program: Program, context: SeatContext, options: LaunchOptions, log: Log
    ) -> None:
        self.session = context.router.open_session(program.params)
        self.matches_before = 0
        """The seat's earlier launches played this many matches."""
        self.saved_seconds = options.ready_seconds
        self.started = trio.current_time()
        self.exit: Exit | None = None
        """This says how the process ended, if it did so by itself."""
        self._router = context.router
        self._running: Running | None = None
        self._life = trio.CancelScope()
        self._gone = trio.Event()
        context.nursery.start_soon(self._live, program, context, options, log)

    async def _live(
        self, program: Program, context: SeatContext, options: LaunchOptions, log: Log
    ) -> None:
        session, router = self.session, self._router
        environment = bot_variables(program, session.token)
        with ExitStack() as finish, ExitStack() as handed_over:
            finish.callback(self._gone.set)
            finish.callback(router.close_session, session)
            pipes, serve = None, None
            if program.stdio:
                pipes, *ours = stdio_pipes()
                for pipe in pipes:
                    handed_over.callback(os.close, pipe)
                reader, writer = map(finish.enter_context, ours)
                link = LocalLink(
                    router, session, JsonLines(log.write, options.spoken), reader, writer
                )
                serve = partial(link.run, writer.close)
            elif offers_a_socket():
                with suppress(OSError):  # /tmp may be read-only, and gRPC needs no file
                    offered = finish.enter_context(closing(LocalSocket()))
                    environment["ZSIR_SOCKET"] = str(offered.path)
                    serve = partial(offered.serve, router, session)
            if not program.stdio and not (serve and program.has_our_sdk):
                environment["ZSIR_ADDRESS"] = await context.address()
            self.started = trio.current_time()  # the server's start is not the bot's
            async with trio.open_nursery() as nursery:
                async with options.run(
                    program, ProcessIO(environment, log.write, pipes)
                ) as running:
                    handed_over.close()
                    self._running = running
                    if serve:
                        nursery.start_soon(serve)
                    with self._life:
                        self.exit = await running.ended()
                if self.exit:
                    # An answer that it sent just before it exited still counts.
                    with trio.move_on_after(_LAST_WORDS_SECONDS):
                        await session.wait_until(lambda: not session.link)
                    session.fail(_Exited(self.exit, log.last_output()))
                nursery.cancel_scope.cancel()

    async def ask(self, turns: list[bytes], seconds: float, values_wanted: bool = False) -> Reply:
        running = self._running
        if not running:
            return await self.session.ask(turns, seconds, values_wanted)
        running.resume()  # as `unpaused` does, which is too slow for every move
        try:
            return await self.session.ask(turns, seconds, values_wanted)
        finally:
            running.pause()

    def share_of_limits(self) -> float:
        return self._running.share_of_limits() if self._running else 0.0

    def peak_memory(self) -> int:
        return self._running.peak_memory() if self._running else 0

    def written_files(self, folder: Path) -> list[str]:
        return self._running.written_files(folder) if self._running else []

    @contextmanager
    def unpaused(self) -> Iterator[None]:
        if self._running:
            self._running.resume()
        try:
            yield
        finally:
            if self._running:
                self._running.pause()

    async def stop(self, grace_seconds: float) -> None:
        with self.unpaused():
            self._router.close_session(self.session)
            self._life.deadline = min(self._life.deadline, trio.current_time() + grace_seconds)
            await self._gone.wait()


class LaunchedSeat:
    def __init__(
        self, program: Program, context: SeatContext, options: LaunchOptions, log: Log
    ) -> None:
        self.entrant = program.entrant
        self.takes_batches = False
        self.remembers = True
        self.log: Path | None = log.path
        self.seconds_waited = 0.0
        """The referee has waited this long, off the clock, for the bot to start and to tidy up."""
        self.longest_start = 0.0
        self.matches_played = 0
        """Whoever keeps the seat counts its matches here."""
        self._program = program
        self._context = context
        self._options = options
        self._log = log
        self._launch: Launch | None = None
        self._dismissed = ""
        """If the process is to be replaced, this says why."""
        self._told_of_restart = self._has_void_matches = False
        self._earlier_peak_memory = 0

    async def prepare(self) -> None:
        if self._has_void_matches:
            self._has_void_matches = False
            await self.close()
        async with self._options.thinking:
            await self._prepare()

    async def _prepare(self) -> None:
        if self._launch:
            trouble = self._dismissed or await self.await_ready()
            if not trouble:
                return
            self._refuse_a_hang(trouble)
            self._earlier_peak_memory = self.peak_memory()
            await self._launch.stop(_DISMISSAL_SECONDS)
            if not self._dismissed and not self._told_of_restart:
                self._told_of_restart = True
                self._context.say(
                    f"{self.entrant.name} is restarted between turns, as {trouble}. "
                    f"That forfeits nothing. See its output in {self.log}"
                )
            self._log.restarted(trouble)
        async with self._options.loading:
            await self._start()

    async def _start(self) -> None:
        program, first = self._program, self._launch is None
        if changed := await trio.to_thread.run_sync(program.changed_source):
            raise SourceChanged(self.entrant.name, changed)
        launch = self._launch = Launch(program, self._context, self._options, self._log)
        self._dismissed, launch.matches_before = "", self.matches_played
        if trouble := await self.await_ready():
            fault = launch.session.fault
            exited_cleanly = isinstance(fault, _Exited) and fault.how.clean
            kind = FailureKind.EARLY_EXIT if exited_cleanly else FailureKind.START
            await launch.stop(_DISMISSAL_SECONDS)
            self._dismissed = "it did not start"
            trouble = f"did not start: {trouble}"
            raise BotError(self.entrant.name, trouble, self.last_output(), kind=kind)
        self.longest_start = max(self.longest_start, trio.current_time() - launch.started)
        if self._options.measures_memory:  # it may not live to be measured again
            self._earlier_peak_memory = self.peak_memory()
        hello = launch.session.hello
        if first and self._options.batches and hello:
            self.takes_batches = hello.stateless or hello.interleaved
            self.remembers = not hello.stateless

    async def await_ready(self) -> str | None:
        """Wait until the bot is ready. If it is not ready in time, say what is wrong."""
        launch, session, options = self._launched, self._launched.session, self._options
        allowed = min(options.ready_seconds, math.inf if options.may_hang else launch.saved_seconds)
        if not session.ready and not session.fault:
            started, loaded = trio.current_time(), session.has_been_ready
            with launch.unpaused():
                session.receive_if_quick()
                if not session.ready:
                    with trio.move_on_after(allowed):
                        await session.wait_until(lambda: session.ready or session.fault)
            waited = trio.current_time() - started
            self.seconds_waited += waited
            if loaded:
                saved = launch.saved_seconds - waited + SECONDS_BETWEEN_MATCHES
                launch.saved_seconds = min(saved, options.ready_seconds)
        if session.fault:
            return session.fault.reason
        if session.ready:
            return None
        if allowed < options.ready_seconds:
            average = duration(SECONDS_BETWEEN_MATCHES)
            return f"it took over {average} between matches, on average, to say Ready"
        missing = "say Ready" if session.hello else "say Hello"
        hint = " (is each line flushed?)" if self._program.stdio else ""
        return f"it did not {missing} within {duration(allowed)}{hint}"

    def keep_for(self, matches: int) -> None:
        """Have the process replaced if it might outgrow a limit in this many more matches.

        All that it uses is taken to grow with each match, so that keeping it causes no forfeit.
        """
        if launch := self._launch:
            growth = 1 + matches / max(1, self.matches_played - launch.matches_before)
            if launch.share_of_limits() * growth > _SAFE_SHARE_OF_LIMITS:
                self._dismissed = "it might have outgrown its limits"

    async def finish_match(self) -> None:
        """Wait until it has tidied up, so that a hang is this run's to report."""
        async with self._options.thinking:
            if not self._launch or self._dismissed:
                return
            if trouble := await self.await_ready():
                self._refuse_a_hang(trouble)
                self._dismissed = trouble

    def _refuse_a_hang(self, trouble: str) -> None:
        if not (self._options.may_hang or self._dismissed or self._launched.session.fault):
            self._dismissed = trouble
            trouble = f"hung after a match: {trouble}"
            raise BotError(self.entrant.name, trouble, self.last_output(), kind=FailureKind.HANG)

    @property
    def _launched(self) -> Launch:
        assert self._launch, "a seat is prepared before it is used"
        return self._launch

    def ask(
        self, turns: list[bytes], seconds: float, values_wanted: bool = False
    ) -> Awaitable[Reply]:
        if self._options.thinking is not _NO_LOCK:
            return self._ask_in_turn(turns, seconds, values_wanted)
        return self._launched.ask(turns, seconds, values_wanted)

    async def _ask_in_turn(self, turns: list[bytes], seconds: float, values_wanted: bool) -> Reply:
        async with self._options.thinking:
            return await self._launched.ask(turns, seconds, values_wanted)

    def announce(self, *endings: bytes) -> None:
        self._launched.session.announce(*endings)

    def announce_with_next_question(self, endings: list[bytes]) -> None:
        self._launched.session.announce_with_next_question(endings)

    def void_matches(self) -> None:
        self._has_void_matches = True

    def dismiss(self) -> None:
        self._dismissed = "it failed a turn"

    async def close(self) -> Exit | None:
        """Let the bot finish its last hook and exit by itself. Give its exit, if it did so."""
        if not self._launch:
            return None
        await self.finish_match()
        if self._options.measures_memory:
            self._earlier_peak_memory = self.peak_memory()
        async with self._options.thinking:
            seconds = _DISMISSAL_SECONDS if self._dismissed else self._options.exit_seconds
            await self._launch.stop(seconds)
        self._dismissed = "it was closed"  # so that closing it again waits for nothing
        return self._launch.exit

    @property
    def exit(self) -> Exit | None:
        """This says how the bot's last process ended, if it did so by itself."""
        return self._launch.exit if self._launch else None

    def peak_memory(self) -> int:
        """Give the most bytes that any launch has held. Ask before the seat is closed."""
        return max(self._earlier_peak_memory, self._launch.peak_memory() if self._launch else 0)

    def written_files(self) -> list[str]:
        return self._launched.written_files(self._program.folder)

    def last_output(self) -> str:
        return self._log.last_output()

    def take_output(self) -> bytes:
        return self._log.take()
