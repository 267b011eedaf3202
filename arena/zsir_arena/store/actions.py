"""Logs what organisers did, and who did it."""

import time
from typing import NamedTuple

from zsir_arena.store.database import Database


class Action(NamedTuple):
    time: float
    who: str
    """This is a person's user name, or the system's user who gave a command."""
    action: str
    subject: str


class Actions:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, who: str, action: str, subject: str) -> None:
        query = "INSERT INTO actions (time, who, action, subject) VALUES (?, ?, ?, ?)"
        self._db.run(query, time.time(), who, action, subject)

    def count(self) -> int:
        return int(self._db.value("SELECT max(id) FROM actions") or 0)

    def latest(self, most: int | None = None) -> list[Action]:
        """List the actions, the newest first."""
        query = "SELECT time, who, action, subject FROM actions ORDER BY id DESC LIMIT ?"
        return list(map(Action._make, self._db.rows(query, most or -1)))
