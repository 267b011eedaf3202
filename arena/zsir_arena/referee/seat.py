"""What the referee needs of whoever sits in a seat."""

from collections.abc import Awaitable
from pathlib import Path
from typing import Protocol

from zsir import Call, Ending
from zsir_arena.common.identity import Entrant
from zsir_arena.records.values import Values


class Fault(Exception):
    """A bot did something that forfeits a match.

    `reason` is the referee's own words, which go in the record. `detail` is the bot's, and is only
    shown to whoever runs the match.
    """

    def __init__(self, ending: Ending, reason: str, detail: str = "") -> None:
        super().__init__(reason)
        self.ending = ending
        self.reason = reason
        self.detail = detail


class BrokenProtocol(Fault):
    """The bot sent a message that is malformed or out of order, whatever the position."""


Choice = tuple[str, Call | None, str, str, Values]
"""A choice is a bot's own move, call, note, error and values. It is a bare tuple, for speed."""

Reply = tuple[list[Choice], float]
"""A reply has a choice for each turn of a question, and the seconds that they took."""


class Seat(Protocol):
    entrant: Entrant
    takes_batches: bool
    remembers: bool
    """It is told the end of every deal and match.

    These three are known once the seat has first been prepared.
    """
    log: Path | None
    """The bot's output is kept in this file, if anywhere."""

    async def prepare(self) -> None:
        """Wait, off the clock, until the bot is ready; start it afresh if it was dismissed."""

    def ask(
        self, turns: list[bytes], seconds: float, values_wanted: bool = False
    ) -> Awaitable[Reply]:
        """Send these encoded turns. Raises `Fault` unless a well-formed answer comes in time."""

    def announce(self, *endings: bytes) -> None:
        """Send these encoded ends of deals and of matches."""

    def dismiss(self) -> None:
        """The bot can no longer be trusted to be in order: replace it, if it is ours to replace."""
