"""Finds the seat whose bot could not play by where it sat, since names need not differ."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from zsir_arena.common.errors import BotError


class FailedSeat(NamedTuple):
    seat: int
    error: BotError

    @property
    def side(self) -> int:
        return self.seat % 2


class Blame:
    """Keeps the first failure of a series of matches."""

    def __init__(self) -> None:
        self.failed: FailedSeat | None = None

    @contextmanager
    def on_seat(self, seat: int) -> Iterator[None]:
        """Put a `BotError` in the block down to this seat. The error is still raised."""
        try:
            yield
        except BotError as error:
            if not self.failed:
                self.failed = FailedSeat(seat, error)
            raise
