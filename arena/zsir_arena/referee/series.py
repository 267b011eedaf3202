"""Plays a range of match numbers at a table, and reports the results in order."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from zsir_arena.referee.blame import Blame
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.order import Order
from zsir_arena.referee.seat import Seat
from zsir_arena.referee.table import BatchSize, Table


class Enough(Exception):
    """A `report` raises this to end the series with the result that it was given."""


async def play_series(
    seats: Sequence[Seat],
    numbers: range,
    settings: MatchSettings,
    report: Callable[[Result], None],
    say: Callable[[str], None],
    blame: Blame | None = None,
    batch_sizes: dict[str, BatchSize] | None = None,
) -> None:
    with suppress(Enough):
        await Table(seats, settings, Order(numbers, report), say, blame, batch_sizes).play()
