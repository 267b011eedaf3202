"""Protobuf messages put together from pieces that are encoded once.

An encoded message is only its encoded fields, end to end and in any order. Nearly every field of a
turn has few possible values, so joining cached pieces is several times quicker than filling in a
message. Protobuf itself encodes every value; only the header of a nested message is made here.
"""

from collections.abc import Callable, Hashable
from typing import TypeVar

from google.protobuf.message import Message

from zsir.cache import Cache

_Key = TypeVar("_Key", bound=Hashable)
_LENGTH_DELIMITED = 2

Pieces = Cache[_Key, bytes]


def fields(make: Callable[[_Key], Message]) -> Pieces[_Key]:
    """The fields that `make` sets, by its argument."""
    return Cache(lambda key: make(key).SerializeToString())


def header(message: type[Message], field: str) -> Pieces[int]:
    """What goes before a message nested in this field, by the nested one's length."""
    tag = _varint(message.DESCRIPTOR.fields_by_name[field].number << 3 | _LENGTH_DELIMITED)
    return Cache(lambda length: tag + _varint(length))


def _varint(number: int) -> bytes:
    low, rest = number & 0x7F, number >> 7
    return bytes([low | 0x80]) + _varint(rest) if rest else bytes([low])
