"""Keeps people's tokens, for commands and bots. Each is shown once, and only its hash is kept."""

import hashlib
import json
import secrets
import time
from collections.abc import Collection
from typing import NamedTuple

from zsir_arena.store.database import Database

_WITH_ACCOUNTS = "tokens JOIN people p ON p.id = person JOIN accounts ON name = account"


def token_hash(token: str) -> str:
    """Hash a token. It has at least 192 random bits, so it needs neither salt nor a slow hash."""
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


class Token(NamedTuple):
    id: int
    label: str
    created: float


class Tokens:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, person: int, label: str = "") -> str:
        token = f"zsir_{secrets.token_hex(32)}"
        query = "INSERT INTO tokens (hash, person, label, created) VALUES (?, ?, ?, ?)"
        self._db.run(query, token_hash(token), person, label, time.time())
        return token

    def of(self, person: int) -> list[Token]:
        query = "SELECT id, label, created FROM tokens WHERE person = ? ORDER BY id"
        return list(map(Token._make, self._db.rows(query, person)))

    def revoke(self, person: int, number: int | None = None) -> None:
        """Revoke one of a person's tokens, or all of them."""
        query = "DELETE FROM tokens WHERE person = ?1 AND (?2 IS NULL OR id = ?2)"
        self._db.run(query, person, number)

    def person_with(self, hash: str) -> int | None:
        return self._db.value("SELECT person FROM tokens WHERE hash = ?", hash) or None

    def valid_among(self, hashes: Collection[str]) -> set[str]:
        query = f"""
            SELECT hash FROM {_WITH_ACCOUNTS}
            WHERE NOT banned AND hash IN (SELECT value FROM json_each(?))
        """
        return {hash for (hash,) in self._db.rows(query, json.dumps(list(hashes)))}

    def accounts_with_any(self) -> set[str]:
        return {name for (name,) in self._db.rows(f"SELECT name FROM {_WITH_ACCOUNTS}")}
