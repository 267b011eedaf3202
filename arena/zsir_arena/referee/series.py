"""Plays a range of match numbers at some tables, and reports the results in order."""

from collections.abc import Callable, Sequence

import trio

from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.order import Order, Source
from zsir_arena.referee.seat import Seat
from zsir_arena.referee.table import BatchSize, Table


class Enough(Exception):
    """Raised by a `report` to end the series with that result."""


async def play_series(
    tables: Sequence[Sequence[Seat]],
    numbers: range,
    settings: MatchSettings,
    report: Callable[[Result], None],
    say: Callable[[str], None],
) -> None:
    """Share the matches among tables that seat the same bots, and report them in order."""
    try:
        await play_tables(tables, Order(numbers, report), settings, say)
    except* Enough:
        pass


async def play_tables(
    tables: Sequence[Sequence[Seat]],
    order: Source[Result],
    settings: MatchSettings,
    say: Callable[[str], None],
) -> None:
    # Nobody plays until everybody has loaded, so that loading takes no time from a running clock.
    async with trio.open_nursery() as nursery:
        for seat in (seat for seats in tables for seat in seats):
            nursery.start_soon(seat.prepare)

    by_name = {
        seat.entrant.name: BatchSize(seat.takes_batches, settings.clock.move_seconds)
        for seat in tables[0]
    }
    sizes = [by_name[seat.entrant.name] for seat in tables[0]]
    async with trio.open_nursery() as nursery:
        for seats in tables:
            nursery.start_soon(Table(seats, sizes, settings, order, say).play)
