"""Makes a `Link` of a launched bot's socket, or its stdin and stdout, on the referee's thread.

Nothing here blocks for long, so a bot that sends half a message or never reads holds up nobody.
"""

import math
import os
import select
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from io import RawIOBase
from time import perf_counter
from typing import Protocol

import trio

from zsir import Ending
from zsir.v1 import referee_pb2 as pb
from zsir_arena.common.system import is_kept_to_one_core
from zsir_arena.referee.seat import BrokenProtocol
from zsir_arena.transport.arrival_time import ArrivalTime
from zsir_arena.transport.link import MessageLimits, Refusal, Status
from zsir_arena.transport.router import Router
from zsir_arena.transport.session import Session

_CHUNK = 64 * 1024
_BRIEF_MS = 1
# Waking a sleeping core costs more than a quick bot's move, so the referee stays awake this long.
_SPIN_SECONDS = 0.0003
# On a busy machine, yielding the core loses it for milliseconds. Once that has happened, the
# referee sleeps instead of spinning for its next waits.
_LOST_CORE_SECONDS = 0.002
_SLEEPS_AFTER_LOSING_IT = 100


class Framing(Protocol):
    """A framing turns messages into bytes and back. It raises `Refusal` for bad bytes."""

    def encode(self, message: bytes) -> bytes: ...

    def decode(self, chunk: bytes) -> Iterable[pb.PlayRequest | None]:
        """Return the messages that this chunk completes, with None for each blank line.

        An empty chunk marks the end of the stream.
        """

    def refused(self) -> str:
        """Return what the bot's author should be shown of the message that was just refused."""


class LocalLink:
    quick_seconds = 0.0003

    def __init__(
        self,
        router: Router,
        session: Session,
        framing: Framing,
        reader: RawIOBase,
        writer: RawIOBase,
    ) -> None:
        """`reader` and `writer` must not block. The caller closes them after `run`."""
        self._router = router
        self._session = session
        self._framing = framing
        self._reader = reader
        self._writer = writer
        self._limits = MessageLimits()
        self._unsent = deque[memoryview]()
        self._idle_writer = trio.lowlevel.ParkingLot()
        self._reading = True
        self._closed = False
        self._now = trio.lowlevel.current_clock().current_time
        # A sandboxed table may have one core, and then spinning only keeps the bot from it.
        self._sleeps_owed = math.inf if is_kept_to_one_core() else 0
        self._poll = select.poll() if hasattr(select, "poll") else None
        if self._poll:
            self._poll.register(reader, select.POLLIN)

    async def run(self, end_writing: Callable[[], object]) -> None:
        """Carry messages until the bot has closed its end and has been sent all that is queued."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._write_rest, end_writing)
            arrival = ArrivalTime.of_this_run()
            try:
                while self._reading:
                    await trio.lowlevel.wait_readable(self._reader)
                    self._read(arrival.earliest)
            finally:
                # Once cancelled its files are closed, while its table may still take a step.
                self._reading = False
                self.close(Status.OK)

    def send(self, messages: Sequence[bytes], sent: Callable[[float], None] | None = None) -> None:
        try:
            self._limits.sending(len(messages), len(self._unsent))
        except Refusal as refusal:
            self.close(refusal.status, refusal.reason)
        if self._closed:
            return
        data = b"".join(map(self._framing.encode, messages))
        if sent:
            sent(self._now())
        written = 0 if self._unsent else self._write(data)
        if written < len(data):
            self._unsent.append(memoryview(data)[written:])
            self._idle_writer.unpark()

    def receive_briefly(self) -> None:
        if not (self._poll and self._reading):
            return
        poll = self._poll.poll
        if self._sleeps_owed:
            self._sleeps_owed -= 1
        else:
            started = perf_counter()
            while not (found := poll(0)) and perf_counter() - started < _SPIN_SECONDS:
                os.sched_yield()
            if perf_counter() - started > _LOST_CORE_SECONDS:
                self._sleeps_owed = _SLEEPS_AFTER_LOSING_IT
            if found:
                self._read(self._now())
                return
        if poll(_BRIEF_MS):
            self._read(self._now())

    def close(self, status: Status, reason: str = "", detail: str = "") -> None:
        if not self._closed:
            self._closed = True
            if reason:  # there is no status to carry it, and no dialling again
                self._session.fail(BrokenProtocol(Ending.ILLEGAL, f"it {reason}", detail))
            self._idle_writer.unpark()
            # Later, since the router may be in the middle of this link's message.
            trio.lowlevel.current_trio_token().run_sync_soon(self._router.closed, self, None)

    def _read(self, at: float) -> None:
        try:
            chunk = self._reader.read(_CHUNK) if self._reading else None
        except OSError:
            chunk = b""
        if chunk is None:
            return
        try:
            messages = () if self._closed else self._framing.decode(chunk)
            for message in messages:
                self._limits.received()
                if message and not self._closed:
                    if message.HasField("hello"):  # nobody else could reach this link
                        message.hello.token = self._session.token
                    self._router.received(self, message, at)
        except Refusal as refusal:
            self._reading = False
            self.close(refusal.status, refusal.reason, self._framing.refused())
        if chunk == b"":
            self._reading = False
            self.close(Status.OK)

    def _write(self, data: bytes | memoryview) -> int:
        try:
            return self._writer.write(data) or 0
        except OSError:  # it has gone, which reading will show
            return len(data)

    async def _write_rest(self, end_writing: Callable[[], object]) -> None:
        while self._unsent or not self._closed:
            if not self._unsent:
                await self._idle_writer.park()
                continue
            await trio.lowlevel.wait_writable(self._writer)
            data = self._unsent.popleft()
            if rest := data[self._write(data) :]:
                self._unsent.appendleft(rest)
        with suppress(OSError):
            end_writing()
