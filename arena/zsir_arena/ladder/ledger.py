"""The store's matches, and what is derived from them."""

import json
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from zsir_arena.ladder.database import Database
from zsir_arena.ladder.rated_records import forfeited
from zsir_arena.ladder.registry import Entered
from zsir_arena.records.format import Record
from zsir_arena.records.privacy import as_seen_by
from zsir_arena.records.writer import encode
from zsir_arena.stats.standings import Results, Standing
from zsir_arena.stats.think_times import ThinkTimes, rounded

WON, LOST, FORFEITED = range(3)
_PAGE = 500
_HISTORY_GROWTH = 1.1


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


class Ledger:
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

    def count(self) -> int:
        """Matches are numbered from 1, and none is ever removed."""
        return int(self._db.value("SELECT max(id) FROM matches") or 0)

    def played(self) -> Counter[frozenset[int]]:
        """By pair of versions."""
        played = Counter[frozenset[int]]()
        for winner, loser, matches in self._db.rows("SELECT winner, loser, matches FROM wins"):
            played[frozenset((winner, loser))] += matches
        return played

    def results(self, versions: Collection[Entered]) -> Results:
        """Without those of excluded bots."""
        rated = {entered.id: entered.version for entered in versions if entered.state != "excluded"}
        results = Results()
        for winner, loser, matches, forfeits in self._db.rows("SELECT * FROM wins"):
            if winner in rated and loser in rated:
                results.add(rated[winner], rated[loser], matches, forfeits)
        return results

    def records(self) -> Iterator[str]:
        """Those stored so far, as lines of JSON, a page at a time."""
        last = self.count()
        for start in range(0, last, _PAGE):
            query = "SELECT record FROM matches WHERE id > ? AND id <= ? ORDER BY id"
            for (record,) in self._db.rows(query, start, min(last, start + _PAGE)):
                yield record

    def records_of(self, version: int, private: bool) -> Iterator[str]:
        """If `private`, without what is its opponents' own."""
        query = """
            SELECT match, side, record FROM sides JOIN matches ON id = match
            WHERE version = ? AND match > ? ORDER BY match LIMIT ?
        """
        last = 0
        while rows := self._db.rows(query, version, last, _PAGE):
            last = rows[-1][0]
            for _, side, record in rows:
                yield encode(as_seen_by(json.loads(record), side)) if private else record

    def match(self, number: int) -> tuple[str, list[int]] | None:
        """Its record and its sides' versions."""
        rows = self._db.rows("SELECT record, first, second FROM matches WHERE id = ?", number)
        return (rows[0][0], list(rows[0][1:])) if rows else None

    def matches_of(
        self, version: int, before: int, most: int, opponent: int | None, at_least: int
    ) -> list[Listed]:
        """Newest first, with a result of `at_least` or worse."""
        against = "AND opponent = ?" if opponent else ""
        # Written out, so that SQLite sees that the index of forfeits will do.
        result = {WON: "", LOST: f"AND result >= {LOST}", FORFEITED: f"AND result = {FORFEITED}"}
        query = f"""
            SELECT match, opponent, result, record FROM sides JOIN matches ON id = match
            WHERE version = ? AND match < ? {against} {result[at_least]}
            ORDER BY match DESC LIMIT {most}
        """
        rows = self._db.rows(query, version, before, *([opponent] if opponent else []))
        return [Listed(*row) for row in rows]

    def rating_history(self, version: int) -> list[tuple[float, int, float, float]]:
        """Each point's time, matches, rating and margin."""
        query = "SELECT time, matches, rating, margin FROM rating_history WHERE version = ?"
        return self._db.rows(f"{query} ORDER BY matches", version)

    def think_times(self, version: int) -> ThinkTimes:
        query = "SELECT microseconds, moves FROM think_times WHERE version = ?"
        times = ThinkTimes()
        times.add(dict(self._db.rows(query, version)))
        return times

    def note_ratings(
        self, standings: Sequence[Standing], versions: Collection[Entered], at: float | None = None
    ) -> None:
        """A version's history gains a point whenever its matches have grown by a tenth."""
        ids = {entered.version: entered.id for entered in versions}
        noted = dict(self._db.rows("SELECT version, max(matches) FROM rating_history GROUP BY 1"))
        rows = [
            (ids[s.version], at or time.time(), s.score.matches, s.rating, s.interval[1] - s.rating)
            for s in standings
            if s.score.matches >= noted.get(ids[s.version], 0) * _HISTORY_GROWTH
        ]
        if rows:
            self._db.run_many("REPLACE INTO rating_history VALUES (?, ?, ?, ?, ?)", rows)
