"""The seat of a bot that dials in. The arena cannot restart it, so it waits for it."""

from collections.abc import Callable
from pathlib import Path

import trio

from zsir.v1 import referee_pb2 as pb
from zsir_arena.referee.seat import Entrant, Reply
from zsir_arena.text import duration
from zsir_arena.transport.link import Status
from zsir_arena.transport.session import Session

_PATIENCE_SECONDS = 2.0


class RemoteSeat:
    entrant = Entrant("remote")
    log: Path | None = None

    def __init__(
        self,
        session: Session,
        introduce: Callable[[pb.Hello], Entrant],
        invite: Callable[[], None],
        ready_seconds: float,
    ) -> None:
        """`invite` tells the user how to connect a bot, whenever one is wanted."""
        self._session = session
        self._introduce = introduce
        self._invite = invite
        self._ready_seconds = ready_seconds

    async def prepare(self) -> None:
        session = self._session
        while not session.ready:
            if not session.link:
                with trio.move_on_after(_PATIENCE_SECONDS if session.hello else 0):
                    await session.wait_until(lambda: session.link)
            if not session.link:
                self._invite()
                await session.wait_until(lambda: session.link)
            await self.await_ready()
        session.fault = None  # whatever it did between matches forfeits none
        if session.hello and self.entrant is RemoteSeat.entrant:
            self.entrant = self._introduce(session.hello)

    async def await_ready(self) -> str | None:
        """What is wrong, if the bot's present connection is not ready in time."""
        session, link = self._session, self._session.link
        with trio.move_on_after(self._ready_seconds):
            await session.wait_until(lambda: session.ready or not link or session.link is not link)
            return None if session.ready else "it left"
        late = f"did not say Ready within {duration(self._ready_seconds)}"
        session.hang_up(Status.DEADLINE_EXCEEDED, f"This bot {late}.")
        return f"it {late}"

    async def ask(self, turns: list[bytes], seconds: float) -> Reply:
        return await self._session.ask(turns, seconds)

    def announce(self, message: pb.PlayResponse) -> None:
        self._session.announce(message)

    def dismiss(self) -> None:
        """It is not ours to replace, and it says Ready when it is in order again."""

    async def close(self) -> None:
        self._session.hang_up()
