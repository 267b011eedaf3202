"""Holds the quick JSON writer to protobuf's own printer, for every field that a referee sends."""

import json

import pytest
from google.protobuf import json_format
from google.protobuf.message import Message

from zsir.v1 import referee_pb2 as pb
from zsir_arena.transport.json_writer import response_as_json


def fill(message, field):
    """Set a field, and every field within it, to something other than its default."""
    value = getattr(message, field.name)
    if field.message_type:
        for inner in [value] if isinstance(value, Message) else [value.add(), value.add()]:
            inner.SetInParent()
            for inner_field in field.message_type.fields:
                fill(inner, inner_field)
        return
    # A new type of field must be added here and to the writer.
    samples = {field.TYPE_UINT32: 2**31, field.TYPE_BOOL: True, field.TYPE_STRING: 'é"%s\n'}
    sample = field.enum_type.values[-1].number if field.enum_type else samples[field.type]
    if hasattr(value, "extend"):
        sample = "Th" if field.type == field.TYPE_STRING else sample  # only moves are listed
        value.extend([sample, sample])
    else:
        setattr(message, field.name, sample)


@pytest.mark.parametrize(
    "field", list(pb.PlayResponse.DESCRIPTOR.fields), ids=lambda field: field.name
)
def test_every_field_is_written_as_protobuf_writes_it(field):
    message = pb.PlayResponse()
    fill(message, field)
    wanted = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
    assert json.loads(response_as_json(message.SerializeToString())) == wanted
