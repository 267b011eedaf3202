"""Feeds a run's records to its comparison, and keeps what its pairs show."""

from collections.abc import Sequence

from zsir_arena.records.format import Record
from zsir_arena.stats.comparison import Comparison
from zsir_arena.stats.pairs import Turned, played_alike, turned


class Evidence:
    def __init__(self, comparison: Comparison, has_partner: bool = False) -> None:
        self._has_partner = has_partner
        self.comparison = comparison
        self.alike = 0
        self.turned = [0, 0]
        """Each side won both matches of this many pairs."""
        self._first: tuple[Record, Sequence[int]] | None = None
        self._luck_of = None
        if comparison.adjusted:
            # NumPy is slow to load, so it is loaded only if needed, and before any clock runs.
            from zsir_arena.stats.luck import luck_of_matches  # noqa: PLC0415

            self._luck_of = luck_of_matches

    def add(self, record: Record, movers: Sequence[int]) -> Turned | None:
        """Gives the pair that this match completes, if one side won both."""
        if not self.comparison.paired:
            self._score([record])
            return None
        if not self._first:
            self._first = record, movers
            return None
        (first, movers), self._first = self._first, None
        if played_alike(first, record):
            self.alike += 1
            self.comparison.add(0.5)  # and its luck cancels
            return None
        self._score([first, record])
        if found := turned(first, record, movers, self._has_partner):
            self.turned[found.winner] += 1
        return found

    def _score(self, records: Sequence[Record]) -> None:
        won = sum(record["winner"] == 0 for record in records)
        luck = sum(self._luck_of(records)) if self._luck_of else 0.0
        self.comparison.add(won / len(records), luck / len(records))
