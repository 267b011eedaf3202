"""Keeps the store's matches, and the think times and results that are derived from them."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import NamedTuple, cast

from zsir_arena.records.format import Record, time_of
from zsir_arena.records.rated_records import seat_that_forfeited
from zsir_arena.records.writer import encode
from zsir_arena.stats.think_times import ThinkTimes, rounded
from zsir_arena.store.database import Database
from zsir_arena.store.wins import VERSIONS, Finished, Wins

WON, LOST, FORFEITED = range(3)
_PAGE = 500
# A record as it is read: with each side's entrant, and marked if it does not count.
# A name that the organiser has hidden is replaced here, as matches under way still write it.
_RECORD = """ifnull((
    SELECT json_patch(
        iif(coalesce(a.given_name, b.given_name, c.given_name, d.given_name) IS NULL, record,
            json_replace(record, '$.seats[0]', a.name, '$.seats[1]', b.name,
                '$.seats[2]', c.name, '$.seats[3]', d.name)
        ),
        json_object(
            'owners', json(iif(third IS NULL,
                json_array(a.name, b.name), json_array(a.name, b.name, c.name, d.name))),
            'rated', iif(
                'excluded' IN (a.state, b.state, c.state, d.state) OR is_void, json('false'), NULL),
            'void', iif(is_void, json('true'), NULL)
        )
    ) FROM versions va, bots a, versions vb, bots b, versions vc, bots c, versions vd, bots d,
        (SELECT EXISTS (SELECT * FROM void WHERE void.match = matches.id) AS is_void)
    WHERE va.id = first AND a.id = va.bot AND vc.id = ifnull(third, first) AND c.id = vc.bot
        AND vb.id = second AND b.id = vb.bot AND vd.id = ifnull(fourth, second) AND d.id = vd.bot
        AND (SELECT value FROM settings WHERE key = 'kind') IS NOT '"records"'
), record)"""
_STORED = f"{_RECORD}, id, first, second, third, fourth"
_COUNTED_SIDES = """
    sides WHERE version = ?1 AND match NOT IN (SELECT match FROM void)
        AND opponent NOT IN (SELECT value FROM json_each(?2))
        AND ifnull(partner, 0) NOT IN (SELECT value FROM json_each(?2))
        AND ifnull(other_opponent, 0) NOT IN (SELECT value FROM json_each(?2))
"""


class Listed(NamedTuple):
    """Describes a match as one of its sides sees it."""

    id: int
    opponent: int
    result: int
    record: str
    partner: int | None
    """Only a mixed division has this and the next."""
    other_opponent: int | None


class Stored(NamedTuple):
    line: str
    """This is the match's record, as JSON."""
    lineup: tuple[int, ...]
    number: int

    def seats_of(self, version: int) -> list[int]:
        """Give the seats that a version has at a table of four, of which two players use one."""
        return [seat for seat in range(4) if self.lineup[seat % len(self.lineup)] == version]


def _stored(line: str, number: int, *versions: int | None) -> Stored:
    return Stored(line, tuple(version for version in versions if version is not None), number)


class Matches:
    """These are one division's matches. Their numbers go up across all divisions."""

    def __init__(self, database: Database, division: int) -> None:
        self._db = database
        self._division = division
        self.wins = Wins(database, division)

    def add(self, finished: Sequence[Finished]) -> None:
        """Store these matches. They are on the disk when this returns."""
        matches, sides = [], list[tuple[int | None, ...]]()
        with self._db.writing():
            first = self._db.value("SELECT ifnull(max(id), 0) + 1 FROM matches")
            for number, (lineup, record, *_) in enumerate(finished, first):
                padded = (*lineup, None, None)[:4]
                matches.append((number, *padded, encode(record), self._division))
                sides += _sides(number, lineup, record)
            add = """
                INSERT INTO matches (id, first, second, third, fourth, record, division)
                VALUES (?, ?, ?, ?, ?, ?, ?)
            """
            self._db.run_many(add, matches)
            count = "UPDATE divisions SET matches = matches + ? WHERE id = ?"
            self._db.run(count, len(matches), self._division)
            self._db.run_many("INSERT OR IGNORE INTO sides VALUES (?, ?, ?, ?, ?, ?, ?)", sides)
            lucks = [(number, f.luck) for number, f in enumerate(finished, first) if f.luck]
            self._db.run_many("INSERT INTO luck VALUES (?, ?)", lucks)
            self.tally(finished, 1)
            if shared := {v for f in finished if f.record.get("batched") for v in f.lineup}:
                self._db.set("batched", sorted(shared.union(self._batched())))

    def tally(self, finished: Sequence[Finished], sign: int) -> None:
        """Add matches to the wins and the think times, or with a `sign` of -1 take them out."""
        self.wins.add([match for match in finished if match.rated], sign)
        times, buckets = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
        for lineup, record, movers, *_ in finished:
            versions = [lineup[seat % len(lineup)] for seat in movers]
            times.update(zip(versions, record.get("think_us", []), strict=False))
        for (version, think_us), moves in times.items():
            buckets[version, rounded(think_us)] += sign * moves
        self._db.run_many(
            """INSERT INTO think_times VALUES (?, ?, ?) ON CONFLICT (version, microseconds)
            DO UPDATE SET moves = moves + excluded.moves""",
            [(*key, moves) for key, moves in buckets.items()],
        )
        if sign < 0:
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

    def luck(self, number: int) -> float:
        return float(self._db.value("SELECT luck FROM luck WHERE match = ?", number) or 0)

    def versions_played(self) -> set[int]:
        query = f"{VERSIONS} AND EXISTS (SELECT * FROM sides WHERE version = v.id)"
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
        query = f"SELECT {_STORED} FROM {source} LIMIT {_PAGE}"
        start, last = 1, self.last()
        while rows := self._db.rows(query, *chosen, start, last):
            page = list(starmap(_stored, rows))
            start = page[-1].number + 1
            yield from page

    def match(self, number: int) -> Stored | None:
        query = f"SELECT {_STORED} FROM matches WHERE id = ? AND division = ?"
        rows = self._db.rows(query, number, self._division)
        return _stored(*rows[0]) if rows else None

    def results_by_match(self, version: int, excluded: Sequence[int]) -> dict[int, int]:
        """Give a version's result in each match that is not void and has no `excluded` version."""
        query = f"SELECT match, result FROM {_COUNTED_SIDES}"
        return dict(self._db.rows(query, version, json.dumps(excluded)))

    def latest(self, version: int, most: int, excluded: Sequence[int]) -> list[Stored]:
        """List the newest of those matches."""
        query = f"""
            SELECT {_STORED} FROM matches
            WHERE id IN (SELECT match FROM {_COUNTED_SIDES} ORDER BY match DESC LIMIT ?3)
            ORDER BY id DESC
        """
        return list(starmap(_stored, self._db.rows(query, version, json.dumps(excluded), most)))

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
        against = ""
        if opponent:
            is_mixed = self.wins.are_mixed()
            against = "AND ? IN (opponent, other_opponent)" if is_mixed else "AND opponent = ?"
        # Written out, so that SQLite sees that the index of forfeits will do.
        result = {WON: "", LOST: f"AND result >= {LOST}", FORFEITED: f"AND result = {FORFEITED}"}
        query = f"""
            SELECT match, opponent, result, {_RECORD}, partner, other_opponent
            FROM sides JOIN matches ON id = match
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


def _sides(number: int, lineup: Sequence[int], record: Record) -> Iterator[tuple[int | None, ...]]:
    """Give a row for each bot of a match. Only the one that made a forfeit is charged with it."""
    bots, forfeiter = len(lineup), seat_that_forfeited(record)
    for at in range(bots):
        own, opponent, *others = (lineup[(at + step) % bots] for step in range(bots))
        result = WON if at % 2 == record["winner"] else LOST
        if forfeiter is not None and forfeiter % bots == at:
            result = FORFEITED
        yield own, number, at, opponent, result, *(others or (None, None))
