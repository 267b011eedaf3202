"""Keeps the store's matches, and the counts of wins and think times that are derived from them."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from zsir_arena.common.identity import Entrant
from zsir_arena.records.format import Record, time_of
from zsir_arena.records.rated_records import forfeited
from zsir_arena.records.writer import encode
from zsir_arena.stats.duel import Duel
from zsir_arena.stats.standings import Results
from zsir_arena.stats.think_times import ThinkTimes, rounded
from zsir_arena.store.database import Database

WON, LOST, FORFEITED = range(3)
_PAGE = 500
# A record as it is read: with each side's entrant, and marked if it does not count.
# A name that the organiser has hidden is replaced here, as matches under way still write it.
_RECORD = """ifnull((
    SELECT json_patch(
        iif(a.given_name IS NULL AND b.given_name IS NULL, record, json_replace(record,
            '$.seats[0]', a.name, '$.seats[1]', b.name, '$.seats[2]', a.name, '$.seats[3]', b.name
        )),
        json_object(
            'owners', json_array(a.name, b.name),
            'rated', iif('excluded' IN (a.state, b.state) OR is_void, json('false'), NULL),
            'void', iif(is_void, json('true'), NULL)
        )
    ) FROM versions va, bots a, versions vb, bots b,
        (SELECT EXISTS (SELECT * FROM void WHERE void.match = matches.id) AS is_void)
    WHERE va.id = first AND a.id = va.bot AND vb.id = second AND b.id = vb.bot
        AND (SELECT value FROM settings WHERE key = 'kind') IS NOT '"records"'
), record)"""
_VERSIONS = "SELECT v.id FROM versions v JOIN bots b ON b.id = v.bot WHERE b.division = ?"


class Finished(NamedTuple):
    sides: tuple[int, int]
    """These are the ids of the two sides' versions."""
    record: Record
    movers: Sequence[int]
    rated: bool = True
    luck: float = 0.0
    """This is how much the cards favoured the first side. Only a final measures it."""


class Listed(NamedTuple):
    """Describes a match as one of its sides sees it."""

    id: int
    opponent: int
    result: int
    record: str


class Stored(NamedTuple):
    line: str
    """This is the match's record, as JSON."""
    sides: tuple[int, int]
    number: int


def results_of(wins: Sequence[int], versions: Collection[Entrant]) -> Results:
    """Make `Results` of what `Matches.wins` returned, leaving out excluded bots' matches."""
    rated, rows = [e for e in versions if not e.excluded], np.array(wins, np.int64).reshape(-1, 4)
    place = np.full(max([rows[:, :2].max(initial=0), *(e.id for e in rated)]) + 1, -1)
    place[[entrant.id for entrant in rated]] = range(len(rated))
    rows[:, :2] = place[rows[:, :2]]
    return Results(rated, rows[(rows[:, :2] >= 0).all(axis=1)])


class Matches:
    """These are one division's matches. Their numbers go up across all divisions."""

    def __init__(self, database: Database, division: int) -> None:
        self._db = database
        self._division = division

    def add(self, finished: Sequence[Finished]) -> None:
        """Store these matches. They are on the disk when this returns."""
        matches, sides = [], []
        with self._db.writing():
            first = self._db.value("SELECT ifnull(max(id), 0) + 1 FROM matches")
            for number, (versions, record, *_) in enumerate(finished, first):
                winner, loser = record["winner"], 1 - record["winner"]
                matches.append((number, *versions, encode(record), self._division))
                loss = FORFEITED if forfeited(record) else LOST
                for side, result in (winner, WON), (loser, loss):
                    sides.append((versions[side], number, side, versions[1 - side], result))
            self._db.run_many("INSERT INTO matches VALUES (?, ?, ?, ?, ?)", matches)
            count = "UPDATE divisions SET matches = matches + ? WHERE id = ?"
            self._db.run(count, len(matches), self._division)
            self._db.run_many("INSERT OR IGNORE INTO sides VALUES (?, ?, ?, ?, ?)", sides)
            lucks = [(number, f.luck) for number, f in enumerate(finished, first) if f.luck]
            self._db.run_many("INSERT INTO luck VALUES (?, ?)", lucks)
            self.tally(finished, 1)
            if shared := {v for f in finished if f.record.get("batched") for v in f.sides}:
                self._db.set("batched", sorted(shared.union(self._batched())))

    def tally(self, finished: Iterable[Finished], sign: int) -> None:
        """Add matches to the wins and the think times, or with a `sign` of -1 take them out."""
        wins, times, buckets = [], Counter[tuple[int, int]](), Counter[tuple[int, int]]()
        lucks = []
        for versions, record, movers, rated, luck in finished:
            if rated:
                winner = record["winner"]
                forfeits = sign if forfeited(record) else 0
                wins.append((versions[winner], versions[1 - winner], sign, forfeits))
                if luck:
                    own = -luck if winner else luck
                    lucks.append((*wins[-1][:2], sign * own, sign * own**2))
            for seat, think_us in zip(movers, record.get("think_us", []), strict=False):
                times[versions[seat % 2], think_us] += sign
        for (version, think_us), moves in times.items():
            buckets[version, rounded(think_us)] += moves
        self._db.run_many(
            """INSERT INTO wins VALUES (?, ?, ?, ?) ON CONFLICT (winner, loser) DO UPDATE
            SET matches = matches + excluded.matches, forfeits = forfeits + excluded.forfeits""",
            wins,
        )
        self._db.run_many(
            """INSERT INTO luck_in_wins VALUES (?, ?, ?, ?) ON CONFLICT (winner, loser) DO UPDATE
            SET luck = luck + excluded.luck, squared = squared + excluded.squared""",
            lucks,
        )
        self._db.run_many(
            """INSERT INTO think_times VALUES (?, ?, ?) ON CONFLICT (version, microseconds)
            DO UPDATE SET moves = moves + excluded.moves""",
            [(*key, moves) for key, moves in buckets.items()],
        )
        if sign < 0:
            self._db.run("DELETE FROM wins WHERE NOT matches")
            self._db.run("DELETE FROM think_times WHERE NOT moves")

    def void_count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM void WHERE division = ?", self._division))

    def _batched(self) -> list[int]:
        return list(self._db.setting("batched") or [])

    def count(self) -> int:
        return int(self._db.value("SELECT matches FROM divisions WHERE id = ?", self._division))

    def last(self) -> int:
        """Give the latest match's number. They are numbered from 1, and none is ever removed."""
        query = "SELECT max(id) FROM matches WHERE division = ?"
        return int(self._db.value(query, self._division) or 0)

    def next_record_id(self) -> int:
        """Give the number from which no record's id has been given out."""
        return int(self._db.value("SELECT next_number FROM divisions WHERE id = ?", self._division))

    def set_next_record_id(self, number: int) -> None:
        self._db.run("UPDATE divisions SET next_number = ? WHERE id = ?", number, self._division)

    def first_of(self, bot: int) -> int | None:
        query = "SELECT min(match) FROM sides JOIN versions ON id = version WHERE bot = ?"
        return cast(int | None, self._db.value(query, bot))

    def played(self) -> Counter[frozenset[int]]:
        """Count the rated matches of each pair of versions."""
        played = Counter[frozenset[int]]()
        for winner, loser, matches in self._db.rows("SELECT winner, loser, matches FROM wins"):
            played[frozenset((winner, loser))] += matches
        return played

    def wins(self) -> Sequence[int]:
        """Return rows, end to end, of a winner, a loser, their matches and the forfeits."""
        query = f"SELECT winner, loser, matches, forfeits FROM wins WHERE winner IN ({_VERSIONS})"
        return self._db.numbers(query, self._division)

    def duels(self) -> dict[tuple[int, int], Duel]:
        """Sum up the rated matches of each pair of versions, as the one with the lower id."""
        query = f"""
            SELECT winner, loser, matches, ifnull(luck, 0), ifnull(squared, 0)
            FROM wins LEFT JOIN luck_in_wins USING (winner, loser) WHERE winner IN ({_VERSIONS})
        """
        duels: dict[tuple[int, int], Duel] = {}
        for winner, loser, matches, luck, squared in self._db.rows(query, self._division):
            pair, part = (winner, loser), Duel(matches, matches, luck, luck, squared)
            if loser < winner:
                pair, part = (loser, winner), part.reversed()
            duels[pair] = part.plus(duels[pair]) if pair in duels else part
        return duels

    def luck(self, number: int) -> float:
        return float(self._db.value("SELECT luck FROM luck WHERE match = ?", number) or 0)

    def versions_played(self) -> set[int]:
        query = f"{_VERSIONS} AND EXISTS (SELECT * FROM sides WHERE version = v.id)"
        return set(self._db.numbers(query, self._division))

    def records(self) -> Iterator[str]:
        """Yield every record as a line of JSON."""
        return (line for line, *_ in self.stored())

    def stored(self, version: int | None = None) -> Iterator[Stored]:
        """Yield the matches so far, or those of one version, reading a page at a time."""
        if version:
            source = """
                sides JOIN matches ON id = match
                WHERE version = ? AND match BETWEEN ? AND ? ORDER BY match
            """
            chosen = [version]
        else:
            source = "matches WHERE division = ? AND id BETWEEN ? AND ? ORDER BY id"
            chosen = [self._division]
        query = f"SELECT id, {_RECORD}, first, second FROM {source} LIMIT {_PAGE}"
        start, last = 1, self.last()
        while rows := self._db.rows(query, *chosen, start, last):
            start = rows[-1][0] + 1
            for number, line, first, second in rows:
                yield Stored(line, (first, second), number)

    def match(self, number: int) -> Stored | None:
        query = f"SELECT {_RECORD}, first, second FROM matches WHERE id = ? AND division = ?"
        rows = self._db.rows(query, number, self._division)
        return Stored(rows[0][0], rows[0][1:], number) if rows else None

    def results_by_match(self, version: int) -> dict[int, tuple[int, int]]:
        """Return a version's opponent and result in each of its matches that is not void."""
        query = """
            SELECT match, opponent, result FROM sides
            WHERE version = ? AND match NOT IN (SELECT match FROM void)
        """
        return {number: (other, result) for number, other, result in self._db.rows(query, version)}

    def with_id(self, id: str) -> list[tuple[int, str | None]]:
        """Return the number and the run of each match whose record has this id."""
        query = """
            SELECT id, json_extract(record, '$.run') FROM matches INDEXED BY matches_by_record_id
            WHERE json_extract(record, '$.id') = ? AND division = ?
        """
        return self._db.rows(query, id, self._division)

    def matches_of(
        self, version: int, before: int, most: int, opponent: int | None, at_least: int
    ) -> list[Listed]:
        """List a version's matches with a result of `at_least` or worse, the newest first."""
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

    def forfeits_since(self, version: int, moment: float, most: int) -> list[Listed]:
        """List a version's forfeits after a time, the newest first."""
        listed = self.matches_of(version, self.last() + 1, most, None, FORFEITED)
        return [match for match in listed if time_of(json.loads(match.record)) > moment]

    def think_times(self, version: int) -> ThinkTimes:
        query = "SELECT microseconds, moves FROM think_times WHERE version = ?"
        times = ThinkTimes(batched=version in self._batched())
        times.add(dict(self._db.rows(query, version)))
        return times
