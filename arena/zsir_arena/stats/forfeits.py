"""Counts forfeits in a row, by which every kind of run tells that a bot is broken."""

from collections import Counter
from collections.abc import Sequence

from zsir_arena.records.format import Record

MOST_FORFEITS_IN_A_ROW = 10


class ForfeitsInARow:
    """A bot's count ends only with a match that is played out, and not with its rival's forfeit.

    A bot is known by a number: its side, or its version's id where it meets many others.
    """

    def __init__(self, most: int = MOST_FORFEITS_IN_A_ROW) -> None:
        self._most = most
        self._counts = Counter[int]()

    def add(self, record: Record, lineup: Sequence[int] = (0, 1)) -> None:
        """The `lineup` has a bot for each side, or for each seat."""
        if fault := record["fault"]:
            self._counts[lineup[fault["seat"] % len(lineup)]] += 1
        else:
            for bot in lineup:
                self.forget(bot)

    def of(self, bot: int) -> int:
        return self._counts[bot]

    def are_too_many(self, bot: int) -> bool:
        return self._counts[bot] >= self._most

    def forget(self, bot: int) -> None:
        self._counts.pop(bot, None)
