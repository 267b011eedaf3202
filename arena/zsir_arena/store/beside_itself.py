"""Keeps the totals of the unrated matches that a mixed division's bots play beside themselves."""

from collections import Counter

from zsir.score import Score
from zsir_arena.store.database import Database
from zsir_arena.store.wins import VERSIONS


class ScoresBesideItself:
    def __init__(self, database: Database, division: int) -> None:
        self._db = database
        self._division = division

    def add(self, version: int, opponents: tuple[int, int], score: Score) -> None:
        add = """
            INSERT INTO beside_itself VALUES (?, ?, ?, ?, ?) ON CONFLICT
            DO UPDATE SET wins = wins + excluded.wins, losses = losses + excluded.losses
        """
        self._db.run(add, version, *sorted(opponents), *score)

    def of(self, version: int) -> dict[tuple[int, int], Score]:
        """Give a version's score against each two opponents."""
        query = "SELECT opponent, other_opponent, wins, losses FROM beside_itself WHERE version = ?"
        rows = self._db.rows(query, version)
        return {(one, other): Score(wins, losses) for one, other, wins, losses in rows}

    def played(self) -> Counter[int]:
        """Count each version's matches, but not those against a bot that is excluded."""
        query = f"""
            WITH counted AS ({VERSIONS} AND b.state != 'excluded')
            SELECT version, sum(wins + losses) FROM beside_itself
            WHERE version IN counted AND +opponent IN counted AND +other_opponent IN counted
            GROUP BY version
        """
        return Counter(dict(self._db.rows(query, self._division)))
