"""The seat of a bot that dials in, at a match or on a ladder. The arena cannot restart it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

import trio

from zsir_arena.common.identity import Entrant
from zsir_arena.common.text import duration
from zsir_arena.referee.seat import Reply
from zsir_arena.transport.link import Status
from zsir_arena.transport.session import READY_SECONDS, Session


@dataclass(eq=False)
class RemoteSeat:
    entrant: Entrant
    _await_bot: Callable[["RemoteSeat"], Awaitable[None]]
    """This is called before each match. It waits until the bot is ready, or raises."""
    session: Session
    _ready_seconds: float = READY_SECONDS
    takes_batches = False
    remembers = True
    log: Path | None = None

    async def prepare(self) -> None:
        await self._await_bot(self)
        self.session.fault = None  # whatever it did between matches forfeits none

    async def await_ready(self, unless: Callable[[], object] = lambda: False) -> str | None:
        """Wait until the bot's present connection is ready.

        If it is not in time, say what is wrong.
        """
        session, link = self.session, self.session.link
        with trio.move_on_after(self._ready_seconds):
            await session.wait_until(
                lambda: session.ready or not link or session.link is not link or unless()
            )
            return None if session.ready else "it left"
        late = f"did not say Ready within {duration(self._ready_seconds)}"
        session.hang_up(Status.DEADLINE_EXCEEDED, late)
        return f"it {late}"

    async def ask(self, turns: list[bytes], seconds: float, values_wanted: bool = False) -> Reply:
        return await self.session.ask(turns, seconds, values_wanted)

    def announce(self, *endings: bytes) -> None:
        self.session.announce(*endings)

    def dismiss(self) -> None:
        """It is not ours to replace, and it says Ready when it is in order again."""

    async def close(self) -> None:
        self.session.hang_up()
