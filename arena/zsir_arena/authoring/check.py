"""Leads a bot through the protocol, and says what it got wrong and how to mend it."""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import NamedTuple

import trio

from zsir import Ending
from zsir.v1 import referee_pb2 as pb
from zsir_arena.authoring import situations
from zsir_arena.authoring.situations import (
    LaterResponse,
    Situation,
    unknown_message,
    with_unknown_fields,
)
from zsir_arena.bots.load import Loader
from zsir_arena.bots.spec import read_spec
from zsir_arena.common.causes import cause_in
from zsir_arena.common.clock import Clock
from zsir_arena.common.errors import BotError, UsageError
from zsir_arena.common.failure import Failure, FailureKind
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.text import duration
from zsir_arena.launch.launched_seat import EXIT_SECONDS, LaunchedSeat, LaunchOptions
from zsir_arena.launch.resource_use import ResourceUse
from zsir_arena.launch.sandbox.sandbox import Sandbox
from zsir_arena.launch.seating import BotSeat, open_seating
from zsir_arena.referee.seat import BrokenProtocol, Choice, Fault, Reply
from zsir_arena.referee.solo_match import SoloMatch
from zsir_arena.stats.think_times import ThinkTimes
from zsir_arena.transport.address import listen_address
from zsir_arena.transport.json_writer import as_json
from zsir_arena.workers.jobs import Report
from zsir_arena.workers.kept_bots import KeptBots, worker_seating

_HELLO = "hello"
_BATCH = 12
_ROUND_SECONDS = 0.5  # so that a slow thinker plays only one match a round
_HELLO_FIX = (
    "With the Python SDK, get as far as zsir.run(act). Otherwise send a Hello with "
    "protocol_version 1: over gRPC to ZSIR_ADDRESS with ZSIR_TOKEN, or as a line on stdout if "
    'bot.toml says protocol = "stdio". Answer the Welcome with Ready.'
)
_READY_FIX = "Say Ready soon after each Welcome and MatchEnd. In Python, let match_over return."
_TIME_FIX = "Answer every Question within its move time. Over stdio, flush after each line."
_BATCH_FIX = (
    "Do not say stateless if it remembers anything, such as the cards seen. Otherwise give one "
    "choice for each turn, in order, from that turn alone: seed any randomness from its random "
    "seed and move number."
)
_INTERLEAVED_FIX = (
    "Keep all that it remembers in the value for that match (in Python, in self), and nothing in a "
    "global or a class attribute. Seed any randomness from the turn's random seed and move number, "
    "and stop a search by a count and not by the time. Otherwise do not say interleaved."
)
_MESSAGE_FIX = "Send only the messages that docs/protocol.md shows, each when it is due."
_LIMIT_FIX = "Keep within the sandbox's limits. zsir check --sandbox tries them on your machine."
_SIGNAL_FIX = "Find where it was when the signal came, as with a debugger or its own output."
_EXIT_FIX = "Exit with status 0 when the stream ends with OK, or at the end of stdin."


class Finding(NamedTuple):
    """A finding says how the bot did in one situation. If it passed, `trouble` is empty."""

    situation: str
    trouble: str = ""
    fix: str = ""
    sent: str = ""
    detail: str = ""
    broke_protocol: bool = False
    failure_to_start: Failure | None = None

    @property
    def cause(self) -> str:
        """This is the same for all findings that one change would mend."""
        if self.broke_protocol:
            return self.trouble
        return cause_in(self.detail) or f"{self.situation}: {self.trouble}"

    @property
    def advice(self) -> str:
        # Where its own code says what failed, advice on the protocol would mislead.
        cause = cause_in(self.detail)
        fix = f"Fix: mend {cause}." if cause else f"Fix: {self.fix}"
        return f"It was sent {self.sent}\n{fix}" if self.sent else fix

    @property
    def explanation(self) -> str:
        return f"{self.detail.rstrip()}\n{self.advice}".lstrip("\n")

    def as_error(self, name: str) -> BotError:
        """Give the error that keeps the bot with this name out of a contest."""
        if failure := self.failure_to_start:
            kind, trouble = failure.kind, failure.trouble
        else:
            kind = FailureKind.CHECK
            trouble = f'failed the check "{self.situation}": {self.trouble}'
        return BotError(name, trouble, self.detail, self.advice, kind)


class _Repeat(NamedTuple):
    """A match is played again, beside the turns and choices that are left from its first time."""

    match: SoloMatch
    situation: Situation
    answered: list[tuple[bytes, Choice]]

    def reach_turn(self) -> bool:
        """Move for the other seats up to the bot's turn, and say whether it has one."""
        while not self.match.result and self.match.to_move != self.situation.seat:
            self.match.make(self.situation.others(self.match.view))
        return not self.match.result


@dataclass
class Checker:
    _bot: BotSeat
    _clock: Clock
    _report: Callable[[Finding], None]
    _format: Format | None = None
    """With a contest's format, only what loses matches there is tested, up to the first failure."""
    think_times: ThinkTimes = field(default_factory=ThinkTimes)
    _failed = False
    _matches = 0
    _sent = ""

    @property
    def thorough(self) -> bool:
        return not self._format

    async def check(self) -> None:
        if not await self._try(_HELLO, _HELLO_FIX, self._bot.prepare):
            return
        plain = situations.PLAIN
        if self._format:
            plain = situations.of_format(self._format.players, self._format.target)
        for situation in plain:
            await self._try(situation.name, situation.fix, partial(self._play, situation))
        second, unknown = situations.SECOND_MATCH, situations.UNKNOWN_FIELDS
        await self._try(second.name, second.fix, self._play_twice)
        if not self.thorough:
            return
        await self._try(unknown.name, unknown.fix, self._speak_a_later_version)
        if self._bot.takes_batches and self._bot.remembers:
            await self._try("the same answers when interleaved", _INTERLEAVED_FIX, self._interleave)
        elif self._bot.takes_batches:
            await self._try("the same answers in a batch", _BATCH_FIX, self._batch)
        if isinstance(self._bot, LaunchedSeat):
            await self._try("a clean exit", _EXIT_FIX, self._exit)

    async def _try(self, name: str, fix: str, test: Callable[[], Awaitable[object]]) -> bool:
        if self._failed and not self.thorough:
            return False
        self._sent = ""
        try:
            await self._bot.prepare()
            await test()
        except BotError as error:
            self._report(self._finding_of_error(name, error.failure))
        except Fault as fault:
            self._report(self._finding_of_fault(name, fault, fix))
        else:
            self._report(Finding(name))
            return True
        self._failed = True
        self._bot.dismiss()
        return False

    def _finding_of_error(self, name: str, failure: Failure) -> Finding:
        at_the_start = name == _HELLO
        fix = self._fix_for_its_end() or (_HELLO_FIX if at_the_start else _READY_FIX)
        finding = Finding(name, f"it {failure.trouble}", fix, detail=failure.output)
        return finding._replace(failure_to_start=failure) if at_the_start else finding

    def _finding_of_fault(self, name: str, fault: Fault, fix: str) -> Finding:
        if isinstance(fault, BrokenProtocol):
            return Finding(
                name, fault.reason, _MESSAGE_FIX, detail=fault.detail, broke_protocol=True
            )
        if fault.ending is Ending.TIMEOUT:
            fix = _TIME_FIX
        return Finding(name, fault.reason, self._fix_for_its_end() or fix, self._sent, fault.detail)

    def _fix_for_its_end(self) -> str | None:
        """A bot that was killed has not misread its turn, so advice on the turn would mislead."""
        ended = self._bot.exit if isinstance(self._bot, LaunchedSeat) else None
        if ended and ended.stopped_for:
            return _LIMIT_FIX
        return _SIGNAL_FIX if ended and ended.status < 0 else None

    async def _ask(self, turns: list[bytes], seconds: float) -> Reply:
        shown = as_json(pb.Turn.FromString(turns[0]))
        self._sent = (
            f"{len(turns)} turns in one question" if len(turns) > 1 else f"the turn {shown}"
        )
        choices, took = await self._bot.ask(turns, seconds)
        if len(turns) == 1:
            self.think_times.add({int(took * 1e6): 1})
        return choices, took

    def _match(self, situation: Situation) -> SoloMatch:
        self._matches += 1
        return SoloMatch(situation.dealer(self._matches), self._clock, self._bot, situation.seat)

    async def _play(
        self, situation: Situation, dress: Callable[[bytes], bytes] = bytes, keep: bool = False
    ) -> list[tuple[bytes, Choice]]:
        """Play a match in this situation, and give the bot's turns and its choices.

        Unless `keep`, the next situation gets a fresh process, so that it fails by itself.
        """
        match, reached, answered = self._match(situation), False, []
        while not match.result:
            view = match.view
            if view.seat != situation.seat:
                if reached:
                    match.forfeit(Fault(Ending.DISCONNECT, "it has seen enough"))
                else:
                    match.make(situation.others(view))
                continue
            try:
                turn = dress(match.turn())
                (choice,), took = await self._ask([turn], match.clock.allowance_seconds)
                answered.append((turn, choice))
                match.play(choice, int(took * 1e6))
            except Fault as fault:
                match.forfeit(fault)
                raise
            reached = reached or bool(situation.reached(view))
        if self.thorough and not keep and self._bot.remembers:
            self._bot.dismiss()
        return answered

    async def _play_twice(self) -> None:
        first, second = situations.FIRST_MATCH, situations.SECOND_MATCH
        if self._format:
            first = first.in_format(self._format.players, self._format.target)
            second = second.in_format(self._format.players, self._format.target)
        await self._play(first, keep=True)
        if not self._bot.remembers:  # it hears of no end but that of a match it forfeits
            self._match(first).forfeit(Fault(Ending.TIMEOUT, "this is a drill"))
        self._sent = "a MatchEnd"
        if trouble := await self._bot.await_ready():
            output = self._bot.last_output() if isinstance(self._bot, LaunchedSeat) else ""
            raise Fault(Ending.CRASH, trouble, output)
        await self._play(second)

    async def _speak_a_later_version(self) -> None:
        self._bot.announce(unknown_message())
        try:
            await self._play(situations.UNKNOWN_FIELDS, with_unknown_fields)
        finally:
            self._sent = 'a message of the unknown kind "from_a_later_version", and then a turn '
            self._sent += "with a field of that name"

    async def _batch(self) -> None:
        """Ask every turn of some matches again, mixed up, once the bot has seen them all.

        A memory shows best while it is filling, so each round has a fresh process. Answers are
        compared within one process, as even the order of a set may differ in the next.
        """
        for tables in situations.BATCH_ROUNDS:
            self._bot.dismiss()
            await self._bot.prepare()
            answered: list[tuple[bytes, Choice]] = []
            enough = trio.current_time() + _ROUND_SECONDS
            for situation in tables:
                answered += await self._play(situation)
                if trio.current_time() > enough:
                    break
            Random(0).shuffle(answered)
            for start in range(0, len(answered), _BATCH):
                await self._ask_again(answered[start : start + _BATCH])

    async def _interleave(self) -> None:
        """Play some matches one by one, and then again all at once, in one process a round."""
        for tables in situations.BATCH_ROUNDS:
            self._bot.dismiss()
            await self._bot.prepare()
            again: list[_Repeat] = []
            enough = trio.current_time() + _ROUND_SECONDS
            for situation in tables:
                answered = await self._play(situation, keep=True)
                await self._bot.prepare()
                dealer = situation.dealer(self._matches)
                match = SoloMatch(dealer, self._clock, self._bot, situation.seat)
                again.append(_Repeat(match, situation, answered))
                if len(again) > 1 and trio.current_time() > enough:
                    break
            while due := [repeat for repeat in again if repeat.reach_turn()]:
                answered = [repeat.answered.pop(0) for repeat in due]
                await self._ask_again(answered)
                for repeat, (_, choice) in zip(due, answered, strict=True):
                    repeat.match.play(choice, 0)
            if len(again) < len(tables):  # a slow thinker gets one round
                return

    async def _ask_again(self, answered: list[tuple[bytes, Choice]]) -> None:
        turns = [turn for turn, _ in answered]
        choices, _ = await self._ask(turns, self._clock.allowance_seconds * len(turns))
        for (turn, alone), together in zip(answered, choices, strict=True):
            if alone[:2] != together[:2]:
                self._sent = f"the turn {as_json(pb.Turn.FromString(turn))}"
                said = [f"{move}/{call}" if call else move for move, call, *_ in (alone, together)]
                reason = "it answered {!r} in its match, but {!r} in a batch".format(*said)
                raise Fault(Ending.ILLEGAL, reason, together[3])

    async def _exit(self) -> None:
        assert isinstance(self._bot, LaunchedSeat)
        self._sent = "the end of the stream"
        ended = await self._bot.close()
        if not ended or not ended.clean:
            how = ended or f"was still running {duration(EXIT_SECONDS)} later"
            raise Fault(Ending.CRASH, f"it {how}", self._bot.last_output())


class Checked(NamedTuple):
    name: str
    think_times: ThinkTimes
    resource_use: ResourceUse | None
    """This is None unless the bot started in the sandbox."""


def check_bot(
    text: str,
    clock: Clock,
    listen: str | None,
    report: Callable[[Finding], None],
    sandbox: Sandbox | None = None,
) -> Checked:
    """Report each finding as it comes."""
    address, spec = listen_address(listen), read_spec(text)
    if sandbox and spec.word == "remote":
        raise UsageError("--sandbox cannot hold a remote bot, which the arena does not start.")
    options = LaunchOptions(spoken=LaterResponse)
    if sandbox:
        options = replace(sandbox.launch_options(), spoken=LaterResponse, measures_memory=True)
        options = replace(options, exit_seconds=EXIT_SECONDS)  # since its exit is checked

    async def work() -> Checked:
        if sandbox:
            await sandbox.prove()
        bots = await loader.load([spec])
        async with open_seating(None, address, sandboxed=bool(sandbox)) as seating:
            (seat,) = seating.seat(bots, options)
            checker = Checker(seat, clock, report)
            await checker.check()
            use = None
            if sandbox and isinstance(seat, LaunchedSeat) and seat.longest_start:
                use = ResourceUse.of([seat])
        return Checked(seat.entrant.name or "The bot", checker.think_times, use)

    with Loader(sandbox) as loader:
        return run_to_end(work)


@dataclass(frozen=True)
class BuildAndCheck:
    """This job for a worker raises `BotError` with the first thing that is wrong with the bot."""

    entrants: tuple[Entrant]
    format: Format

    async def run(self, bots: KeptBots, report: Report) -> None:
        report("")  # it has begun
        await bots.stop_all()
        cache = bots.cache
        findings: list[Finding] = []
        options = replace(cache.launch_options(), spoken=LaterResponse, may_hang=False)
        with ExitStack() as held:
            program = await cache.program(*self.entrants, held)
            async with worker_seating(cache) as seating:
                (seat,) = seating.seat([program], options)
                await Checker(seat, self.format.clock, findings.append, self.format).check()
        for finding in findings:
            if finding.trouble:
                raise finding.as_error(program.entrant.name)
