"""Feeds the records of a run against a pool to its comparison, and counts each bot's matches."""

from collections import Counter
from collections.abc import Sequence

from zsir_arena.match.pool_seats import PoolSettings
from zsir_arena.records.format import Record
from zsir_arena.stats.pairs import Turned, is_void, made_the_same_moves, turned_against
from zsir_arena.stats.pool import Pair, PoolComparison
from zsir_arena.stats.sprt import Sprt
from zsir_arena.stats.tally import Tally


class PoolEvidence:
    def __init__(self, settings: PoolSettings, adjust: bool, sprt: Sprt | None) -> None:
        self._settings = settings
        self.comparison = PoolComparison(settings.opponents, sprt)
        self.tallies = Tally(), Tally()
        """Each of the two bots has one, in which it is the first side."""
        self.forfeits = Counter[int]()
        """Each bot is known by its place among the run's bots."""
        self.partner_forfeits = [0, 0]
        """The partner forfeited this many of each of the two bots' matches."""
        self.void_pairs = [0] * settings.opponents
        self.pairs = self.alike = 0
        self.turned = [0, 0]
        """Each of the two bots won this many deals that the other lost."""
        self._first: tuple[Record, Sequence[int]] | None = None
        self._luck_of = None
        if adjust:
            # NumPy is slow to load, so it is loaded only if needed, and before any clock runs.
            from zsir_arena.stats.luck import luck_of_matches  # noqa: PLC0415

            self._luck_of = luck_of_matches

    def add(self, record: Record, movers: Sequence[int]) -> Turned | None:
        """Gives the pair that this match completes, if only one of the two bots won."""
        number, has_partner = int(record["id"]), self._settings.has_partner
        self.tallies[number % 2].add(record, movers)
        if fault := record["fault"]:
            self.forfeits[self._settings.lineup(number)[fault["seat"]]] += 1
            if has_partner and fault["seat"] >= 2:
                self.partner_forfeits[number % 2] += 1
        if not self._first:
            self._first = record, movers
            return None
        (first, movers), self._first = self._first, None
        opponent = self._settings.opponent_in(number)
        if self._is_void(first) or self._is_void(record):
            self.void_pairs[opponent] += 1
            return None
        self.pairs += 1
        luck = 0.0
        if made_the_same_moves(first, record):
            self.alike += 1
        elif self._luck_of:
            firsts, seconds = self._luck_of([first, record])
            luck = firsts - seconds
        self.comparison.add(opponent, Pair(1 - first["winner"], 1 - record["winner"], luck))
        if found := turned_against(first, record, movers, has_partner):
            self.turned[found.winner] += 1
        return found

    def _is_void(self, record: Record) -> bool:
        lineup = self._settings.lineup(int(record["id"]))
        return is_void(record, lineup, own=lineup[0])
