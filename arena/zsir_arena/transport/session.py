"""Holds the referee's half of the conversation with one bot, which may outlive a connection."""

import json
import secrets
from collections.abc import Callable, Mapping
from typing import Any

import trio

from zsir import Ending
from zsir.cache import Cache
from zsir.dealer import is_match_end
from zsir.pieces import header
from zsir.unparsed import parser
from zsir.v1 import referee_pb2 as pb
from zsir.wire import CALL_FROM_WIRE
from zsir_arena.common.text import duration
from zsir_arena.referee.seat import BrokenProtocol, Choice, Fault, Reply
from zsir_arena.transport.link import Link, Refusal, Status

READY_SECONDS = 30.0
"""A bot has this long to load, and to tidy up after each match."""

# An answer is judged by when it arrived. This is how long past the deadline the referee waits for
# one that is still on its way from the transport's thread.
_HANDOVER_SECONDS = 0.05
# A trip through trio costs more than a quick bot's move, so such a bot's reply is waited for in
# place. Other tasks then get their turn this often.
_YIELD_SECONDS = 0.005
_LAST_NUMBER = 2**31 - 1
_TURN = header(pb.Question, "turns")
_VALUES_WANTED = pb.Question(values_wanted=True).SerializeToString()
_QUESTION = header(pb.PlayResponse, "question")
_parse_answer = parser(pb.Answer)
_LONGEST_KEPT_CHOICE = 256


def _read_choice(encoded: bytes) -> Choice:
    choice = pb.Choice.FromString(encoded)
    if choice.call not in CALL_FROM_WIRE:
        raise Refusal(Status.INVALID_ARGUMENT, f"made the unknown call {choice.call}")
    return choice.move, CALL_FROM_WIRE[choice.call], choice.note, choice.error, dict(choice.values)


_kept_choice = Cache(_read_choice).__getitem__  # most choices repeat an earlier one


class _OpenQuestion:
    __slots__ = ("message", "reply", "started", "turns")

    def __init__(self, message: bytes, turns: int, started: float) -> None:
        self.message = message
        self.turns = turns
        self.started = started
        self.reply: Reply | None = None

    def sent(self, at: float) -> None:
        self.started = at


class Session:
    def __init__(self, params: Mapping[str, Any]) -> None:
        self.token = secrets.token_hex(16)
        self.id = ""
        self.hello: pb.Hello | None = None
        self.link: Link | None = None
        self.fault: Fault | None = None
        """This is set when the bot breaks the protocol or exits, and fails the next question."""
        self.leaving = self.has_been_ready = False
        self._params_json = json.dumps(params)
        self._readies_owed = 0
        self._number = 0
        self._numbered = pb.Question()
        self._question: _OpenQuestion | None = None
        self._unsent: list[bytes] = []
        """These endings go out with the next question, or when the bot is connected again."""
        self._quick = False
        self._yielded = 0.0
        self._waiting = trio.lowlevel.ParkingLot()

    # What the referee does.

    @property
    def ready(self) -> bool:
        return self.link is not None and not self._readies_owed

    async def wait_until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._waiting.park()

    def changed(self) -> None:
        """Wake the tasks that wait on this session, so that they check their conditions again."""
        if self._waiting:
            self._waiting.unpark_all()

    def receive_if_quick(self) -> None:
        if self._quick and self.link:
            self.link.receive_briefly()

    async def ask(self, turns: list[bytes], seconds: float, values_wanted: bool = False) -> Reply:
        self._numbered.number = self._number = self._number % _LAST_NUMBER + 1
        pieces = [self._numbered.SerializeToString()]
        if values_wanted:
            pieces.append(_VALUES_WANTED)
        for turn in turns:
            pieces += _TURN[len(turn)], turn
        body = b"".join(pieces)
        message = _QUESTION[len(body)] + body
        question = self._question = _OpenQuestion(message, len(turns), trio.current_time())
        try:
            if link := self.link:
                messages, self._unsent = [*self._unsent, message], []
                link.send(messages, question.sent)
                if self._quick:
                    link.receive_briefly()
            if not question.reply:
                await self._await_reply(question, seconds)
            elif question.started - self._yielded > _YIELD_SECONDS:
                await trio.lowlevel.checkpoint()
                self._yielded = trio.current_time()
        finally:
            self._question = None
        reply = question.reply
        if reply:
            _, think_seconds = reply
            if think_seconds <= seconds:
                self._quick = link is not None and think_seconds < link.quick_seconds
                return reply
        if self.fault:
            raise self.fault
        if not self.link and not reply:
            raise Fault(Ending.DISCONNECT, "it was disconnected until its time ran out")
        raise Fault(Ending.TIMEOUT, f"it did not answer within the {duration(seconds)} it had")

    async def _await_reply(self, question: _OpenQuestion, seconds: float) -> None:
        while not question.reply and not self.fault:
            deadline = question.started + seconds  # it moves when the question really leaves
            late = trio.current_time() >= deadline
            with trio.move_on_at(trio.current_time() + _HANDOVER_SECONDS if late else deadline):
                await self._waiting.park()
            if late and trio.current_time() >= question.started + seconds + _HANDOVER_SECONDS:
                return

    def announce(self, *endings: bytes) -> None:
        if not self.link:
            self._unsent += endings
        elif endings:
            self._readies_owed += sum(map(is_match_end, endings))
            self.link.send(endings)

    def announce_with_next_question(self, endings: list[bytes]) -> None:
        """No Ready is waited for, since the answer shows that the bot has dealt with them."""
        self._unsent += endings

    def fail(self, fault: Fault) -> None:
        self.fault = self.fault or fault
        self.changed()

    def hang_up(self, status: Status = Status.OK, reason: str = "") -> None:
        if self.link:
            self.link.close(status, reason)
        self.link = None
        self.changed()

    # What the bot does.

    def attach(self, link: Link, hello: pb.Hello) -> None:
        resumed = bool(self.id) and secrets.compare_digest(
            hello.session_id.encode(), self.id.encode()
        )
        if self.link and not resumed:
            raise Refusal(Status.ALREADY_EXISTS, "used the token of a bot that is still connected")
        if self.hello and (hello.name, hello.version) != (self.hello.name, self.hello.version):
            raise Refusal(
                Status.FAILED_PRECONDITION,
                "has another name or version than the bot that began this run; start a new run",
            )
        self.hang_up(Status.ABORTED, "sent a later Hello, which replaced this stream")
        if not resumed:
            self.id, self.leaving = secrets.token_hex(16), False
            self._unsent.clear()  # a new process has no use for the ends of matches it never saw
        self.link = link
        self.hello = self.hello or hello
        self._readies_owed = 1
        welcome = pb.Welcome(session_id=self.id, params_json=self._params_json)
        missed, self._unsent = self._unsent, []
        self._readies_owed += sum(map(is_match_end, missed))
        messages = [pb.PlayResponse(welcome=welcome).SerializeToString(), *missed]
        if self._question and not self._question.reply:
            messages.append(self._question.message)
        link.send(messages)
        self.changed()

    def receive(self, message: pb.PlayRequest, at: float) -> None:
        match message.WhichOneof("kind"):
            case "answer":
                self._receive_answer(message.answer, at)
            case "ready":
                self._readies_owed = max(0, self._readies_owed - 1)
                self.has_been_ready = True
            case "leave":
                self.leaving = True
            case "hello":
                raise Refusal(Status.INVALID_ARGUMENT, "sent a second Hello")
            case _:
                raise Refusal(Status.INVALID_ARGUMENT, "sent an empty message")
        self.changed()

    def _receive_answer(self, answer: pb.Answer, at: float) -> None:
        question = self._question
        if not question or question.reply:
            return  # late, or repeated after a reconnection
        if answer.number != self._number:
            if 0 < answer.number < self._number:
                return
            raise Refusal(
                Status.INVALID_ARGUMENT,
                f"answered question {self._number} with the number {answer.number}",
            )
        given = _parse_answer(answer.SerializeToString()).choices[:]
        if len(given) != question.turns:
            raise Refusal(
                Status.INVALID_ARGUMENT,
                f"gave {len(given)} choices for a question with {question.turns} turns",
            )
        read = _kept_choice if max(map(len, given)) <= _LONGEST_KEPT_CHOICE else _read_choice
        think_seconds = at - question.started if at > question.started else 0.0
        question.reply = [*map(read, given)], think_seconds

    def detach(self, refusal: Refusal | None) -> None:
        if refusal:
            self.fail(BrokenProtocol(Ending.ILLEGAL, f"it {refusal.reason}"))
        self.link = None
        self.changed()
