"""Writes protobuf's JSON mapping with the default values, since its own printer is too slow.

A function that writes each type of message is put together once, from the type's descriptor. Only
protobuf's public interfaces are used, and a test compares the output with its own printer's.
"""

import json
from collections.abc import Callable
from functools import cache, lru_cache, partial
from operator import attrgetter, call
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from zsir.v1 import referee_pb2 as pb

_Write = Callable[[Any], str]
_MOST_KEPT = 16_384
_NEVER_ABSENT = ("table", "trick")


def as_json(message: Message) -> str:
    return _message_writer(message.DESCRIPTOR)(message)


@cache
def encoded_as_json(kind: Any) -> Callable[[bytes], str]:
    """Return a function that turns an encoded message with the descriptor `kind` into JSON.

    Most of a turn is tricks that earlier turns held too, so they are not parsed again: their JSON
    is looked up by their bytes.
    """
    twin = _with_tricks_as_bytes(kind)
    parse, write = message_factory.GetMessageClass(twin).FromString, _message_writer(twin)
    return lambda encoded: write(parse(encoded))


def _with_tricks_as_bytes(kind: Any) -> Any:
    """Return a copy of a message's descriptor in which every `Trick` field holds bytes instead.

    Protobuf encodes a nested message just as it does bytes, so the copy reads the same data. It
    is in a pool of its own, and the generated classes are not changed.
    """
    file = descriptor_pb2.FileDescriptorProto()
    kind.file.CopyToProto(file)
    for message in file.message_type:
        for field in message.field:
            if field.type_name == f".{pb.Trick.DESCRIPTOR.full_name}":
                field.type = field.TYPE_BYTES
                field.ClearField("type_name")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool.FindMessageTypeByName(kind.full_name)


@lru_cache(_MOST_KEPT)
def _write_encoded_trick(encoded: bytes) -> str:
    return as_json(pb.Trick.FromString(encoded))


_SCALARS: dict[int, _Write] = {
    FieldDescriptor.TYPE_UINT32: str,
    FieldDescriptor.TYPE_BOOL: json.dumps,
    FieldDescriptor.TYPE_STRING: lru_cache(_MOST_KEPT)(json.dumps),
    # The referee sends no bytes of its own, so any are from `_with_tricks_as_bytes`.
    FieldDescriptor.TYPE_BYTES: _write_encoded_trick,
}


@cache
def _message_writer(kind: Any) -> _Write:
    """Return a writer for a type of message, which is one template if no field can be absent."""
    always = [
        field for field in kind.fields if not field.has_presence or field.name in _NEVER_ABSENT
    ]
    # `attrgetter` returns a tuple only for two names or more.
    if len(always) < len(kind.fields) or len(always) < 2:
        return partial(_write_present, always)
    template = "{" + ",".join(_key(field) + "%s" for field in always) + "}"
    writers = [_field_writer(field) for field in always]
    values_of = attrgetter(*(field.name for field in always))
    return lambda message: template % tuple(map(call, writers, values_of(message)))


def _write_present(always: list[Any], message: Message) -> str:
    """Write the fields in `always`, and any others that are set in this message."""
    values = {field: getattr(message, field.name) for field in always} if always else {}
    values.update(message.ListFields())
    members = ",".join([_key(f) + _field_writer(f)(value) for f, value in values.items()])
    return f"{{{members}}}"


@cache
def _key(field: Any) -> str:
    return f'"{field.json_name}":'


@cache
def _field_writer(field: Any) -> _Write:
    write: _Write
    if field.message_type:
        write = _message_writer(field.message_type)
    elif field.enum_type:
        names = {value.number: f'"{value.name}"' for value in field.enum_type.values}
        write = names.__getitem__
    else:
        write = _SCALARS[field.type]
    # Protobuf 5 has only `label` to say that a field is repeated, and 7 has only `is_repeated`.
    if isinstance(field.default_value, list):
        return lambda values: f"[{','.join(map(write, values[:]))}]"  # a slice iterates faster
    return write
