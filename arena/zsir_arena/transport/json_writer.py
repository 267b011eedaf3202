"""Writes protobuf's JSON mapping with the default values, since its own printer is too slow."""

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
_SCALARS: dict[int, _Write] = {
    FieldDescriptor.TYPE_UINT32: str,
    FieldDescriptor.TYPE_BOOL: json.dumps,
    FieldDescriptor.TYPE_STRING: lru_cache(_MOST_KEPT)(json.dumps),
    # The protocol has no bytes, so these are the tricks that `encoded_as_json` leaves unread.
    FieldDescriptor.TYPE_BYTES: lru_cache(_MOST_KEPT)(lambda t: as_json(pb.Trick.FromString(t))),
}


def as_json(message: Message) -> str:
    return _message_writer(message.DESCRIPTOR)(message)


@cache
def encoded_as_json(kind: Any) -> Callable[[bytes], str]:
    """Most of a turn is tricks that earlier turns held too, so those are looked up as bytes."""
    file = descriptor_pb2.FileDescriptorProto.FromString(kind.file.serialized_pb)
    for field in (field for message in file.message_type for field in message.field):
        if field.type_name == f".{pb.Trick.DESCRIPTOR.full_name}":
            field.type = field.TYPE_BYTES
            field.ClearField("type_name")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    shallow = pool.FindMessageTypeByName(kind.full_name)
    read, write = message_factory.GetMessageClass(shallow).FromString, _message_writer(shallow)
    return lambda encoded: write(read(encoded))


@cache
def _message_writer(kind: Any) -> _Write:
    fields = [
        field for field in kind.fields if not field.has_presence or field.name in _NEVER_ABSENT
    ]
    if len(fields) < max(2, len(kind.fields)):
        return partial(_write_present, fields)
    template = f"{{{','.join(f'{_key(field)}%s' for field in fields)}}}"
    writers, read = list(map(_field_writer, fields)), attrgetter(*(f.name for f in fields))
    return lambda message: template % tuple(map(call, writers, read(message)))


def _write_present(always: list[Any], message: Message) -> str:
    values = {field: getattr(message, field.name) for field in always} if always else {}
    values.update(message.ListFields())
    return f"{{{','.join([_key(f) + _field_writer(f)(value) for f, value in values.items()])}}}"


@cache
def _key(field: Any) -> str:
    return f'"{field.json_name}":'


@cache
def _field_writer(field: Any) -> _Write:
    write: _Write
    if field.message_type:
        write = _message_writer(field.message_type)
    elif field.enum_type:
        write = {value.number: f'"{value.name}"' for value in field.enum_type.values}.__getitem__
    else:
        write = _SCALARS[field.type]
    if isinstance(field.default_value, list):
        return lambda values: f"[{','.join(map(write, values[:]))}]"
    return write
