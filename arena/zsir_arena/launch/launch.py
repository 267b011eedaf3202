"""One launch of a bot: a process, with a session and a token that no other launch has."""

import json
import os
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, ExitStack, nullcontext
from dataclasses import dataclass

import trio
from google.protobuf.message import Message

from zsir import Ending
from zsir.v1 import referee_pb2 as pb
from zsir_arena.launch.log import Log
from zsir_arena.launch.process import ProcessIO, Runner, Running, run_unsandboxed
from zsir_arena.launch.program import Program
from zsir_arena.referee.seat import Fault
from zsir_arena.system import Exit
from zsir_arena.transport.router import Router
from zsir_arena.transport.session import READY_SECONDS
from zsir_arena.transport.stdio import StdioLink

EXIT_SECONDS = 2.0
"""For a bot to save its work at the end of a run."""
_LAST_WORDS_SECONDS = 0.2


@dataclass(frozen=True)
class SeatContext:
    """What the seats of a run share."""

    router: Router
    address: str
    nursery: trio.Nursery
    say: Callable[[str], None]


@dataclass(frozen=True)
class LaunchOptions:
    run: Runner = run_unsandboxed
    ready_seconds: float = READY_SECONDS
    exit_seconds: float = EXIT_SECONDS
    batches: bool = True
    """For a bot that says it is stateless."""
    spoken: type[Message] = pb.PlayResponse
    loading: AbstractAsyncContextManager[object] = nullcontext()  # noqa: RUF009  # it has no state
    """Held while a bot starts."""


class Launch:
    def __init__(
        self, program: Program, context: SeatContext, options: LaunchOptions, log: Log
    ) -> None:
        self.session = context.router.open_session(program.params)
        self.exit: Exit | None = None
        """How it ended, if it did so by itself."""
        self._router = context.router
        self._running: Running | None = None
        self._life = trio.CancelScope()
        self._gone = trio.Event()
        context.nursery.start_soon(self._live, program, context.address, options, log)

    async def _live(self, program: Program, address: str, options: LaunchOptions, log: Log) -> None:
        session = self.session
        environment = {
            "ZSIR_ADDRESS": address,
            "ZSIR_INSECURE": "1",  # it is on this machine, whatever the address or ZSIR_CA says
            "ZSIR_TOKEN": session.token,
            "ZSIR_PARAMS": json.dumps(program.params),
        }
        with ExitStack() as finish, ExitStack() as handed_over:
            finish.callback(self._gone.set)
            finish.callback(self._router.close_session, session)
            pipes = None
            if program.stdio:
                link = StdioLink(self._router, session, log.write, options.spoken)
                pipes = link.bot_ends
                for pipe in pipes:
                    handed_over.callback(os.close, pipe)
            async with options.run(program, ProcessIO(environment, log.write, pipes)) as running:
                handed_over.close()
                self._running = running
                with self._life:
                    self.exit = await running.ended()
            if self.exit:
                # An answer that it sent just before it exited still counts.
                with trio.move_on_after(_LAST_WORDS_SECONDS):
                    await session.wait_until(lambda: not session.link)
                session.fail(Fault(Ending.CRASH, f"it {self.exit}", log.last_output()))

    def pause(self) -> None:
        if self._running:
            self._running.pause()

    def resume(self) -> None:
        if self._running:
            self._running.resume()

    async def stop(self, grace_seconds: float) -> None:
        self.resume()
        self._router.close_session(self.session)
        self._life.deadline = min(self._life.deadline, trio.current_time() + grace_seconds)
        await self._gone.wait()
