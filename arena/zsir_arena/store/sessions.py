"""Keeps the browsers that are signed in. Only the hash of a session's secret is kept."""

import secrets
import time
from typing import NamedTuple

from zsir_arena.store.database import Database
from zsir_arena.store.tokens import token_hash

LONGEST_SECONDS = 30 * 86_400
IDLE_SECONDS = 3 * 86_400
_LASTS = f"(created > ?1 - {LONGEST_SECONDS} AND used > ?1 - {IDLE_SECONDS})"


class Session(NamedTuple):
    person: int
    used: float


class Sessions:
    def __init__(self, database: Database) -> None:
        self._db = database

    def begin(self, person: int) -> str:
        secret, now = secrets.token_urlsafe(32), time.time()
        with self._db.writing():
            self._db.run(f"DELETE FROM sessions WHERE NOT {_LASTS}", now)
            query = "INSERT INTO sessions VALUES (?1, ?2, ?3, ?3)"
            self._db.run(query, token_hash(secret), person, now)
        return secret

    def find(self, secret: str) -> Session | None:
        query = f"SELECT person, used FROM sessions WHERE {_LASTS} AND hash = ?2"
        rows = self._db.rows(query, time.time(), token_hash(secret))
        return Session(*rows[0]) if rows else None

    def note_use(self, secret: str) -> None:
        self._db.run("UPDATE sessions SET used = ? WHERE hash = ?", time.time(), token_hash(secret))

    def end(self, secret: str) -> None:
        self._db.run("DELETE FROM sessions WHERE hash = ?", token_hash(secret))

    def end_all(self, person: int) -> None:
        self._db.run("DELETE FROM sessions WHERE person = ?", person)
