"""The seat of a bot that dials in. The arena cannot restart it, so it waits for it."""

from collections.abc import Callable
from pathlib import Path

import trio

from zsir.v1 import referee_pb2 as pb
from zsir_arena.referee.seat import Entrant, Reply
from zsir_arena.text import duration
from zsir_arena.transport.link import Status
from zsir_arena.transport.session import READY_SECONDS, Session

_PATIENCE_SECONDS = 2.0


class RemoteSeat:
    entrant = Entrant("remote")
    log: Path | None = None

    def __init__(
        self,
        session: Session,
        introduce: Callable[[pb.Hello], Entrant],
        invite: Callable[[], None],
    ) -> None:
        """`invite` tells the user how to connect a bot, whenever one is wanted."""
        self._session = session
        self._introduce = introduce
        self._invite = invite

    async def prepare(self) -> None:
        session = self._session
        while not session.ready:
            if not session.link:
                with trio.move_on_after(_PATIENCE_SECONDS if session.hello else 0):
                    await session.wait_until(lambda: session.link)
            if not session.link:
                self._invite()
                await session.wait_until(lambda: session.link)
            await self._await_ready()
        session.fault = None  # whatever it did between matches forfeits none
        if session.hello and self.entrant is RemoteSeat.entrant:
            self.entrant = self._introduce(session.hello)

    async def _await_ready(self) -> None:
        session, link = self._session, self._session.link
        with trio.move_on_after(READY_SECONDS):
            await session.wait_until(lambda: session.ready or session.link is not link)
            return
        session.hang_up(
            Status.DEADLINE_EXCEEDED, f"This bot did not say Ready in {duration(READY_SECONDS)}."
        )

    async def ask(self, turns: list[bytes], seconds: float) -> Reply:
        return await self._session.ask(turns, seconds)

    def announce(self, message: pb.PlayResponse) -> None:
        self._session.announce(message)

    def dismiss(self) -> None:
        """It is not ours to replace, and it says Ready when it is in order again."""

    async def close(self) -> None:
        self._session.hang_up()
