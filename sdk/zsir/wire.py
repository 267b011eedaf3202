"""Between the game's values and the protocol's."""

from enum import StrEnum

from zsir.cache import Cache
from zsir.cards import DECK, PASS, Call, Card, Move
from zsir.rules import Trick
from zsir.unparsed import parse_trick
from zsir.v1 import referee_pb2 as pb

PROTOCOL_VERSION = 1
SERVICE = pb.DESCRIPTOR.services_by_name["RefereeService"].full_name
LENGTH_BYTES = 4
"""Before each message on a local socket, big-endian."""
NOTE_LIMIT = 200
ERROR_LIMIT = 4000


class Ending(StrEnum):
    """How a match ended. Anything but `PLAYED` is a forfeit by the losing side."""

    PLAYED = "played"
    TIMEOUT = "timeout"
    ILLEGAL = "illegal"
    CRASH = "crash"
    DISCONNECT = "disconnect"


CALL_TO_WIRE: dict[Call | None, pb.Call.ValueType] = {None: pb.CALL_UNSPECIFIED} | {
    call: pb.Call.Value(f"CALL_{call.name}") for call in Call
}
CALL_FROM_WIRE = {number: call for call, number in CALL_TO_WIRE.items()}
ENDING_TO_WIRE = {ending: pb.Ending.Value(f"ENDING_{ending.name}") for ending in Ending}
ENDING_FROM_WIRE = {number: ending for ending, number in ENDING_TO_WIRE.items()}

CARD_FROM_WIRE: dict[str, Card] = {str(card): card for card in DECK}
MOVE_FROM_WIRE: dict[str, Move] = {str(move): move for move in (*DECK, PASS)}


def _read_play(encoded: bytes) -> Move:
    play = pb.Play.FromString(encoded)
    return MOVE_FROM_WIRE[play.move].with_call(CALL_FROM_WIRE.get(play.call))


def _read_trick(encoded: bytes) -> Trick:
    trick = parse_trick(encoded)
    return Trick(trick.leader, tuple(map(_play, trick.plays[:])), trick.holder, trick.points)


_play = Cache(_read_play).__getitem__
read_trick = Cache(_read_trick).__getitem__
