"""Plays a range of match numbers at a table, and reports the results in order."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.order import Order
from zsir_arena.referee.seat import Seat
from zsir_arena.referee.table import Table


class Enough(Exception):
    """Raised by a `report` to end the series with that result."""


async def play_series(
    seats: Sequence[Seat],
    numbers: range,
    settings: MatchSettings,
    report: Callable[[Result], None],
    say: Callable[[str], None],
) -> None:
    with suppress(Enough):
        await Table(seats, settings, Order(numbers, report), say).play()
