"""A bot's stdin and stdout as a `Link`: the same messages, as lines of JSON.

Each pipe has a thread, so that times are taken when they happen, as on gRPC's thread.
"""

import json
import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from google.protobuf import json_format
from google.protobuf.message import Message

from zsir import Ending
from zsir.v1 import referee_pb2 as pb
from zsir_arena.referee.seat import Fault
from zsir_arena.text import printable
from zsir_arena.transport.bridge import ToTrio
from zsir_arena.transport.link import (
    LARGEST_MESSAGE,
    MessageLimits,
    Outgoing,
    Refusal,
    Status,
)
from zsir_arena.transport.router import Router
from zsir_arena.transport.session import Session


def as_json(message: Message) -> str:
    fields = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
    return json.dumps(fields, separators=(",", ":"))


@dataclass(eq=False)
class StdioLink:
    _router: Router
    _session: Session
    _log: Callable[[bytes], None]
    _spoken: type[Message] = pb.PlayResponse
    """What the referee's messages are read as, to be written in JSON."""

    def __post_init__(self) -> None:
        self._trio = ToTrio()
        self._limits = MessageLimits()
        self._outbox: queue.SimpleQueue[Outgoing | None] = queue.SimpleQueue()
        self._closed = False
        (bot_in, ours_out), (ours_in, bot_out) = os.pipe(), os.pipe()
        self.bot_ends = bot_in, bot_out
        """Its stdin and stdout, for the caller to close once the bot has them."""
        for work, pipe in (self._write, ours_out), (self._read, ours_in):
            threading.Thread(target=work, args=[pipe], name="stdio", daemon=True).start()

    # On trio's thread.

    def send(self, message: bytes, sent: Callable[[float], None] | None = None) -> None:
        try:
            self._limits.sending(unread=self._outbox.qsize())
        except Refusal as refusal:
            self._refuse(refusal)
        else:
            self._outbox.put((message, sent))

    def close(self, status: Status, reason: str = "") -> None:
        if not self._closed:
            self._closed = True
            if reason:  # a pipe has no status to carry it, and cannot be dialled again
                self._session.fail(Fault(Ending.ILLEGAL, f"it {reason}"))
            self._outbox.put(None)
            self._trio.call(self._router.closed, self, None)

    def _refuse(self, refusal: Refusal, line: bytes = b"") -> None:
        if not self._closed:
            self._log(b"[zsir: on stdout] " + line[:500].rstrip() + b"\n")
            shown = printable(line[:500].decode(errors="replace").rstrip())
            self._session.fail(Fault(Ending.ILLEGAL, f"it {refusal.reason}", shown))
            self.close(Status.OK)

    # On the pipes' threads.

    def _write(self, pipe: int) -> None:
        with suppress(OSError), open(pipe, "wb") as stdin:
            while outgoing := self._outbox.get():
                data, sent = outgoing
                line = (as_json(self._spoken.FromString(data)) + "\n").encode()
                if sent:
                    sent(self._trio.now())
                stdin.write(line)
                stdin.flush()

    def _read(self, pipe: int) -> None:
        with open(pipe, "rb") as stdout:
            while line := stdout.readline(LARGEST_MESSAGE):
                at = self._trio.now()
                try:
                    self._limits.received()
                    if not line.isspace():
                        self._trio.call(self._router.received, self, self._parse(line), at)
                except Refusal as refusal:
                    self._trio.call(self._refuse, refusal, line)
                    return
        self._trio.call(self.close, Status.OK)

    def _parse(self, line: bytes) -> pb.PlayRequest:
        if len(line) >= LARGEST_MESSAGE:
            raise Refusal(Status.RESOURCE_EXHAUSTED, "wrote a line of over 4 MiB")
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise Refusal(
                Status.INVALID_ARGUMENT,
                "wrote a line to stdout that is not a JSON message; log to stderr instead",
            )
        try:
            message = json_format.ParseDict(fields, pb.PlayRequest())
        except (json_format.ParseError, TypeError, ValueError) as error:
            self._trio.call(self._log, f"[zsir: {error!s:.500}]\n".encode(errors="replace"))
            raise Refusal(
                Status.INVALID_ARGUMENT,
                "wrote JSON to stdout that is not a PlayRequest; anything else goes to stderr",
            ) from None
        if message.HasField("hello"):
            message.hello.token = self._session.token  # the pipe is proof enough of who it is
        return message
