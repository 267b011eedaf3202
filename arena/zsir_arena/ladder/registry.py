"""The store's bots, with their versions, snapshots and logs."""

import json
import os
import time
from difflib import get_close_matches
from typing import Literal, NamedTuple

from zsir_arena.errors import ArenaError
from zsir_arena.hosting.names import name_key
from zsir_arena.hosting.workshop import Entry
from zsir_arena.ladder.database import Database
from zsir_arena.stats.standings import Version

Kind = Literal["built-in", "hosted", "remote"]
State = Literal["active", "retired", "excluded"]
LOG_BYTES = 256 * 1024


class Entered(NamedTuple):
    """A version, with what the store knows of it and of its bot."""

    id: int
    bot: int
    name: str
    hash: str
    params: str
    kind: Kind
    entered: float
    failure: str
    current: bool
    connected: bool
    """Whether it is the remote version that may play beside the current one."""
    state: State
    roster_id: str
    owner: str | None
    origin: str
    """Kept as bytes, since it may be a path that is not UTF-8."""

    @property
    def version(self) -> Version:
        return Version(self.name, self.hash, self.params)

    @property
    def latest(self) -> bool:
        """Whether it stands for its bot now, and so is ranked."""
        return self.current or self.connected

    @property
    def excluded(self) -> bool:
        return self.state == "excluded"

    @property
    def status(self) -> str:
        if self.state != "active":
            return self.state
        return "failed" if self.failure else "active" if self.latest else "replaced"

    def entry(self, name: str = "") -> Entry:
        built_in = self.origin if self.kind == "built-in" else ""
        return Entry(name or self.name, self.hash, json.loads(self.params), built_in)


class Registry:
    def __init__(self, database: Database) -> None:
        self._db = database

    def versions(self) -> list[Entered]:
        """In the order of entry."""
        return self._select("1")

    def version(self, number: int) -> Entered:
        return self._select("v.id = ?", number)[0]

    def versions_of(self, bot: int) -> list[Entered]:
        return self._select("b.id = ?", bot)

    def _select(self, condition: str, *values: object) -> list[Entered]:
        query = f"""
            SELECT v.id, b.id, b.name, v.hash, v.params, v.kind, v.entered, v.failure,
                v.id IS b.current, v.id IS b.connected, b.state, b.roster_id, b.owner, b.origin
            FROM versions v JOIN bots b ON b.id = v.bot WHERE {condition} ORDER BY v.id
        """
        rows = self._db.rows(query, *values)
        return [Entered._make([*row, os.fsdecode(origin)]) for *row, origin in rows]

    def find(self, name: str, owner: str | None = None) -> list[Entered]:
        """The versions of the bot with this name or roster id. Given an owner, only theirs."""
        known = [version for version in self.versions() if owner in (None, version.owner)]
        for matches in (
            lambda version: name_key(version.name) == name_key(name),
            lambda version: name and version.roster_id == name,
        ):
            if found := list(filter(matches, known)):
                return found
        close = get_close_matches(name, [version.name for version in known], n=1)
        whose = "you have" if owner else "there is"
        raise ArenaError(f"{whose} no bot {name!r}." + "".join(f" Is it {c}?" for c in close))

    def add_bot(
        self,
        name: str,
        roster_id: str = "",
        origin: str = "",
        owner: str | None = None,
        key: str = "",
    ) -> int:
        query = """
            INSERT INTO bots (name, key, roster_id, origin, owner) VALUES (?, ?, ?, ?, ?)
            RETURNING id
        """
        key = key or name_key(name)
        return int(self._db.value(query, name, key, roster_id, os.fsencode(origin), owner))

    def remove_rejected(self, bot: int) -> None:
        """One that never had a version accepted, and so has nothing but the reasons why."""
        with self._db.writing():
            own = "SELECT id FROM versions WHERE bot = ?"
            self._db.run(f"DELETE FROM logs WHERE version IN ({own})", bot)
            self._db.run("DELETE FROM tenures WHERE bot = ?", bot)
            self._db.run("DELETE FROM versions WHERE bot = ?", bot)
            self._db.run("DELETE FROM bots WHERE id = ?", bot)

    def describe_bot(self, bot: int, roster_id: str, origin: str) -> None:
        query = "UPDATE bots SET roster_id = ?, origin = ? WHERE id = ?"
        self._db.run(query, roster_id, os.fsencode(origin), bot)

    def rename(self, bot: int, name: str) -> None:
        """In its records too, so that they give the same standings."""
        self._db.run("UPDATE bots SET name = ?, key = ? WHERE id = ?", name, name_key(name), bot)
        for side in (0, 1):
            self._db.run(
                f"""
                UPDATE matches SET record = json_replace(record, '$.seats[{side}]', new.name,
                    '$.seats[{side + 2}]', new.name)
                FROM (
                    SELECT match, ? || iif(v.id IS b.current, '', '@' || substr(hash, 1, 8)) AS name
                    FROM sides JOIN versions v ON v.id = version JOIN bots b ON b.id = v.bot
                    WHERE b.id = ? AND side = {side}
                ) AS new WHERE id = new.match
                """,
                *(name, bot),
            )

    def add_version(
        self,
        bot: int,
        kind: Kind,
        hash: str,
        params: str = "{}",
        failure: str = "",
        entered: float | None = None,
    ) -> int:
        """Or find it again, in which case `failure` replaces what was known."""
        query = """
            INSERT INTO versions (bot, kind, hash, params, entered, failure)
            VALUES (?, ?, ?, ?, ?, ?)
            ON CONFLICT (bot, kind, hash, params) DO UPDATE SET failure = excluded.failure
            RETURNING id
        """
        return int(self._db.value(query, bot, kind, hash, params, entered or time.time(), failure))

    def make_current(self, version: int, since: float | None = None) -> None:
        with self._db.writing():
            entered = self.version(version)
            self._db.run("UPDATE bots SET current = ? WHERE id = ?", version, entered.bot)
            if not entered.current and entered.state == "active":
                self._begin_tenure(entered.bot, version, since)

    def set_connected(self, bot: int, version: int | None) -> None:
        self._db.run("UPDATE bots SET connected = ? WHERE id = ?", version, bot)

    def set_state(self, bot: int, state: State, since: float | None = None) -> None:
        with self._db.writing():
            query = "UPDATE bots SET state = ? WHERE id = ? AND state != ? RETURNING current"
            for (current,) in self._db.rows(query, state, bot, state):
                self._begin_tenure(bot, current if state == "active" else None, since)

    def _begin_tenure(self, bot: int, version: int | None, since: float | None = None) -> None:
        self._db.run("INSERT INTO tenures VALUES (?, ?, ?)", bot, version, since or time.time())

    def held(self, bot: int) -> list[int]:
        """The versions that have been its current one, the latest first."""
        query = "SELECT version FROM tenures WHERE bot = ? AND version ORDER BY rowid DESC"
        return [version for (version,) in self._db.rows(query, bot)]

    def current_at(self, moment: float) -> list[Entered]:
        query = "SELECT bot, version FROM tenures WHERE since <= ? ORDER BY since, rowid"
        held = set(dict(self._db.rows(query, moment)).values())
        return [version for version in self.versions() if version.id in held]

    def set_failure(self, version: int, failure: str) -> None:
        self._db.run("UPDATE versions SET failure = ? WHERE id = ?", failure, version)

    def keep_snapshot(self, hash: str, archive: bytes) -> None:
        self._db.run("INSERT OR IGNORE INTO snapshots VALUES (?, ?)", hash, archive)

    def snapshot(self, hash: str) -> bytes:
        return bytes(self._db.value("SELECT archive FROM snapshots WHERE hash = ?", hash))

    def log(self, version: int) -> bytes:
        return bytes(self._db.value("SELECT output FROM logs WHERE version = ?", version) or b"")

    def add_to_log(self, version: int, output: bytes) -> None:
        if output:
            with self._db.writing():
                kept = (self.log(version) + output)[-LOG_BYTES:]
                self._db.run("REPLACE INTO logs VALUES (?, ?)", version, kept)
