"""Parsers that leave every trick, play and choice in a message as bytes.

Those are most of a message and nearly all have been seen before, so they are read only when they
are wanted, and then through a cache. Protobuf encodes a nested message just as it does bytes, so a
copy of the protocol's descriptor with such fields reads the same data. The copy has a pool of its
own, and no generated class is changed.
"""

from collections.abc import Callable
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import Message

from zsir.v1 import referee_pb2 as pb


def _copy_of_the_protocol() -> descriptor_pool.DescriptorPool:
    unparsed = [f".{kind.DESCRIPTOR.full_name}" for kind in (pb.Trick, pb.Play, pb.Choice)]
    file = descriptor_pb2.FileDescriptorProto()
    pb.DESCRIPTOR.CopyToProto(file)
    for message in file.message_type:
        for field in message.field:
            if field.type_name in unparsed:
                field.type = field.TYPE_BYTES
                field.ClearField("type_name")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


_POOL = _copy_of_the_protocol()


def parser(kind: type[Message]) -> Callable[[bytes], Any]:
    copy = _POOL.FindMessageTypeByName(kind.DESCRIPTOR.full_name)
    return message_factory.GetMessageClass(copy).FromString


parse_response, parse_turn, parse_trick = map(parser, (pb.PlayResponse, pb.Turn, pb.Trick))
