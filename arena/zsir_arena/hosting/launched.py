"""The seat of a bot that the arena starts, restarts and stops."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import trio

from zsir import Ending
from zsir.v1 import referee_pb2 as pb
from zsir_arena.errors import BotError
from zsir_arena.hosting.log import Log
from zsir_arena.hosting.process import running
from zsir_arena.hosting.program import Program
from zsir_arena.hosting.system import describe_exit
from zsir_arena.referee.seat import Entrant, Fault, Reply
from zsir_arena.text import duration
from zsir_arena.transport.lobby import Lobby
from zsir_arena.transport.session import READY_SECONDS, Session

_EXIT_SECONDS = 2.0  # for a bot to save its work at the end of a run
_DISMISSAL_SECONDS = 0.2
_LAST_WORDS_SECONDS = 0.2


@dataclass(frozen=True)
class Host:
    """What the seats of a run share."""

    lobby: Lobby
    address: str
    nursery: trio.Nursery
    say: Callable[[str], None]


class _Launch:
    """One life of the bot's process, with a token that no other life has."""

    def __init__(self, program: Program, host: Host, log: Log) -> None:
        self.session: Session = host.lobby.open_session(program.params)
        self._lobby = host.lobby
        self._life = trio.CancelScope()
        self._gone = trio.Event()
        host.nursery.start_soon(self._run, program, host.address, log)

    async def _run(self, program: Program, address: str, log: Log) -> None:
        session = self.session
        environment = {
            "ZSIR_ADDRESS": address,
            "ZSIR_TOKEN": session.token,
            "ZSIR_PARAMS": json.dumps(program.params),
        }
        status = None
        try:
            async with running(program, environment, log.write) as process:
                with self._life:
                    status = await process.wait()
            if status is not None:
                # An answer that it sent just before it exited still counts.
                with trio.move_on_after(_LAST_WORDS_SECONDS):
                    await session.wait_until(lambda: not session.link)
                session.fail(Fault(Ending.CRASH, f"it {describe_exit(status)}", log.last_output()))
        finally:
            self._lobby.close_session(session)
            self._gone.set()

    async def stop(self, grace_seconds: float) -> None:
        self._lobby.close_session(self.session)
        self._life.deadline = min(self._life.deadline, trio.current_time() + grace_seconds)
        await self._gone.wait()


class LaunchedSeat:
    def __init__(self, program: Program, host: Host, log: Log) -> None:
        self.entrant = Entrant(program.name, program.version, program.params)
        self.log: Path | None = log.path
        self._program = program
        self._host = host
        self._log = log
        self._launch: _Launch | None = None
        self._dismissed = False
        self._told_of_restart = False

    async def prepare(self) -> None:
        if self._launch:
            trouble = "it failed a turn" if self._dismissed else await self._await_ready()
            if not trouble:
                return
            await self._launch.stop(_DISMISSAL_SECONDS)
            if not self._dismissed and not self._told_of_restart:
                self._told_of_restart = True
                self._host.say(
                    f"{self.entrant.name} is restarted between turns, as {trouble}. "
                    f"That forfeits nothing. See its output in {self.log}"
                )
            self._log.restarted(trouble)
        await self._start()

    async def _start(self) -> None:
        program, first = self._program, self._launch is None
        if await trio.to_thread.run_sync(program.has_changed):
            raise BotError(
                program.name,
                "was changed during the run, so it cannot be started again as the same bot",
            )
        launch = self._launch = _Launch(program, self._host, self._log)
        self._dismissed = False
        if trouble := await self._await_ready():
            await launch.stop(_DISMISSAL_SECONDS)
            raise BotError(program.name, f"did not start: {trouble}", self._log.last_output())
        if first and launch.session.hello and launch.session.hello.stateless:
            self.entrant = Entrant(program.name, program.version, program.params, True)

    async def _await_ready(self) -> str | None:
        """What is wrong, if the bot is not ready in time."""
        session = self._session
        if not session.ready:
            with trio.move_on_after(READY_SECONDS):
                await session.wait_until(lambda: session.ready or session.fault)
        if session.fault:
            return session.fault.reason
        if session.ready:
            return None
        missing = "say Ready" if session.hello else "say Hello to ZSIR_ADDRESS"
        return f"it did not {missing} within {duration(READY_SECONDS)}"

    @property
    def _session(self) -> Session:
        assert self._launch, "a seat is prepared before it is used"
        return self._launch.session

    async def ask(self, turns: list[bytes], seconds: float) -> Reply:
        return await self._session.ask(turns, seconds)

    def announce(self, message: pb.PlayResponse) -> None:
        self._session.announce(message)

    def dismiss(self) -> None:
        self._dismissed = True

    async def close(self) -> None:
        """Let the bot finish its last hook and exit by itself."""
        if self._launch:
            if not self._dismissed:
                await self._await_ready()
            await self._launch.stop(_DISMISSAL_SECONDS if self._dismissed else _EXIT_SECONDS)
