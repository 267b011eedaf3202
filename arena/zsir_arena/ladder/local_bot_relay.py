"""Plays a local bot on a ladder for `zsir connect`, by relaying between the two.

To the ladder the relay is a remote bot, and to the bot it is the referee.

So the bot never sees the account's token, needs no TLS, and may speak stdio.
"""

from collections.abc import Callable
from contextlib import closing
from functools import partial

import grpc
import trio

from zsir import MatchResult
from zsir.connection import Connection, Refused
from zsir.score import Score
from zsir.unparsed import parse_response
from zsir.v1 import referee_pb2 as pb
from zsir.wire import CALL_TO_WIRE, PROTOCOL_VERSION
from zsir_arena.bots.load import Loader
from zsir_arena.bots.spec import read_spec
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.notices import say
from zsir_arena.ladder.client import SILENCE, LadderClient
from zsir_arena.launch.program import Program
from zsir_arena.launch.seating import open_seating
from zsir_arena.referee.seat import Fault, Seat
from zsir_arena.scheduling.run_folder import new_log_folder

_SILENCE_SECONDS = 2.0
"""A bot that is leaving waits this long for a ladder that does not answer."""
_PROBE_SECONDS = 0.25
_READY, _LEAVE = pb.PlayRequest(ready=pb.Ready()), pb.PlayRequest(leave=pb.Leave())


def connect_bot(client: LadderClient, text: str, report: Callable[[str, Score], None]) -> None:
    """Play the bot until a signal comes, and then finish the match under way.

    At the end, `report` is called with the bot's name and score.
    """
    with Loader() as loader:
        (program,) = run_to_end(partial(loader.load, [read_spec(text)]))
        if not program.command:
            raise UsageError("a bot that you start yourself can dial the ladder directly.")
        relay = _Relay(client, program)
        try:
            run_to_end(relay.run, first_signal=relay.leave)
        finally:
            report(program.entrant.name, Score(relay.wins, relay.losses))


class _Relay:
    _bot: Seat

    def __init__(self, client: LadderClient, program: Program) -> None:
        self.wins = self.losses = 0
        self._client = client
        self._program = program
        name, version, params, *_ = program.entrant
        hello = pb.Hello(protocol_version=PROTOCOL_VERSION, token=client.token)
        hello.name, hello.version, hello.params_json = name, version, params
        hello.division = client.division
        self._connection = Connection(client.channel, hello)
        self._session_id = ""
        self._answered = pb.PlayRequest()
        self._match_id: str | None = None
        self._leaving = False
        self._staying = trio.CancelScope()

    def leave(self) -> None:
        """Leave after the match under way, or sooner if there is none or the ladder is silent."""
        say("Leaving after the match. Ctrl-C again forfeits it.")
        self._leaving = True
        self._stay_a_little()
        if self._connection.welcomed:
            self._send(_LEAVE)
        elif self._match_id is None:
            self._staying.cancel()

    def _send(self, message: pb.PlayRequest) -> None:
        self._connection.send(message.SerializeToString())

    def _stay_a_little(self) -> None:
        if self._leaving:
            self._staying.deadline = trio.current_time() + _SILENCE_SECONDS

    async def _probe(self) -> None:
        """While leaving, keep waiting for as long as the ladder answers health checks.

        Nothing else tells a ladder that waits for a slow opponent from one that has gone silent.
        """
        health = partial(self._client.health, _SILENCE_SECONDS)
        while True:
            await trio.sleep(_PROBE_SECONDS)
            waiting = self._leaving and self._connection.welcomed
            if (
                waiting
                and await trio.to_thread.run_sync(health, abandon_on_cancel=True) not in SILENCE
            ):
                self._stay_a_little()

    async def run(self) -> None:
        def broke(error: grpc.RpcError, failures: int) -> None:
            if not failures:
                say(f"Trying again until it answers: {self._client.explain(error)}")

        def receive() -> pb.PlayResponse | None:
            try:
                return next(messages, None)
            except Refused as refusal:
                raise ArenaError(self._client.explain(refusal.error)) from None

        messages = self._connection.messages(broke)
        logs = new_log_folder([self._program.entrant.name])
        async with open_seating(logs) as seating, trio.open_nursery() as nursery:
            (self._bot,) = seating.seat([self._program])
            say(f"Its output goes to {self._bot.log}")
            nursery.start_soon(self._probe)
            with self._staying, closing(self._connection):
                await self._bot.prepare()
                while message := await trio.to_thread.run_sync(receive, abandon_on_cancel=True):
                    self._stay_a_little()
                    await self._hear(message)
            nursery.cancel_scope.cancel()

    async def _hear(self, message: pb.PlayResponse) -> None:
        remembers = self._bot.remembers
        match message.WhichOneof("kind"):
            case "welcome":
                welcome, entrant = message.welcome, self._program.entrant
                if welcome.session_id != self._session_id:
                    self._session_id, self._answered = welcome.session_id, _READY
                    await self._abandon_match()
                say(f"{entrant.name} is connected. Ctrl-C leaves after the match.")
                self._send(_LEAVE if self._leaving else _READY)
            case "question":
                if message.question.number != self._answered.answer.number:
                    self._answered = await self._answer(message.question)
                self._send(self._answered)
            case "deal_end" if remembers:
                self._bot.announce(message.SerializeToString())
            case "match_end":
                result = MatchResult(parse_response(message.SerializeToString()).match_end)
                self._match_id = None
                if result.won:
                    self.wins += 1
                else:
                    self.losses += 1
                    if result.reason:
                        say(f"Match {result.match_id}: {result.reason}.")
                if remembers:
                    self._bot.announce(message.SerializeToString())
                self._program.refuse_an_edit()
                await self._bot.prepare()
                self._send(_READY)

    async def _answer(self, question: pb.Question) -> pb.PlayRequest:
        (turn,) = question.turns
        if self._match_id != turn.table.match_id:
            await self._abandon_match()
        self._match_id = turn.table.match_id
        try:
            seconds = (turn.move_time_ms + turn.reserve_ms) / 1000
            choices, _ = await self._bot.ask([turn.SerializeToString()], seconds)
            ((move, call, note, error, values),) = choices
        except Fault as fault:
            self._bot.dismiss()
            move, call, note, values = "", None, "", {}
            error = f"{fault.reason}\n{fault.detail}"
        if error:
            say(error.rstrip())
        choice = pb.Choice(
            move=move, call=CALL_TO_WIRE[call], note=note, error=error, values=values
        )
        return pb.PlayRequest(answer=pb.Answer(number=question.number, choices=[choice]))

    async def _abandon_match(self) -> None:
        """Forget a match whose end will never come, and restart a bot that remembers it."""
        if self._match_id is not None and self._bot.remembers:
            self._bot.dismiss()
            await self._bot.prepare()
        self._match_id = None
