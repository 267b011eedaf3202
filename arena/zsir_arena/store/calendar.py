"""Says when a division takes each account's bots, and keeps the extensions of its deadline."""

import math
import time

from zsir_arena.store.database import Database
from zsir_arena.store.divisions import Division


class Calendar:
    def __init__(self, database: Database, division: Division) -> None:
        self._db = database
        self._division = division

    def deadline(self, account: str) -> float:
        """Give the account's own deadline, which is infinite if the division never closes."""
        query = "SELECT until FROM extensions WHERE division = ? AND account = ?"
        extended = self._db.value(query, self._division.id, account) or 0.0
        return max(self._division.closes or math.inf, extended)

    def last_deadline(self) -> float:
        return max(self._division.closes or math.inf, 0.0, *self.extensions().values())

    def is_open_for(self, account: str) -> bool:
        has_begun = self._division.is_listed and not self._division.is_to_come
        return has_begun and time.time() <= self.deadline(account)

    def extensions(self) -> dict[str, float]:
        query = "SELECT account, until FROM extensions WHERE division = ? ORDER BY until"
        return dict(self._db.rows(query, self._division.id))

    def extend(self, account: str, until: float) -> None:
        self._db.run("REPLACE INTO extensions VALUES (?, ?, ?)", self._division.id, account, until)

    def cancel_extension(self, account: str) -> None:
        query = "DELETE FROM extensions WHERE division = ? AND account = ?"
        self._db.run(query, self._division.id, account)
