"""The store's bots, with their versions, snapshots and logs."""

import os
import time
from collections import defaultdict
from difflib import get_close_matches
from typing import Any

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.failure import FailureKind
from zsir_arena.common.identity import Entrant, HandedIn, State
from zsir_arena.common.labels import name_key
from zsir_arena.common.same_bot import by_files, find_named
from zsir_arena.store.database import Database

LOG_BYTES = 256 * 1024


def _entrant(origin: bytes, *row: Any) -> Entrant:
    *fields, failure_kind = row
    # The origin is kept as bytes, since it may be a path that is not UTF-8.
    fields.insert(Entrant._fields.index("origin"), os.fsdecode(origin))
    return Entrant._make([*fields, FailureKind(failure_kind) if failure_kind else None])


class Bots:
    """Lists and names are those of one division. An id finds its bot or version in any."""

    def __init__(self, database: Database, division: int) -> None:
        self._db = database
        self._division = division

    def versions(self) -> list[Entrant]:
        """List all versions, in the order of entry."""
        return self._select("b.division = ?", self._division)

    def owned_by(self, owner: str) -> list[Entrant]:
        return self._select("b.owner = ? AND b.division = ?", owner, self._division)

    def version(self, number: int) -> Entrant:
        return self._select("v.id = ?", number)[0]

    def versions_of(self, bot: int) -> list[Entrant]:
        return self._select("b.id = ?", bot)

    def named(self, name: str) -> Entrant | None:
        """Give the current version of the bot with this name, or else any of its versions.

        A name that is hidden in any division, and the neutral one that stands for it, are one name.
        """
        given, neutral = self.hidden_name(name) or (name, name)
        condition = "(b.key IN (?1, ?2) OR b.given_key = ?1) AND b.division = ?3"
        found = self._select(condition, name_key(given), name_key(neutral), self._division)
        return max(found, key=lambda e: e.current, default=None)

    def is_anothers(self, name: str, owner: str) -> bool:
        """Say whether a bot that is not this account's has the name for good, in any division."""
        query = """
            SELECT 1 FROM bots WHERE (key = ?1 OR given_key = ?1) AND owner IS NOT ?2
                AND (current OR state = 'excluded')
        """
        return bool(self._db.rows(query, name_key(name), owner))

    def count_active(self, owner: str) -> int:
        query = """
            SELECT count(current) FROM bots WHERE owner = ? AND division = ? AND state = 'active'
        """
        return int(self._db.value(query, owner, self._division))

    def for_the_final(self, owner: str | None = None) -> dict[str, Entrant]:
        """Give each account's version for the final, or only one account's.

        It is of the hosted bot that the account chose, or else the one that was accepted last.
        """
        query = """
            SELECT b.owner, b.current FROM bots b JOIN versions v ON v.id = b.current
            WHERE b.division = ?1 AND b.state = 'active' AND v.kind = 'hosted' AND {}
            ORDER BY b.id IN (SELECT bot FROM chosen),
                (SELECT max(since) FROM tenures WHERE bot = b.id)
        """.format("b.owner = ?2" if owner else "b.owner IS NOT ?2")
        numbers = set(dict(self._db.rows(query, self._division, owner)).values())
        versions = self.owned_by(owner) if owner else self.versions()
        out = self.out_of_the_final()
        return {v.owner: v for v in versions if v.id in numbers and v.owner not in out}

    def out_of_the_final(self) -> set[str]:
        """Give the accounts whose finalist is excluded. Nobody gets a second try."""
        query = """
            SELECT own.owner FROM divisions final
            JOIN bots finalist ON finalist.division = final.id AND finalist.current
            JOIN bots own ON own.division = final.final_of AND own.name = finalist.name
            WHERE final.final_of = ? AND own.state = 'excluded'
        """
        return {owner for (owner,) in self._db.rows(query, self._division)}

    def choose(self, version: Entrant) -> None:
        query = "REPLACE INTO chosen VALUES (?, ?, ?)"
        self._db.run(query, self._division, version.owner, version.bot)

    def names_by_owner(self) -> dict[str, list[str]]:
        """Give the names of each account's bots that have a version, in any division."""
        query = "SELECT DISTINCT owner, name FROM bots WHERE current AND owner != '' ORDER BY id"
        names = defaultdict(list)
        for owner, name in self._db.rows(query):
            names[owner].append(name)
        return dict(names)

    def excluded_hashes(self, owner: str) -> dict[str, str]:
        """Give the name for each version's hash among the account's excluded bots, anywhere."""
        # A final also leaves out a bot that its account has replaced, which is no offence.
        not_in_a_final = "b.division IN (SELECT id FROM divisions WHERE final_of IS NULL)"
        excluded = self._select(f"b.owner = ? AND b.state = 'excluded' AND {not_in_a_final}", owner)
        return {by_files(version): version.name for version in excluded}

    def _select(self, condition: str, *values: object) -> list[Entrant]:
        query = f"""
            SELECT b.origin, b.name, v.hash, v.params, ifnull(b.owner, ''), v.kind, b.roster_id,
                v.failure, v.id, b.id, v.entered, v.id IS b.current, v.id IS b.connected, b.state,
                v.held, v.remark, v.failure_kind
            FROM versions v JOIN bots b ON b.id = v.bot WHERE {condition} ORDER BY v.id
        """
        return [_entrant(*row) for row in self._db.rows(query, *values)]

    def find(self, name: str, owner: str | None = None) -> list[Entrant]:
        """List the versions of the bot with this name or roster id.

        With an owner, only theirs count.
        """
        known = self.owned_by(owner) if owner else self.versions()
        if found := find_named(name, known):
            return found
        hidden = self.named(name)
        if hidden and hidden in known:
            return self.versions_of(hidden.bot)
        close = get_close_matches(name, [version.name for version in known], n=1)
        whose = "you have" if owner else "there is"
        hint = f" Is it {close[0]}?" if close else ""
        query = """
            SELECT d.name FROM bots JOIN divisions d ON d.id = division
            WHERE key = ?1 AND (?2 IS NULL OR owner = ?2) AND final_of IS NULL
            ORDER BY place NULLS LAST
        """
        if elsewhere := self._db.value(query, name_key(name), owner):
            hint = f" There is one in another division: add --division {elsewhere}"
            raise ArenaError(f"{whose} no bot {name!r} in this division.{hint}")
        raise ArenaError(f"{whose} no bot {name!r}.{hint}")

    def add_bot(self, new: Entrant, key: str = "") -> int:
        query = """
            INSERT INTO bots (name, key, roster_id, origin, owner, division)
            VALUES (?, ?, ?, ?, ?, ?) RETURNING id
        """
        values = new.name, key or name_key(new.name), new.roster_id, os.fsencode(new.origin)
        return int(self._db.value(query, *values, new.owner or None, self._division))

    def remove_rejected(self, bot: int) -> None:
        """Remove a bot that never had a version accepted, and so has only the reasons why."""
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
        """Rename a bot, in its records too, so that they give the same standings."""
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

    def hide_name(self, bot: int, neutral: str) -> None:
        """Show a bot under a neutral name. Its owner's name for it goes on finding it."""
        query = """
            UPDATE bots SET name = ?, key = ?,
                given_name = ifnull(given_name, name), given_key = ifnull(given_key, key)
            WHERE id = ?
        """
        self._db.run(query, neutral, name_key(neutral), bot)

    def show_name(self, bot: int) -> None:
        query = (
            "UPDATE bots SET name = given_name, key = given_key WHERE id = ? AND given_key != ''"
        )
        self._db.run(query, bot)

    def hidden_name(self, name: str) -> tuple[str, str] | None:
        """Give a hidden name and the neutral one that is shown for it, if this is either."""
        query = """
            SELECT given_name, name FROM bots
            WHERE (given_key = ?1 OR key = ?1) AND given_key != key
        """
        return next(iter(self._db.rows(query, name_key(name))), None)

    def hidden_names(self) -> dict[int, str]:
        """Give the name that is hidden, for each such bot's id."""
        return dict(self._db.rows("SELECT id, given_name FROM bots WHERE given_key != key"))

    def exclude_for_ban(self, bot: int) -> None:
        query = "UPDATE bots SET state_before_ban = ifnull(state_before_ban, state) WHERE id = ?"
        self._db.run(query, bot)
        self.set_state(bot, "excluded")

    def restore_after_ban(self, bot: int) -> None:
        if before := self._db.value("SELECT state_before_ban FROM bots WHERE id = ?", bot):
            self.set_state(bot, before)
            self._db.run("UPDATE bots SET state_before_ban = NULL WHERE id = ?", bot)

    def add_version(
        self, bot: int, entrant: Entrant, failure_kind: FailureKind = FailureKind.OTHER
    ) -> int:
        """Add a version or find it again. Its `failure`, of this kind, replaces what was known."""
        query = """
            INSERT INTO versions (bot, kind, hash, params, entered, failure, failure_kind)
            VALUES (?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (bot, kind, hash, params) DO UPDATE
                SET failure = excluded.failure, failure_kind = excluded.failure_kind
            RETURNING id
        """
        version = bot, entrant.kind, *entrant.identity, entrant.entered or time.time()
        kind = failure_kind if entrant.failure else None
        return int(self._db.value(query, *version, entrant.failure, kind))

    def make_current(self, version: int, since: float | None = None) -> None:
        with self._db.writing():
            entered = self.version(version)
            self._db.run("UPDATE bots SET current = ? WHERE id = ?", version, entered.bot)
            if not entered.current and entered.state == "active":
                self._begin_tenure(entered.bot, version, since)

    def accept(self, version: int, uploaded: float) -> None:
        """Make a version current as of its upload's end.

        What its bot did after that still stands.
        """
        with self._db.writing():
            bot = self.version(version).bot
            query = "SELECT version FROM tenures WHERE bot = ? AND since > ?"
            if self._db.rows(query, bot, uploaded):
                self._begin_tenure(bot, version, uploaded)
            else:
                self.make_current(version, uploaded)
                self.set_state(bot, "active", uploaded)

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
        """List the versions that have been this bot's current one, the latest first."""
        query = (
            "SELECT version FROM tenures WHERE bot = ? AND version ORDER BY since DESC, rowid DESC"
        )
        return [version for (version,) in self._db.rows(query, bot)]

    def current_at(self, moment: float) -> list[Entrant]:
        query = "SELECT bot, version FROM tenures WHERE since <= ? ORDER BY since, rowid"
        held = set(dict(self._db.rows(query, moment)).values())
        return [version for version in self.versions() if version.id in held]

    def note_handed_in(self, version: int, handed_in: HandedIn) -> None:
        self._db.run("REPLACE INTO handed_in VALUES (?, ?, ?, ?, ?, ?)", version, *handed_in)

    def handed_in(self, entrant: Entrant) -> HandedIn:
        query = "SELECT owner, source, time, late, account FROM handed_in WHERE version = ?"
        for owner, source, at, late, account in self._db.rows(query, entrant.id):
            return HandedIn(owner, source, at, None if late is None else bool(late), account)
        if entrant.owner:
            return HandedIn(entrant.owner, time=entrant.entered, account=entrant.owner)
        return HandedIn(source=entrant.origin if entrant.kind == "hosted" else "")

    def accounts(self) -> dict[int, str]:
        """Give the account of each version that is on a ladder, or that came from one."""
        query = """
            SELECT version, account FROM handed_in WHERE account != ''
            UNION ALL
            SELECT v.id, b.owner FROM versions v JOIN bots b ON b.id = v.bot
            WHERE b.division = ? AND b.owner != ''
        """
        return dict(self._db.rows(query, self._division))

    def note_prepared(self, version: int, held: str = "", remark: str = "") -> None:
        """End a version's failure: it has been built, or is `held` through no fault of its own."""
        query = """
            UPDATE versions SET failure = '', failure_kind = NULL, held = ?, remark = ? WHERE id = ?
        """
        self._db.run(query, held, remark, version)

    def set_failure(self, version: int, reason: str, kind: FailureKind) -> None:
        """Note why a version cannot play. An empty reason ends its failure."""
        query = "UPDATE versions SET failure = ?, failure_kind = ?, held = '' WHERE id = ?"
        self._db.run(query, reason, kind if reason else None, version)

    def keep_snapshot(self, hash: str, archive: bytes) -> None:
        self._db.run("INSERT OR IGNORE INTO snapshots VALUES (?, ?)", hash, archive)

    def snapshot(self, hash: str) -> bytes:
        return bytes(self._db.value("SELECT archive FROM snapshots WHERE hash = ?", hash))

    def has_snapshot(self, hash: str) -> bool:
        return bool(self._db.rows("SELECT 1 FROM snapshots WHERE hash = ?", hash))

    def log(self, version: int) -> bytes:
        return bytes(self._db.value("SELECT output FROM logs WHERE version = ?", version) or b"")

    def add_to_log(self, version: int, output: bytes) -> None:
        if output:
            with self._db.writing():
                kept = (self.log(version) + output)[-LOG_BYTES:]
                self._db.run("REPLACE INTO logs VALUES (?, ?)", version, kept)
