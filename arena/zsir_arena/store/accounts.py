"""Keeps the accounts that may enter bots. A token is shown once, and only its hash is kept."""

import hashlib
import re
import secrets
import time

from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.store.database import Database

_DAY_SECONDS = 86_400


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
        query = """
            INSERT INTO accounts VALUES (?, ?, ?) ON CONFLICT (name)
            DO UPDATE SET token_hash = excluded.token_hash WHERE token_hash IS NULL RETURNING name
        """
        if not self._db.rows(query, name, token_hash(token), time.time()):
            raise ArenaError(f"{name} already has a token. For a new one, revoke that first.")
        return token

    def revoke(self, name: str) -> None:
        query = "UPDATE accounts SET token_hash = NULL WHERE name = ? RETURNING name"
        if not self._db.rows(query, name):
            raise ArenaError(f"there is no account {name!r}.")

    def all(self) -> list[tuple[str, float, bool]]:
        """Return each account's name, when it was made, and whether its token is revoked."""
        return self._db.rows("SELECT name, created, token_hash IS NULL FROM accounts ORDER BY name")

    def holder(self, hash: str) -> str | None:
        """Return the account whose valid token has this hash, or None."""
        return self._db.value("SELECT name FROM accounts WHERE token_hash = ?", hash) or None

    def valid_hashes(self) -> set[str]:
        query = "SELECT token_hash FROM accounts WHERE token_hash IS NOT NULL"
        return {hash for (hash,) in self._db.rows(query)}

    def count_submission(self, name: str) -> None:
        self._db.run("INSERT INTO submissions VALUES (?, ?)", name, time.time())

    def count_submissions(self) -> int:
        return int(self._db.value("SELECT max(rowid) FROM submissions") or 0)

    def neutral_name(self, name: str) -> str:
        """Return a name for an account's unnamed bot, which is stable and hides the account's."""
        created = self._db.value("SELECT created FROM accounts WHERE name = ?", name)
        return f"bot-{hashlib.sha256(f'{created!r} {name}'.encode()).hexdigest()[:6]}"

    def submissions_today(self, name: str) -> int:
        """Count the account's submissions in the last 24 hours."""
        query = "SELECT count(*) FROM submissions WHERE owner = ? AND time > ?"
        return int(self._db.value(query, name, time.time() - _DAY_SECONDS))
