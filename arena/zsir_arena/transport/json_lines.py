"""The protocol's messages as lines of JSON, for a bot that speaks over stdin and stdout."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from zsir.v1 import referee_pb2 as pb
from zsir_arena.text import printable
from zsir_arena.transport.json_writer import encoded_as_json
from zsir_arena.transport.link import LARGEST_MESSAGE, Refusal, Status

_MOST_KEPT = 4096
_SHORT_LINE = 200
_NUMBERED = re.compile(rb'\{"answer": ?\{"number": ?([1-9][0-9]{0,8}),(.*\n)').fullmatch


@lru_cache(_MOST_KEPT)
def _without_number(rest: bytes) -> bytes | None:
    """Most answers repeat an earlier one but for their number, and JSON is slow to read."""
    with suppress(json_format.ParseError, TypeError, ValueError):
        message = _read(json.loads(b'{"answer":{"number":0,' + rest))
        return None if message.answer.number else message.SerializeToString()
    return None


def _read(fields: dict[str, Any]) -> pb.PlayRequest:
    # An answer's keys are spelled as its fields are, and this way is many times quicker.
    if len(fields) == 1 and isinstance(fields.get("answer"), dict):
        with suppress(TypeError, ValueError, AttributeError):
            return pb.PlayRequest(**fields)
    return json_format.ParseDict(fields, pb.PlayRequest())


class JsonLines:
    def __init__(self, log: Callable[[bytes], None], spoken: type[Message]) -> None:
        """`spoken` is what the referee's messages are read as, to be written in JSON."""
        self._log = log
        self._as_json = encoded_as_json(spoken.DESCRIPTOR)
        self._unfinished = bytearray()
        self._line = b""

    def encode(self, message: bytes) -> bytes:
        return f"{self._as_json(message)}\n".encode()

    def decode(self, chunk: bytes) -> Iterable[pb.PlayRequest | None]:
        found = len(chunk) < _SHORT_LINE and not self._unfinished and _NUMBERED(chunk)
        if found and (known := _without_number(found[2])):
            message, self._line = pb.PlayRequest.FromString(known), chunk
            message.answer.number = int(found[1])
            return (message,)
        return self._whole_lines(chunk)

    def _whole_lines(self, chunk: bytes) -> Iterator[pb.PlayRequest | None]:
        *ends, rest = (chunk or b"\n" * bool(self._unfinished)).split(b"\n")
        for end in ends:
            self._add(end)
            self._line, self._unfinished = bytes(self._unfinished), bytearray()
            yield self._parse(self._line) if self._line.strip() else None
        self._add(rest)

    def refused(self) -> str:
        self._log(b"[zsir: on stdout] " + self._line[:500].rstrip() + b"\n")
        return printable(self._line[:500].decode(errors="replace").rstrip())

    def _add(self, part: bytes) -> None:
        self._unfinished += part
        if len(self._unfinished) >= LARGEST_MESSAGE:
            self._line = bytes(self._unfinished)
            raise Refusal(Status.RESOURCE_EXHAUSTED, "wrote a line of over 4 MiB")

    def _parse(self, line: bytes) -> pb.PlayRequest:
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
            return _read(fields)
        except (json_format.ParseError, TypeError, ValueError) as error:
            self._log(f"[zsir: {error!s:.500}]\n".encode(errors="replace"))
            raise Refusal(
                Status.INVALID_ARGUMENT,
                "wrote JSON to stdout that is not a PlayRequest; anything else goes to stderr",
            ) from None
