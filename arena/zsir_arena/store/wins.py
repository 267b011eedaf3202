"""Keeps the counts of who beat whom, from which ratings and finals are worked out.

A division in which each bot partners itself counts them by pairs of versions. A mixed one counts
them by the versions in all four seats.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from zsir_arena.common.identity import Entrant
from zsir_arena.records.format import Record
from zsir_arena.records.rated_records import seat_that_forfeited
from zsir_arena.stats.arrays import Ints
from zsir_arena.stats.duel import Duel
from zsir_arena.stats.standings import Results
from zsir_arena.store.database import Database

VERSIONS = "SELECT v.id FROM versions v JOIN bots b ON b.id = v.bot WHERE b.division = ?"
_COUNTS = "NOT IN (SELECT match FROM void)"


class Finished(NamedTuple):
    lineup: tuple[int, ...]
    """These are the ids of the two sides' versions, or in a mixed division of the four seats'."""
    record: Record
    movers: Sequence[int]
    rated: bool = True
    luck: float = 0.0
    """This is how much the cards favoured the first side. Only a final measures it."""


def results_of(wins: Ints, versions: Collection[Entrant]) -> Results:
    """Make `Results` of what `Wins.rows` returned, leaving out excluded bots' matches."""
    rated, rows = [e for e in versions if not e.excluded], wins.copy()
    bots = rows[:, : Results.bots_in(rows)]
    place = np.full(max([bots.max(initial=0), *(e.id for e in rated)]) + 1, -1)
    place[[entrant.id for entrant in rated]] = range(len(rated))
    bots[:] = place[bots]
    return Results(rated, rows[(bots >= 0).all(axis=1)])


class Wins:
    def __init__(self, database: Database, division: int) -> None:
        self._db = database
        self._division = division

    def are_mixed(self) -> bool:
        query = "SELECT json_extract(format, '$[3]') FROM divisions WHERE id = ?"
        return bool(self._db.value(query, self._division))

    def add(self, finished: Sequence[Finished], sign: int) -> None:
        """Count these matches, or with a `sign` of -1 take them out."""
        wins, lucks, mixed = [], [], []
        for lineup, record, _, _, luck in finished:
            winner, forfeiter = record["winner"], seat_that_forfeited(record)
            own_luck = sign * (-luck if winner else luck), sign * luck**2
            forfeits = [0, 0]
            if forfeiter is not None:
                forfeits[forfeiter // 2] = sign
            if len(lineup) == 4:
                mixed.append((*lineup, winner, sign, *forfeits, *own_luck))
            else:
                pair = lineup[winner], lineup[1 - winner]
                wins.append((*pair, sign, sum(forfeits)))
                if luck:
                    lucks.append((*pair, *own_luck))
        add_luck = "luck = luck + excluded.luck, squared = squared + excluded.squared"
        add_wins = "matches = matches + excluded.matches, forfeits = forfeits + excluded.forfeits"
        self._db.run_many(
            f"INSERT INTO wins VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET {add_wins}", wins
        )
        self._db.run_many(
            f"INSERT INTO luck_in_wins VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET {add_luck}",
            lucks,
        )
        self._db.run_many(
            f"""INSERT INTO mixed_wins VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET {add_wins}, {add_luck},
                partners_forfeits = partners_forfeits + excluded.partners_forfeits""",
            mixed,
        )
        if sign < 0:
            self._db.run("DELETE FROM wins WHERE NOT matches")
            self._db.run("DELETE FROM mixed_wins WHERE NOT matches")

    def rows(self) -> Ints:
        """Give rows as `Results` takes them, with versions' ids for the bots."""
        if self.are_mixed():
            query = f"""
                SELECT {_winners_and_losers("winner")}, matches, forfeits, partners_forfeits
                FROM mixed_wins WHERE first IN ({VERSIONS})
            """
            return self._table(7, query, self._division)
        query = f"SELECT winner, loser, matches, forfeits FROM wins WHERE winner IN ({VERSIONS})"
        return self._table(4, query, self._division)

    def rows_between(self, after: int, last: int) -> Ints:
        """Give such rows, with no forfeits, for the matches with these numbers alone."""
        if self.are_mixed():
            query = f"""
                SELECT {_winners_and_losers("result != 0")}, count(*), 0, 0
                FROM matches JOIN sides ON version = first AND match = id
                WHERE division = ? AND id > ? AND id <= ? AND id {_COUNTS} GROUP BY 1, 2, 3, 4
            """
            return self._table(7, query, self._division, after, last)
        query = f"""
            SELECT version, opponent, count(*), 0 FROM sides
            WHERE version IN ({VERSIONS}) AND match > ? AND match <= ? AND result = 0
                AND match {_COUNTS}
            GROUP BY version, opponent
        """
        return self._table(4, query, self._division, after, last)

    def _table(self, columns: int, query: str, *values: object) -> Ints:
        return np.array(self._db.numbers(query, *values), np.int64).reshape(-1, columns)

    def played(self) -> Counter[frozenset[int]]:
        """Count the rated matches of each pair of versions, where bots partner themselves."""
        played = Counter[frozenset[int]]()
        for winner, loser, matches in self._db.rows("SELECT winner, loser, matches FROM wins"):
            played[frozenset((winner, loser))] += matches
        return played

    def duels(self, excluded: Collection[int] = ()) -> dict[tuple[int, int], Duel]:
        """Sum up the rated matches of each pair of versions, as the one with the lower id.

        In a mixed division, matches beside an `excluded` partner are left out.
        """
        if self.are_mixed():
            return self._mixed_duels(excluded)
        query = f"""
            SELECT winner, loser, matches, ifnull(luck, 0), ifnull(squared, 0)
            FROM wins LEFT JOIN luck_in_wins USING (winner, loser) WHERE winner IN ({VERSIONS})
        """
        duels = defaultdict[tuple[int, int], Duel](Duel)
        for winner, loser, *won in self._db.rows(query, self._division):
            pair, part = _as_the_lower_id(winner, loser, *won)
            duels[pair] = duels[pair].plus(part)
        return dict(duels)

    def _mixed_duels(self, excluded: Collection[int]) -> dict[tuple[int, int], Duel]:
        """A duel is between the first two seats. It counts as far as partners were exchanged."""
        query = f"""
            SELECT {_winners_and_losers("winner")}, matches, luck, squared
            FROM mixed_wins WHERE first IN ({VERSIONS})
        """
        parts = defaultdict[tuple[tuple[int, int], int, int], Duel](Duel)
        for winner, beside_winner, loser, beside_loser, *won in self._db.rows(
            query, self._division
        ):
            if beside_winner not in excluded and beside_loser not in excluded:
                pair, part = _as_the_lower_id(winner, loser, *won)
                own, others = beside_winner, beside_loser
                key = (pair, own, others) if winner < loser else (pair, others, own)
                parts[key] = parts[key].plus(part)
        duels = defaultdict[tuple[int, int], Duel](Duel)
        for (pair, own, others), part in parts.items():
            if exchanged := parts.get((pair, others, own)):
                duels[pair] = duels[pair].plus(part.cut_to(exchanged.matches))
        return dict(duels)


def _winners_and_losers(second_side_won: str) -> str:
    seats = ("second", "first"), ("fourth", "third"), ("first", "second"), ("third", "fourth")
    return ", ".join(f"iif({second_side_won}, {one}, {other})" for one, other in seats)


def _as_the_lower_id(
    winner: int, loser: int, matches: int, luck: float, squared: float
) -> tuple[tuple[int, int], Duel]:
    won = Duel(matches, matches, luck, luck, squared)
    return ((winner, loser), won) if winner < loser else ((loser, winner), won.reversed())
