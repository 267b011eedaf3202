"""The protocol's messages as lines of JSON, for a bot that speaks over stdin and stdout."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from zsir.v1 import referee_pb2 as pb
from zsir_arena.text import printable
from zsir_arena.transport.link import LARGEST_MESSAGE, Refusal, Status

_Write = Callable[[Any], str]
_MOST_KEPT = 16_384
_SCALARS: dict[int, _Write] = {
    FieldDescriptor.TYPE_UINT32: str,
    FieldDescriptor.TYPE_BOOL: json.dumps,
    FieldDescriptor.TYPE_STRING: lru_cache(_MOST_KEPT)(json.dumps),
}


def as_json(message: Message) -> str:
    """Protobuf's JSON mapping, with default values written out. Its own printer is too slow."""
    pieces = [
        key + write(getattr(message, name))
        for key, name, optional, write in _fields(message.DESCRIPTOR)
        if not optional or message.HasField(name)
    ]
    return f"{{{','.join(pieces)}}}"


@cache
def _fields(kind: Any) -> list[tuple[str, str, bool, _Write]]:
    return [(f'"{f.json_name}":', f.name, f.has_presence, _writer(f)) for f in kind.fields]


def _writer(field: FieldDescriptor) -> _Write:
    write: _Write
    if field.message_type:
        write = _REPEATING.get(field.message_type.name, as_json)
    elif field.enum_type:
        write = {value.number: f'"{value.name}"' for value in field.enum_type.values}.__getitem__
    else:
        write = _SCALARS[field.type]
    if isinstance(field.default_value, list):
        return lambda values: f"[{','.join(map(write, values[:]))}]"
    return write


def _remembering(kind: type[Message]) -> _Write:
    by_bytes = lru_cache(_MOST_KEPT)(lambda encoded: as_json(kind.FromString(encoded)))
    return lambda message: by_bytes(message.SerializeToString())


# Most of a turn is tricks and plays that earlier turns held too.
_REPEATING = {"Trick": _remembering(pb.Trick), "Play": _remembering(pb.Play)}


class JsonLines:
    def __init__(self, log: Callable[[bytes], None], spoken: type[Message]) -> None:
        """`spoken` is what the referee's messages are read as, to be written in JSON."""
        self._log = log
        self._spoken = spoken
        self._unfinished = bytearray()
        self._line = b""

    def encode(self, message: bytes) -> bytes:
        return f"{as_json(self._spoken.FromString(message))}\n".encode()

    def decode(self, chunk: bytes) -> Iterator[pb.PlayRequest | None]:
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
        # An answer's keys are spelled as its fields are, and this way is many times quicker.
        if len(fields) == 1 and isinstance(fields.get("answer"), dict):
            with suppress(TypeError, ValueError, AttributeError):
                return pb.PlayRequest(**fields)
        try:
            return json_format.ParseDict(fields, pb.PlayRequest())
        except (json_format.ParseError, TypeError, ValueError) as error:
            self._log(f"[zsir: {error!s:.500}]\n".encode(errors="replace"))
            raise Refusal(
                Status.INVALID_ARGUMENT,
                "wrote JSON to stdout that is not a PlayRequest; anything else goes to stderr",
            ) from None
