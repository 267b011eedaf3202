"""Finds the side whose bot could not play by where it sat, since names need not differ."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from zsir_arena.common.errors import BotError


class FailedSide(NamedTuple):
    side: int
    error: BotError


class Blame:
    """Keeps the first failure of a series of matches."""

    def __init__(self) -> None:
        self.failed: FailedSide | None = None

    @contextmanager
    def on_seat(self, seat: int) -> Iterator[None]:
        """Put a `BotError` in the block down to this seat's side. The error is still raised."""
        try:
            yield
        except BotError as error:
            if not self.failed:
                self.failed = FailedSide(seat % 2, error)
            raise
