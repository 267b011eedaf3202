"""The store's matches, with the counts of wins and think times that are derived from them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from zsir_arena.identity import Entrant
from zsir_arena.records.format import Record
from zsir_arena.records.writer import encode
from zsir_arena.stats.rated_records import forfeited
from zsir_arena.stats.standings import Results
from zsir_arena.stats.think_times import ThinkTimes, rounded
from zsir_arena.store.database import Database

WON, LOST, FORFEITED = range(3)
_PAGE = 500
# A record as it is read: with each side's entrant, and marked if one of them is excluded.
_RECORD = """ifnull((
    SELECT json_patch(record, json_object(
        'owners', json_array(a.name, b.name),
        'rated', iif('excluded' IN (a.state, b.state), json('false'), NULL)
    )) FROM versions va, bots a, versions vb, bots b
    WHERE va.id = first AND a.id = va.bot AND vb.id = second AND b.id = vb.bot
        AND (SELECT value FROM settings WHERE key = 'kind') IS NOT '"records"'
), record)"""

Wins = tuple[int, int, int, int]
"""A winner, a loser, their number of such matches, and how many of those were forfeits."""


class Finished(NamedTuple):
    sides: tuple[int, int]
    """The versions."""
    record: Record
    movers: Sequence[int]
    rated: bool = True


class Listed(NamedTuple):
    """A match, as one of its sides sees it."""

    id: int
    opponent: int
    result: int
    record: str


class Stored(NamedTuple):
    line: str
    """Its record."""
    sides: tuple[int, int]
    number: int


def results_of(wins: Iterable[Wins], versions: Collection[Entrant]) -> Results:
    """Without those of excluded bots."""
    rated = {entrant.id: entrant for entrant in versions if not entrant.excluded}
    results = Results()
    for winner, loser, matches, forfeits in wins:
        if winner in rated and loser in rated:
            results.add(rated[winner], rated[loser], matches, forfeits)
    return results


class Matches:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, finished: Sequence[Finished]) -> None:
        """They are on the disk when this returns."""
        matches, sides, wins, times = [], [], [], Counter[tuple[int, int]]()
        with self._db.writing():
            for number, (versions, record, movers, rated) in enumerate(finished, self.count() + 1):
                winner, loser = record["winner"], 1 - record["winner"]
                matches.append((number, *versions, encode(record)))
                for side, result in (winner, WON), (loser, LOST + forfeited(record)):
                    sides.append((versions[side], number, side, versions[1 - side], result))
                if rated:
                    wins.append((versions[winner], versions[loser], forfeited(record)))
                for seat, think_us in zip(movers, record.get("think_us", []), strict=False):
                    times[versions[seat % 2], think_us] += 1
            buckets = Counter[tuple[int, int]]()
            for (version, think_us), moves in times.items():
                buckets[version, rounded(think_us)] += moves

            self._db.run_many("INSERT INTO matches VALUES (?, ?, ?, ?)", matches)
            self._db.run_many("INSERT OR IGNORE INTO sides VALUES (?, ?, ?, ?, ?)", sides)
            self._db.run_many(
                """INSERT INTO wins VALUES (?, ?, 1, ?) ON CONFLICT (winner, loser)
                DO UPDATE SET matches = matches + 1, forfeits = forfeits + excluded.forfeits""",
                wins,
            )
            self._db.run_many(
                """INSERT INTO think_times VALUES (?, ?, ?) ON CONFLICT (version, microseconds)
                DO UPDATE SET moves = moves + excluded.moves""",
                [(*key, moves) for key, moves in buckets.items()],
            )

            if shared := {v for f in finished if f.record.get("batched") for v in f.sides}:
                self._db.set("batched", sorted(shared.union(self._batched())))

    def _batched(self) -> list[int]:
        return list(self._db.setting("batched") or [])

    def count(self) -> int:
        """Matches are numbered from 1, and none is ever removed."""
        return int(self._db.value("SELECT max(id) FROM matches") or 0)

    def played(self) -> Counter[frozenset[int]]:
        """By pair of versions."""
        played = Counter[frozenset[int]]()
        for winner, loser, matches in self._db.rows("SELECT winner, loser, matches FROM wins"):
            played[frozenset((winner, loser))] += matches
        return played

    def wins(self) -> list[Wins]:
        return self._db.rows("SELECT winner, loser, matches, forfeits FROM wins")

    def records(self) -> Iterator[str]:
        """As lines of JSON."""
        return (line for line, *_ in self.stored())

    def stored(self, version: int | None = None) -> Iterator[Stored]:
        """The matches so far, or those of one version, a page at a time."""
        source = "sides JOIN matches ON id = match WHERE version = ? AND match"
        source, chosen = (source, [version]) if version else ("matches WHERE id", [])
        query = f"""
            SELECT id, {_RECORD}, first, second FROM {source} BETWEEN ? AND ?
            ORDER BY {"match" if version else "id"} LIMIT {_PAGE}
        """
        start, last = 1, self.count()
        while rows := self._db.rows(query, *chosen, start, last):
            start = rows[-1][0] + 1
            for number, line, first, second in rows:
                yield Stored(line, (first, second), number)

    def match(self, number: int) -> Stored | None:
        rows = self._db.rows(f"SELECT {_RECORD}, first, second FROM matches WHERE id = ?", number)
        return Stored(rows[0][0], rows[0][1:], number) if rows else None

    def with_id(self, id: str | None) -> list[Stored]:
        """Those whose records have this id, or the first of all."""
        query = "SELECT id FROM matches WHERE json_extract(record, '$.id') = ?"
        numbers = [1] if id is None else [number for (number,) in self._db.rows(query, id)]
        return list(filter(None, map(self.match, numbers)))

    def matches_of(
        self, version: int, before: int, most: int, opponent: int | None, at_least: int
    ) -> list[Listed]:
        """Newest first, with a result of `at_least` or worse."""
        against = "AND opponent = ?" if opponent else ""
        # Written out, so that SQLite sees that the index of forfeits will do.
        result = {WON: "", LOST: f"AND result >= {LOST}", FORFEITED: f"AND result = {FORFEITED}"}
        query = f"""
            SELECT match, opponent, result, {_RECORD} FROM sides JOIN matches ON id = match
            WHERE version = ? AND match < ? {against} {result[at_least]}
            ORDER BY match DESC LIMIT {most}
        """
        rows = self._db.rows(query, version, before, *([opponent] if opponent else []))
        return [Listed(*row) for row in rows]

    def think_times(self, version: int) -> ThinkTimes:
        query = "SELECT microseconds, moves FROM think_times WHERE version = ?"
        times = ThinkTimes(batched=version in self._batched())
        times.add(dict(self._db.rows(query, version)))
        return times
