"""Keeps the accounts that may enter bots. An account's members are people."""

import hashlib
import re
import time
from typing import NamedTuple

from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.store.database import Database
from zsir_arena.store.people import People
from zsir_arena.store.tokens import Tokens

NAME_FORM = "up to 64 letters, digits, spaces and ._+@-, and begins with a letter or a digit"


def is_a_name(name: str) -> bool:
    """Say whether an account, or a person who signs in, can have this name."""
    return bool(re.fullmatch(r"\w[\w.+@ -]{0,63}", name)) and name == name.strip()


class Account(NamedTuple):
    name: str
    created: float
    is_organiser: bool
    is_banned: bool


class Accounts:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._people, self._tokens = People(database), Tokens(database)

    def add(self, name: str) -> str:
        """Add an account with one member of the same name, and return that member's token.

        One whose token was revoked, and who cannot sign in, gets a new one and keeps their bots.
        """
        if not is_a_name(name):
            raise UsageError(f"an account's name is {NAME_FORM}, not {name!r}.")
        with self._db.writing():
            account, holder = self.named(name), self._people.named(name)
            if account and holder and holder.account == account.name:
                if self._tokens.of(holder.id):
                    raise ArenaError(f"{name} already has a token. For a new one, revoke it first.")
                if not holder.can_sign_in:
                    return self._tokens.add(holder.id)
            if account or holder:
                raise ArenaError(
                    f"the name {name} is taken by somebody who signs in to the pages, and can make "
                    "a token there. For somebody else, choose another name."
                )
            person = self._people.add()
            self._people.set_login(person, name)
            self.make(name, person)
            return self._tokens.add(person)

    def make(self, name: str, person: int) -> None:
        """Make an account, with this person as its first member."""
        self._db.run("INSERT INTO accounts (name, created) VALUES (?, ?)", name, time.time())
        self._people.move(person, name, is_own=True)

    def named(self, name: str) -> Account | None:
        return next(iter(self._select("name = ?", name.strip())), None)

    def find(self, name: str) -> Account:
        """Give the account that an organiser means, which is never one that is left empty."""
        account, person = self.named(name), self._people.named(name)
        is_left = account and not self._people.members(account.name)
        if person and person.account and (is_left or not account):
            raise ArenaError(f"{person.login} is a member of the account {person.account}.")
        if account:
            return account
        raise ArenaError(f"there is no account {name!r}.")

    def all(self) -> list[Account]:
        return self._select("1")

    def _select(self, condition: str, *values: object) -> list[Account]:
        columns = "name, created, organiser, banned"
        query = f"SELECT {columns} FROM accounts WHERE {condition} ORDER BY name"
        return list(map(Account._make, self._db.rows(query, *values)))

    def is_banned(self, name: str) -> bool:
        return bool(self._db.value("SELECT banned FROM accounts WHERE name = ?", name))

    def set_banned(self, name: str, is_banned: bool) -> None:
        self._db.run("UPDATE accounts SET banned = ? WHERE name = ?", is_banned, name)

    def set_organiser(self, name: str, is_organiser: bool) -> None:
        self._db.run("UPDATE accounts SET organiser = ? WHERE name = ?", is_organiser, name)

    def neutral_name(self, name: str) -> str:
        """Return a name for an account's unnamed bot, which is stable and hides the account's."""
        created = self._db.value("SELECT created FROM accounts WHERE name = ?", name)
        return f"bot-{hashlib.sha256(f'{created!r} {name}'.encode()).hexdigest()[:6]}"
