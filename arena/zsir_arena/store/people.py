"""Keeps the people of a ladder: how each signs in, and whose member they are. It is all private."""

import time
from typing import NamedTuple

from zsir_arena.common.labels import name_key
from zsir_arena.store.database import Database


class Person(NamedTuple):
    id: int
    login: str
    """This is their user name. It is empty until somebody from a roster has used their link."""
    account: str
    """This is the account that they are a member of, or empty."""
    joined: float
    own_account: str
    """This is the account that they made, or empty."""
    password_hash: str
    oidc_subject: str
    """This is what an OpenID Connect provider knows them by, with that provider's address."""
    roster_id: str
    full_name: str
    email: str
    visited: float
    seen: float
    """They have seen what went wrong until this time."""
    is_organiser: bool
    is_banned: bool

    @property
    def can_sign_in(self) -> bool:
        return bool(self.password_hash or self.oidc_subject)


class People:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, number: int) -> Person:
        return self._select("id = ?", number)[0]

    def all(self) -> list[Person]:
        return self._select("1")

    def members(self, account: str) -> list[Person]:
        """List an account's members, in the order in which they joined."""
        return self._select("account = ?", account)

    def named(self, login: str) -> Person | None:
        # An earlier store's keys ignore the case of ASCII letters only.
        found = self._select("login_key = lower(?)", login.strip())
        return next(iter(found or self._select("login_key = ?", name_key(login))), None)

    def with_oidc_subject(self, subject: str) -> Person | None:
        return next(iter(self._select("oidc_subject = ?", subject)), None)

    def with_roster_id(self, roster_id: str) -> Person | None:
        return next(iter(self._select("roster_id = ?", roster_id)), None)

    def _select(self, condition: str, *values: object) -> list[Person]:
        query = f"""
            SELECT id, ifnull(login, ''), ifnull(account, ''), ifnull(joined, 0),
                ifnull(own_account, ''), ifnull(password_hash, ''), ifnull(oidc_subject, ''),
                ifnull(roster_id, ''), full_name, email, visited, seen,
                ifnull(organiser, 0), ifnull(banned, 0)
            FROM people LEFT JOIN accounts ON name = account WHERE {condition} ORDER BY joined, id
        """
        return list(map(Person._make, self._db.rows(query, *values)))

    def add(self) -> int:
        return int(self._db.value("INSERT INTO people DEFAULT VALUES RETURNING id"))

    def set_login(self, number: int, login: str) -> None:
        query = "UPDATE people SET login = ?, login_key = ? WHERE id = ?"
        self._db.run(query, login, name_key(login), number)

    def set_password(self, number: int, hash: str) -> None:
        self._db.run("UPDATE people SET password_hash = ? WHERE id = ?", hash or None, number)

    def set_oidc_subject(self, number: int, subject: str) -> None:
        self._db.run("UPDATE people SET oidc_subject = ? WHERE id = ?", subject or None, number)

    def describe(self, number: int, roster_id: str, full_name: str, email: str) -> None:
        query = "UPDATE people SET roster_id = ?, full_name = ?, email = ? WHERE id = ?"
        self._db.run(query, roster_id, full_name, email, number)

    def merge(self, listed: Person, number: int) -> None:
        """Give a roster's row to a person who has signed up in another way."""
        with self._db.writing():
            self._db.run("UPDATE links SET person = ? WHERE person = ?", number, listed.id)
            self._db.run("DELETE FROM people WHERE id = ?", listed.id)
            self.describe(number, listed.roster_id, listed.full_name, listed.email)

    def move(self, number: int, account: str, is_own: bool = False) -> None:
        """Make a person a member of this account, or of none. It `is_own` if they just made it."""
        query = """
            UPDATE people SET account = ?1, joined = ?2, own_account = iif(?3, ?1, own_account)
            WHERE id = ?4
        """
        now = time.time()
        with self._db.writing():
            self._db.run(query, account or None, now, is_own, number)
            self._db.run("INSERT INTO memberships VALUES (?, ?, ?)", number, account or None, now)

    def accounts_at(self, moment: float) -> dict[int, str]:
        """Give the account that each person was a member of at a time, if they had one."""
        query = "SELECT person, account FROM memberships WHERE since <= ? ORDER BY since, rowid"
        latest = dict(self._db.rows(query, moment))
        return {person: account for person, account in latest.items() if account}

    def note_visit(self, number: int, visited: float, seen: float) -> None:
        self._db.run("UPDATE people SET visited = ?, seen = ? WHERE id = ?", visited, seen, number)
