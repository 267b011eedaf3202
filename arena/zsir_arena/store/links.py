"""Keeps the links by which people make an account, join a team or reset a password."""

import secrets
import time
from typing import Literal, NamedTuple

from zsir_arena.store.database import Database
from zsir_arena.store.tokens import token_hash

LinkKind = Literal["invitation", "organiser", "personal", "team", "reset"]
"""The second is an invitation to make an organiser's account, and the third is from a roster."""


def link_path(secret: str) -> str:
    return f"links/{secret}/"


class Link(NamedTuple):
    id: int
    secret: str
    """This is empty for a link that resets a password, of which only the hash is kept."""
    kind: LinkKind
    account: str | None
    person: int | None
    uses: int | None
    used: int
    expires: float | None
    is_cancelled: bool

    @property
    def state(self) -> Literal["valid", "cancelled", "used up", "expired"]:
        if self.is_cancelled:
            return "cancelled"
        if self.uses is not None and self.used >= self.uses:
            return "used up"
        if self.expires is not None and self.expires <= time.time():
            return "expired"
        return "valid"


class Links:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self,
        kind: LinkKind,
        account: str | None = None,
        person: int | None = None,
        uses: int | None = None,
        expires: float | None = None,
    ) -> str:
        """Make a link, and return its secret."""
        secret = secrets.token_hex(24)
        query = """
            INSERT INTO links (hash, secret, kind, account, person, uses, expires)
            VALUES (?, ?, ?, ?, ?, ?, ?)
        """
        kept = "" if kind == "reset" else secret
        self._db.run(query, token_hash(secret), kept, kind, account, person, uses, expires)
        return secret

    def find(self, secret: str) -> Link | None:
        return next(iter(self._select("hash = ?", token_hash(secret))), None)

    def invitations(self) -> list[Link]:
        return self._select("kind IN ('invitation', 'organiser')")

    def of_team(self, account: str) -> list[Link]:
        return self._select("account = ? AND NOT cancelled", account)

    def of_person(self, person: int, kind: LinkKind) -> list[Link]:
        return self._select("person = ? AND kind = ? AND NOT cancelled", person, kind)

    def _select(self, condition: str, *values: object) -> list[Link]:
        query = f"""
            SELECT id, secret, kind, account, person, uses, used, expires, cancelled FROM links
            WHERE {condition} ORDER BY id
        """
        return list(map(Link._make, self._db.rows(query, *values)))

    def note_use(self, link: Link) -> None:
        self._db.run("UPDATE links SET used = used + 1 WHERE id = ?", link.id)

    def cancel(self, *links: Link) -> None:
        self._db.run_many("UPDATE links SET cancelled = 1 WHERE id = ?", [[k.id] for k in links])
