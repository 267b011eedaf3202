"""Makes messages with fields that no bot knows, as a later protocol version might send."""

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from zsir.v1 import referee_pb2 as pb

_NAME, _NUMBER = "from_a_later_version", 1999


def _later_pool() -> descriptor_pool.DescriptorPool:
    file = descriptor_pb2.FileDescriptorProto.FromString(pb.DESCRIPTOR.serialized_pb)
    for message in file.message_type:
        if message.name in ("PlayResponse", "Turn", "Table"):
            # It holds familiar keys, to catch a bot that searches the text instead of parsing it.
            field = message.field.add(name=_NAME, number=_NUMBER, type_name=".zsir.v1.Turn")
            field.type, field.label = field.TYPE_MESSAGE, field.LABEL_OPTIONAL
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return pool


_POOL = _later_pool()
LaterResponse = message_factory.GetMessageClass(_POOL.FindMessageTypeByName("zsir.v1.PlayResponse"))
_LaterTurn = message_factory.GetMessageClass(_POOL.FindMessageTypeByName("zsir.v1.Turn"))


def unknown_message() -> pb.PlayResponse:
    return pb.PlayResponse.FromString(LaterResponse(**{_NAME: {}}).SerializeToString())


def with_unknown_fields(turn: bytes) -> bytes:
    later = _LaterTurn(**{_NAME: {"legal": ["none"]}, "table": {_NAME: {"seat": 9}}})
    later.MergeFromString(turn)
    return later.SerializeToString()
