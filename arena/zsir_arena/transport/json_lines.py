"""Reads and writes messages as lines of JSON, for a bot that speaks over stdin and stdout."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from zsir.v1 import referee_pb2 as pb
from zsir_arena.common.text import printable
from zsir_arena.transport.json_writer import as_json, response_as_json
from zsir_arena.transport.link import LARGEST_MESSAGE, Refusal, Status

_MOST_KEPT = 4096
_SHORT_LINE = 200
_READY, _READY_LINES = pb.PlayRequest(ready=pb.Ready()), (b'{"ready":{}}', b'{"ready": {}}')
_NUMBERED = re.compile(rb'\{"answer": ?\{"number": ?([1-9][0-9]{0,8}),(.*\n)').fullmatch


@lru_cache(_MOST_KEPT)
def _without_number(rest: bytes) -> bytes | None:
    """Return the encoded answer for the `rest` of a line after its number, or None if it is bad.

    Most answers repeat an earlier one but for their number, and JSON is slow to read, so this is
    cached.
    """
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
        """The referee's messages are parsed as the type `spoken` before they become JSON."""
        self._log = log
        self._spoken = spoken
        self._unfinished = bytearray()
        self._line, self._parser_said = b"", ""

    def encode(self, message: bytes) -> bytes:
        if self._spoken is pb.PlayResponse:
            return response_as_json(message).encode() + b"\n"
        return as_json(self._spoken.FromString(message)).encode() + b"\n"

    def decode(self, chunk: bytes) -> Iterable[pb.PlayRequest | None]:
        found = len(chunk) < _SHORT_LINE and not self._unfinished and _NUMBERED(chunk)
        if found and (known := _without_number(found[2])):
            message, self._line = pb.PlayRequest.FromString(known), chunk
            message.answer.number = int(found[1])
            return (message,)
        return self._whole_lines(chunk)

    def _whole_lines(self, chunk: bytes) -> Iterator[pb.PlayRequest | None]:
        if not chunk and self._unfinished:
            chunk = b"\n"  # the end of the stream also ends its last line
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            self._add(end)
            self._line, self._unfinished = bytes(self._unfinished), bytearray()
            yield self._parse(self._line) if self._line.strip() else None
        self._add(rest)

    def refused(self) -> str:
        self._log(b"[zsir: on stdout] " + self._line[:500].rstrip() + b"\n")
        line = self._line[:500].decode(errors="replace").rstrip()
        return printable(f"{line}\n{self._parser_said}".rstrip())

    def _add(self, part: bytes) -> None:
        self._unfinished += part
        if len(self._unfinished) >= LARGEST_MESSAGE:
            self._line = bytes(self._unfinished)
            raise Refusal(Status.RESOURCE_EXHAUSTED, "wrote a line of over 4 MiB")

    def _parse(self, line: bytes) -> pb.PlayRequest:
        if line in _READY_LINES:
            return _READY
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
            raise Refusal(
                Status.INVALID_ARGUMENT, self._explain(list(fields), str(error))
            ) from None

    def _explain(self, keys: list[str], error: str) -> str:
        """Return why a message was refused, and put the parser's own error in the bot's log.

        The reason is public, so it uses only the protocol's words and none of the bot's.
        """
        words = re.sub(r"^(Failed to parse \w+ field: )*", "", " ".join(error.split()))
        self._parser_said = words[:500].rstrip(".")
        self._log(f"[zsir: {self._parser_said}]\n".encode(errors="replace"))
        message: Any = pb.PlayRequest.DESCRIPTOR
        field = None
        outermost = keys if len(keys) == 1 else []  # which the parser does not name
        for name in outermost + re.findall(r"Failed to parse (\w+) field: ", error):
            if message and (inner := message.fields_by_camelcase_name.get(name)):
                field, message = inner, inner.message_type
        where = f'whose "{field.json_name}"' if field else "that"
        if field and field.enum_type:
            allowed = ", ".join(value.name for value in field.enum_type.values)
            return f"wrote a message {where} is none of {allowed}"
        if message and "has no field named" in words:
            allowed = ", ".join(inner.json_name for inner in message.fields)
            return f"wrote a message {where} has a key that is none of {allowed}"
        return f"wrote a message {where} is of the wrong type"
