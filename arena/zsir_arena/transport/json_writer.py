"""Writes the referee's messages in protobuf's JSON mapping, with the default values.

Protobuf's own printer takes far longer than a move, so the messages of a match are written by hand,
and a test holds them to that printer. Most of a turn is tricks that earlier turns held too, so
those are not parsed again: their JSON is looked up by their bytes.
"""

import json
from json.encoder import encode_basestring_ascii as quoted
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from zsir.cache import Cache
from zsir.unparsed import parse_response, parse_trick
from zsir.v1 import referee_pb2 as pb


def as_json(message: Message) -> str:
    """Write any message, by protobuf's own printer."""
    fields = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
    return json.dumps(fields, separators=(",", ":"))


def response_as_json(encoded: bytes) -> str:
    """Write an encoded `PlayResponse`."""
    response = parse_response(encoded)
    match response.WhichOneof("kind"):
        case "question":
            return _question(response.question)
        case "deal_end":
            return _deal_end(response.deal_end)
        case "match_end":
            return _match_end(response.match_end)
    return as_json(pb.PlayResponse.FromString(encoded))


def _question(question: Any) -> str:
    turns = ",".join(map(_turn, question.turns[:]))
    wanted = "true" if question.values_wanted else "false"
    return (
        f'{{"question":{{"number":{question.number},"turns":[{turns}],"valuesWanted":{wanted}}}}}'
    )


def _deal_end(end: Any) -> str:
    return (
        f'{{"dealEnd":{{"seat":{end.seat},"table":{_table(end.table)},"winner":{end.winner},'
        f'"award":{end.award}}}}}'
    )


def _match_end(end: Any) -> str:
    return (
        f'{{"matchEnd":{{"seat":{end.seat},"table":{_table(end.table)},"winner":{end.winner},'
        f'"ending":"{pb.Ending.Name(end.ending)}","reason":{quoted(end.reason)}}}}}'
    )


def _turn(turn: Any) -> str:
    # Neither list is ever empty, and no move has a character that needs escaping.
    hand, legal = '","'.join(turn.hand[:]), '","'.join(turn.legal[:])
    return (
        f'{{"seat":{turn.seat},"hand":["{hand}"],"legal":["{legal}"],"table":{_table(turn.table)},'
        f'"moveTimeMs":{turn.move_time_ms},"reserveMs":{turn.reserve_ms},'
        f'"randomSeed":{turn.random_seed}}}'
    )


def _table(table: Any) -> str:
    tricks = ",".join(map(_trick, table.tricks[:]))
    cards, games = table.card_points, table.game_points
    return (
        f'{{"matchId":{quoted(table.match_id)},"players":{table.players},"target":{table.target},'
        f'"dealNumber":{table.deal_number},"moveNumber":{table.move_number},"tricks":[{tricks}],'
        f'"trick":{_trick(table.trick)},"stockSize":{table.stock_size},'
        f'"cardPoints":[{cards[0]},{cards[1]}],"gamePoints":[{games[0]},{games[1]}]}}'
    )


def _write_trick(encoded: bytes) -> str:
    trick = parse_trick(encoded)
    plays = ",".join(map(_play, trick.plays[:]))
    return (
        f'{{"leader":{trick.leader},"plays":[{plays}],"holder":{trick.holder},'
        f'"points":{trick.points}}}'
    )


def _write_play(encoded: bytes) -> str:
    play = pb.Play.FromString(encoded)
    return f'{{"seat":{play.seat},"move":{quoted(play.move)},"call":"{pb.Call.Name(play.call)}"}}'


_trick = Cache(_write_trick).__getitem__
_play = Cache(_write_play).__getitem__
