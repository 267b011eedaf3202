"""Keeps what a ladder has to tell each account: verdicts on uploads, pauses and the like."""

import time
from typing import NamedTuple

from zsir_arena.store.database import Database

_KEPT = 100  # for each account
_LONGEST_DETAIL = 8000


class Message(NamedTuple):
    division: str
    time: float
    bot: str
    text: str
    """This reads on from the bot's name."""
    detail: str
    is_trouble: bool


class Messages:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self,
        account: str,
        division: int,
        bot: str,
        text: str,
        detail: str = "",
        is_trouble: bool = True,
    ) -> None:
        add = """
            INSERT INTO messages (account, division, time, bot, text, detail, is_trouble)
            VALUES (?, ?, ?, ?, ?, ?, ?)
        """
        drop_oldest = f"""
            DELETE FROM messages WHERE id IN (
                SELECT id FROM messages WHERE account = ? ORDER BY id DESC LIMIT -1 OFFSET {_KEPT}
            )
        """
        end = detail[-_LONGEST_DETAIL:]
        with self._db.writing():
            self._db.run(add, account, division, time.time(), bot, text, end, is_trouble)
            self._db.run(drop_oldest, account)

    def of(self, account: str, since: float = 0.0) -> list[Message]:
        """List an account's messages, the newest first."""
        query = """
            SELECT d.name, time, bot, text, detail, is_trouble
            FROM messages m JOIN divisions d ON d.id = division
            WHERE account = ? AND time > ? ORDER BY m.id DESC
        """
        return list(map(Message._make, self._db.rows(query, account, since)))

    def troubles(self, most: int) -> list[tuple[str, Message]]:
        """List the latest troubles of all accounts, each with its account."""
        query = """
            SELECT account, d.name, time, bot, text, detail, is_trouble
            FROM messages m JOIN divisions d ON d.id = division
            WHERE is_trouble ORDER BY m.id DESC LIMIT ?
        """
        return [(account, Message._make(row)) for account, *row in self._db.rows(query, most)]
