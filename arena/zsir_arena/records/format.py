"""Defines the keys of a record, which is one line of JSON. docs/records.md describes them."""

import time
from datetime import datetime
from typing import Any, NotRequired

from typing_extensions import TypedDict  # pydantic cannot read Python 3.11's own

from zsir import Ending

FORMAT = 1


class DealRecord(TypedDict):
    leader: int
    deck: str
    moves: str
    card_points: list[int]
    game_points: list[int]


class FaultRecord(TypedDict):
    seat: int
    reason: str
    error: NotRequired[str]  # one line of a crashed bot's own, and so private


class ClockRecord(TypedDict):
    move_time_ms: int
    reserve_ms: int


class Record(TypedDict):
    format: int
    id: str
    players: int
    target: int
    seats: list[str]
    deals: list[DealRecord]
    winner: int
    ending: Ending

    # The arena always writes these, but other programs need not.
    fault: NotRequired[FaultRecord | None]
    run: NotRequired[str]
    time: NotRequired[str]
    clock: NotRequired[ClockRecord]
    versions: NotRequired[list[str]]
    params: NotRequired[list[dict[str, Any]]]
    random_seeds: NotRequired[list[int]]
    think_us: NotRequired[list[int]]
    batched: NotRequired[bool]
    paired: NotRequired[bool]
    notes: NotRequired[dict[str, str]]
    values: NotRequired[dict[str, dict[str, float]]]  # only if a bot gave any

    # Only a store writes these: each side's entrant, or each seat's if they are mixed, and false
    # if it does not count.
    owners: NotRequired[list[str]]
    rated: NotRequired[bool]
    void: NotRequired[bool]


def side_name(seats: list[str], side: int) -> str:
    """Return the name of a side's bot, or both names joined if different bots are partners."""
    return "+".join(dict.fromkeys(seats[side::2]))


def time_of(record: Record) -> float:
    """Return the record's time as a timestamp, or the present time if it has no valid one."""
    try:
        return datetime.fromisoformat(record.get("time", "")).timestamp()
    except ValueError:
        return time.time()
