"""The seat of a bot that the arena starts, restarts and stops."""

from pathlib import Path

import trio

from zsir.v1 import referee_pb2 as pb
from zsir_arena.errors import BotError
from zsir_arena.launch.launch import Launch, LaunchOptions, SeatContext
from zsir_arena.launch.log import Log
from zsir_arena.launch.program import Program
from zsir_arena.referee.seat import Reply
from zsir_arena.system import Exit
from zsir_arena.text import duration

_DISMISSAL_SECONDS = 0.2


class LaunchedSeat:
    def __init__(
        self, program: Program, context: SeatContext, options: LaunchOptions, log: Log
    ) -> None:
        self.entrant = program.entrant
        self.takes_batches = False
        self.log: Path | None = log.path
        self._program = program
        self._context = context
        self._options = options
        self._log = log
        self._launch: Launch | None = None
        self._dismissed = False
        self._told_of_restart = False

    async def prepare(self) -> None:
        if self._launch:
            trouble = "it failed a turn" if self._dismissed else await self.await_ready()
            if not trouble:
                return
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
            raise BotError(
                self.entrant.name,
                f"was changed during the run ({changed.name}), so it cannot be started again as "
                "the same bot. If it writes that file itself, name it in its .zsirignore",
            )
        launch = self._launch = Launch(program, self._context, self._options, self._log)
        self._dismissed = False
        if trouble := await self.await_ready():
            await launch.stop(_DISMISSAL_SECONDS)
            raise BotError(self.entrant.name, f"did not start: {trouble}", self._log.last_output())
        hello = launch.session.hello
        if first and self._options.batches and hello and hello.stateless:
            self.takes_batches = True

    async def await_ready(self) -> str | None:
        """What is wrong, if the bot is not ready in time."""
        launch, session = self._launched, self._launched.session
        if not session.ready:
            launch.resume()
            with trio.move_on_after(self._options.ready_seconds):
                await session.wait_until(lambda: session.ready or session.fault)
            launch.pause()
        if session.fault:
            return session.fault.reason
        if session.ready:
            return None
        missing = "say Ready" if session.hello else "say Hello"
        hint = " (is each line flushed?)" if self._program.stdio else ""
        return f"it did not {missing} within {duration(self._options.ready_seconds)}{hint}"

    @property
    def _launched(self) -> Launch:
        assert self._launch, "a seat is prepared before it is used"
        return self._launch

    async def ask(self, turns: list[bytes], seconds: float) -> Reply:
        launch = self._launched
        launch.resume()
        try:
            return await launch.session.ask(turns, seconds)
        finally:
            launch.pause()

    def announce(self, message: pb.PlayResponse) -> None:
        self._launched.session.announce(message)

    def dismiss(self) -> None:
        self._dismissed = True

    async def close(self) -> Exit | None:
        """Let the bot finish its last hook and exit by itself. Says how it did, if it did."""
        if not self._launch:
            return None
        if self._dismissed:
            await self._launch.stop(_DISMISSAL_SECONDS)
        else:
            await self.await_ready()
            await self._launch.stop(self._options.exit_seconds)
        self._dismissed = True  # so that closing it again waits for nothing
        return self._launch.exit

    def last_output(self) -> str:
        return self._log.last_output()
