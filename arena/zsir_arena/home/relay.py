"""Plays a local bot on a ladder, as the ladder's guest and the bot's referee.

So the bot never sees the account's token, needs no TLS, and may speak stdio.
"""

import queue
from collections.abc import Callable

import grpc
import trio

from zsir import MatchResult
from zsir.v1 import referee_pb2 as pb
from zsir.wire import CALL_TO_WIRE, SERVICE
from zsir_arena.errors import ArenaError
from zsir_arena.home.server import Server
from zsir_arena.referee.seat import Fault, Seat

_PASSING = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)
# After a broken connection these pass too: the ladder may not have seen the old stream die.
_PASSING_LATER = (*_PASSING, grpc.StatusCode.ALREADY_EXISTS, grpc.StatusCode.INTERNAL)
_LONGEST_PAUSE_SECONDS = 3.0
_SILENCE_SECONDS = 2.0
"""How long a bot that is leaving waits for a ladder that does not answer."""
_PROBE_SECONDS = 0.25
_READY, _LEAVE = pb.PlayRequest(ready=pb.Ready()), pb.PlayRequest(leave=pb.Leave())


class Relay:
    def __init__(
        self, server: Server, hello: pb.Hello, bot: Seat, say: Callable[[str], None]
    ) -> None:
        self.wins = self.losses = 0
        self._server = server
        self._hello = hello
        self._bot = bot
        self._say = say
        self._outbox: queue.SimpleQueue[pb.PlayRequest | None] = queue.SimpleQueue()
        self._answered = pb.PlayRequest()
        self._match_id: str | None = None
        self._leaving = False
        self._connected = False
        self._staying = trio.CancelScope()

    def leave(self) -> None:
        """After the match under way, if there is one and the ladder is there to finish it."""
        self._leaving = True
        self._stay_a_little()
        if self._connected:
            self._outbox.put(_LEAVE)
        elif self._match_id is None:
            self._staying.cancel()

    def _stay_a_little(self) -> None:
        if self._leaving:
            self._staying.deadline = trio.current_time() + _SILENCE_SECONDS

    async def _probe(self, channel: grpc.Channel) -> None:
        """Only this tells a ladder that waits for a slow opponent from one that has gone silent."""
        check: grpc.UnaryUnaryMultiCallable[bytes, bytes]
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        while True:
            await trio.sleep(_PROBE_SECONDS)
            if self._leaving and self._connected:
                try:
                    await trio.to_thread.run_sync(check, b"", abandon_on_cancel=True)
                except grpc.RpcError as error:
                    if error.code() in _PASSING:  # any other is an answer, as from a proxy
                        continue
                self._stay_a_little()

    async def run(self) -> None:
        pause = 0.0
        with self._staying:
            await self._bot.prepare()
            while error := await self._visit():
                if error.code() not in (_PASSING_LATER if self._hello.session_id else _PASSING):
                    raise ArenaError(self._server.explain(error))
                if self._connected or not pause:
                    self._say(f"Trying again until it answers: {self._server.explain(error)}")
                pause = 0.05 if self._connected else min(2 * pause + 0.05, _LONGEST_PAUSE_SECONDS)
                self._connected = False
                if self._leaving and self._match_id is None:
                    return
                await trio.sleep(pause)

    async def _visit(self) -> grpc.RpcError | None:
        outbox = self._outbox = queue.SimpleQueue()
        outbox.put(pb.PlayRequest(hello=self._hello))
        with self._server.channel() as channel:
            play = channel.stream_stream(
                f"/{SERVICE}/Play", pb.PlayRequest.SerializeToString, pb.PlayResponse.FromString
            )
            stream = play(iter(outbox.get, None))

            def receive() -> pb.PlayResponse | None:
                return next(stream, None)

            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._probe, channel)
                try:
                    while message := await trio.to_thread.run_sync(receive, abandon_on_cancel=True):
                        self._stay_a_little()
                        await self._hear(message)
                except grpc.RpcError as error:
                    return error
                finally:
                    outbox.put(None)
                    nursery.cancel_scope.cancel()
        return None

    async def _hear(self, message: pb.PlayResponse) -> None:
        remembers = not self._bot.entrant.takes_batches
        match message.WhichOneof("kind"):
            case "welcome":
                if message.welcome.session_id != self._hello.session_id:
                    self._hello.session_id, self._answered = message.welcome.session_id, _READY
                    await self._abandon_match()
                self._connected = True
                self._say(f"{self._hello.name} is connected. Ctrl-C leaves after the match.")
                self._outbox.put(_LEAVE if self._leaving else _READY)
            case "question":
                if message.question.number != self._answered.answer.number:
                    self._answered = await self._answer(message.question)
                self._outbox.put(self._answered)
            case "deal_end" if remembers:
                self._bot.announce(message)
            case "match_end":
                result, self._match_id = MatchResult(message.match_end), None
                self.wins, self.losses = self.wins + result.won, self.losses + (not result.won)
                if result.reason and not result.won:
                    self._say(f"Match {result.match_id}: {result.reason}.")
                if remembers:
                    self._bot.announce(message)
                await self._bot.prepare()
                self._outbox.put(_READY)

    async def _answer(self, question: pb.Question) -> pb.PlayRequest:
        (turn,) = question.turns
        if self._match_id != turn.table.match_id:
            await self._abandon_match()
        self._match_id = turn.table.match_id
        try:
            seconds = (turn.move_time_ms + turn.reserve_ms) / 1000
            ((move, call, note, error),) = (
                await self._bot.ask([turn.SerializeToString()], seconds)
            ).choices
        except Fault as fault:
            self._bot.dismiss()
            move, call, note, error = "", None, "", f"{fault.reason}\n{fault.detail}"
        if error:
            self._say(error.rstrip())
        choice = pb.Choice(move=move, call=CALL_TO_WIRE[call], note=note, error=error)
        return pb.PlayRequest(answer=pb.Answer(number=question.number, choices=[choice]))

    async def _abandon_match(self) -> None:
        """Its end will never come, so a bot with a memory starts afresh."""
        if self._match_id is not None and not self._bot.entrant.takes_batches:
            self._bot.dismiss()
            await self._bot.prepare()
        self._match_id = None
