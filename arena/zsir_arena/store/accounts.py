"""Keeps the accounts that may enter bots. A token is shown once, and only its hash is kept."""

import hashlib
import re
import secrets
import time

from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.store.database import Database

_VALID_TOKENS = """
    tokens JOIN people p ON p.id = person JOIN accounts ON name = account WHERE NOT banned
"""


def token_hash(token: str) -> str:
    """Hash a token. A token has 256 random bits, so it needs neither salt nor a slow hash."""
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


class Accounts:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, name: str) -> str:
        """Add an account and return its token.

        A revoked account gets a new token, and keeps its bots.
        """
        if not re.fullmatch(r"\w[\w.+@ -]{0,63}", name) or name != name.strip():
            raise UsageError(
                f"an account's name is up to 64 letters, digits and ._+@-, not {name!r}."
            )
        token = f"zsir_{secrets.token_hex(32)}"
        now = time.time()
        with self._db.writing():
            if self._db.rows(
                "SELECT 1 FROM tokens JOIN people p ON p.id = person JOIN accounts ON name = account WHERE name = ?",
                name,
            ):
                raise ArenaError(f"{name} already has a token. For a new one, revoke that first.")
            if self._db.rows(
                "INSERT OR IGNORE INTO accounts (name, created) VALUES (?, ?) RETURNING 1",
                name,
                now,
            ):
                self._db.run(
                    "INSERT INTO people (login, login_key, account, joined, own_account) VALUES (?1, lower(?1), ?1, ?2, ?1)",
                    name,
                    now,
                )
            person = self._db.value(
                "SELECT id FROM people JOIN accounts ON name = account WHERE name = ? ORDER BY joined",
                name,
            )
            self._db.run(
                "INSERT INTO tokens (hash, person, created) VALUES (?, ?, ?)",
                token_hash(token),
                person,
                now,
            )
        return token

    def revoke(self, name: str) -> None:
        found = self._db.value("SELECT name FROM accounts WHERE name = ?", name)
        if not found:
            raise ArenaError(f"there is no account {name!r}.")
        query = "DELETE FROM tokens WHERE person IN (SELECT id FROM people WHERE account = ?)"
        self._db.run(query, found)

    def all(self) -> list[tuple[str, float, bool]]:
        """Return each account's name, when it was made, and whether it has no token."""
        query = """
            SELECT name, created, name NOT IN (
                SELECT account FROM tokens JOIN people p ON p.id = person WHERE account != ''
            ) FROM accounts ORDER BY name
        """
        return self._db.rows(query)

    def holder(self, hash: str) -> str | None:
        """Return the account for which the token with this hash is valid, or None."""
        return self._db.value(f"SELECT name FROM {_VALID_TOKENS} AND hash = ?", hash) or None

    def valid_hashes(self) -> set[str]:
        return {hash for (hash,) in self._db.rows(f"SELECT hash FROM {_VALID_TOKENS}")}

    def is_banned(self, name: str) -> bool:
        return bool(self._db.value("SELECT banned FROM accounts WHERE name = ?", name))

    def neutral_name(self, name: str) -> str:
        """Return a name for an account's unnamed bot, which is stable and hides the account's."""
        created = self._db.value("SELECT created FROM accounts WHERE name = ?", name)
        return f"bot-{hashlib.sha256(f'{created!r} {name}'.encode()).hexdigest()[:6]}"
