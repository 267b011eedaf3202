"""Keeps a ladder's challenges, with their matches and logs, apart from all that is rated."""

import json
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from zsir_arena.common.identity import Entrant
from zsir_arena.store.bots import LOG_BYTES
from zsir_arena.store.database import Database
from zsir_arena.store.uploads import DAY_SECONDS, remove_snapshot_if_unused

KEPT = 20
"""An account keeps this many of its latest challenges in a division, and any of the last day."""
_PAGE = 200


class Stop(NamedTuple):
    """This says why a challenge ended early. The reasons read on from the name of a side."""

    side: int
    public_reason: str
    reason: str = ""
    """This and the detail are for that side's owner alone."""
    detail: str = ""


class Challenge(NamedTuple):
    id: int
    division: int
    time: float
    digest: str
    """This is the same for two challenges that asked for the same."""
    matches: int
    played: int
    seconds: float
    is_over: bool
    stop: Stop | None
    sides: tuple[Entrant, Entrant]
    """The challenger is first. An upload has no id, and no hash until it has been unpacked."""

    @property
    def owner(self) -> str:
        return self.sides[0].owner


class PlayedMatch(NamedTuple):
    line: str
    """This is the whole record as JSON, with what is private to each side."""
    movers: bytes
    """This has the seat that made each move."""


def _challenge(own_row: Sequence[Any], rivals_row: Sequence[Any]) -> Challenge:
    *plain, is_over, stop = own_row[:9]
    stopped = Stop(*json.loads(stop)) if stop else None
    sides = _side(own_row[9:]), _side(rivals_row[9:])
    return Challenge._make([*plain, bool(is_over), stopped, sides])


def _side(cells: Sequence[Any]) -> Entrant:
    name, hash, params, owner, kind, origin, version, state = cells
    return Entrant(name, hash, params, owner, kind, origin, id=version, state=state)


class Challenges:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self, division: int, digest: str, matches: int, sides: Sequence[Entrant], archive: bytes
    ) -> int:
        """Keep a challenge, with the challenger's zip if it has sent one, and give its id."""
        add = """
            INSERT INTO challenges (owner, division, time, digest, matches) VALUES (?, ?, ?, ?, ?)
            RETURNING id
        """
        add_side = """
            INSERT INTO challenge_sides (challenge, side, name, hash, params, owner, kind, origin,
                version) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
        """
        remove_old = """
            DELETE FROM challenges WHERE is_over AND time < ? AND id IN (
                SELECT id FROM challenges WHERE owner = ? AND division = ?
                ORDER BY id DESC LIMIT -1 OFFSET ?
            )
        """
        owner, now = sides[0].owner, time.time()
        with self._db.writing():
            number = int(self._db.value(add, owner, division, now, digest, matches))
            for side, bot in enumerate(sides):
                known = bot.name, bot.hash, bot.params, bot.owner, bot.kind, bot.origin
                self._db.run(add_side, number, side, *known, bot.id or None)
            if archive:
                self._db.run("INSERT INTO challenge_uploads VALUES (?, ?)", number, archive)
            self._db.run(remove_old, now - DAY_SECONDS, owner, division, KEPT)
        return number

    def get(self, number: int) -> Challenge | None:
        return next(iter(self._select("id = ?", number)), None)

    def unfinished(self) -> list[Challenge]:
        """List those of all accounts and divisions that are not over, the oldest first."""
        return self._select("NOT is_over")

    def made_by(self, owner: str, division: int) -> list[Challenge]:
        return self._select("owner = ? AND division = ?", owner, division)

    def played_against(self, owner: str, division: int) -> list[Challenge]:
        """List the latest challenges in which other accounts have played this account's bots."""
        latest = """id IN (
            SELECT id FROM challenge_sides s JOIN challenges c ON c.id = challenge
            WHERE s.owner = ?1 AND c.owner != ?1 AND division = ?2 AND played
            ORDER BY id DESC LIMIT ?3
        )"""
        return self._select(latest, owner, division, KEPT)

    def count_today(self, owner: str, division: int) -> int:
        query = """
            SELECT count(*) FROM challenges
            WHERE owner = ? AND division = ? AND time > ? AND is_counted
        """
        return int(self._db.value(query, owner, division, time.time() - DAY_SECONDS))

    def _select(self, condition: str, *values: object) -> list[Challenge]:
        # A submitted bot has its present name, since the organiser may have hidden the last.
        query = f"""
            SELECT c.id, c.division, c.time, digest, matches, played, seconds, is_over, stop,
                ifnull(b.name, s.name), s.hash, s.params, s.owner, s.kind, s.origin,
                ifnull(s.version, 0), ifnull(b.state, 'active')
            FROM (SELECT * FROM challenges WHERE {condition}) c
                JOIN challenge_sides s ON s.challenge = c.id
                LEFT JOIN versions v ON v.id = s.version LEFT JOIN bots b ON b.id = v.bot
            ORDER BY c.id, s.side
        """
        rows = self._db.rows(query, *values)
        return list(map(_challenge, rows[::2], rows[1::2]))

    def archive(self, number: int) -> bytes:
        query = "SELECT archive FROM challenge_uploads WHERE challenge = ?"
        return bytes(self._db.value(query, number) or b"")

    def note_unpacked(self, number: int, hash: str, params: str) -> None:
        """Note what the challenger's upload holds. Its snapshot now stands in for the archive."""
        query = "UPDATE challenge_sides SET hash = ?, params = ? WHERE challenge = ? AND side = 0"
        with self._db.writing():
            self._db.run(query, hash, params, number)
            self._db.run("DELETE FROM challenge_uploads WHERE challenge = ?", number)

    def add_matches(self, number: int, matches: Sequence[PlayedMatch], seconds: float) -> None:
        count = "UPDATE challenges SET played = played + ?, seconds = seconds + ? WHERE id = ?"
        with self._db.writing():
            first = self._db.value("SELECT played FROM challenges WHERE id = ?", number)
            rows = [(number, place, *match) for place, match in enumerate(matches, first)]
            self._db.run_many("INSERT INTO challenge_matches VALUES (?, ?, ?, ?)", rows)
            self._db.run(count, len(matches), seconds, number)

    def matches(self, number: int, start: int, stop: int) -> Iterator[PlayedMatch]:
        """Give the matches at these places in the order of play, which begin at 0."""
        query = """
            SELECT record, movers FROM challenge_matches
            WHERE challenge = ? AND place >= ? AND place < ? ORDER BY place
        """
        for first in range(start, stop, _PAGE):
            rows = self._db.rows(query, number, first, min(stop, first + _PAGE))
            yield from map(PlayedMatch._make, rows)

    def note_side(self, number: int, side: int, output: bytes, peak_memory: int) -> None:
        """Add to a side's log, and raise its peak memory if this is higher."""
        query = """
            UPDATE challenge_sides SET log = ?, peak_memory = max(peak_memory, ?)
            WHERE challenge = ? AND side = ?
        """
        with self._db.writing():
            kept = (self.log(number, side) + output)[-LOG_BYTES:]
            self._db.run(query, kept, peak_memory, number, side)

    def log(self, number: int, side: int) -> bytes:
        query = "SELECT log FROM challenge_sides WHERE challenge = ? AND side = ?"
        return bytes(self._db.value(query, number, side) or b"")

    def peak_memory(self, number: int, side: int) -> int:
        query = "SELECT peak_memory FROM challenge_sides WHERE challenge = ? AND side = ?"
        return int(self._db.value(query, number, side) or 0)

    def end(self, number: int, stop: Stop | None = None, is_counted: bool = True) -> None:
        """End a challenge unless it is over, and remove the files that only it needed."""
        end = """
            UPDATE challenges SET is_over = 1, stop = ?, is_counted = ? WHERE id = ? AND NOT is_over
        """
        hashes = "SELECT hash FROM challenge_sides WHERE challenge = ? AND side = 0"
        with self._db.writing():
            self._db.run(end, json.dumps(stop) if stop else None, is_counted, number)
            self._db.run("DELETE FROM challenge_uploads WHERE challenge = ?", number)
            remove_snapshot_if_unused(self._db, self._db.value(hashes, number))
