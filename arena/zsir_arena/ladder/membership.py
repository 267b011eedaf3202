"""The rules by which people sign up and in, and join and leave teams.

Each error is a whole sentence for the person at the browser.
"""

import re
from typing import NamedTuple
from unicodedata import normalize

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.labels import free_name, name_fault
from zsir_arena.common.text import count
from zsir_arena.ladder.config import Config
from zsir_arena.ladder.passwords import hash_password, is_right
from zsir_arena.store.accounts import NAME_FORM, is_a_name
from zsir_arena.store.links import Link
from zsir_arena.store.people import Person
from zsir_arena.store.store import Store
from zsir_arena.store.tokens import token_hash

MOST_TOKENS = 20  # for each person
BANNED = "The organiser has banned this account."
_NO_LONGER_VALID = {
    "cancelled": "This link has been cancelled. Ask whoever sent it for a new one.",
    "used up": "This link has been used already. If that was you, sign in.",
    "expired": "This link has expired. Ask whoever sent it for a new one.",
}


class Credential(NamedTuple):
    """A new person will sign in with one of these."""

    password_hash: str = ""
    oidc_subject: str = ""


class Identity(NamedTuple):
    """An OpenID Connect provider has vouched for this."""

    subject: str
    """This is the provider's address and its id for the person. Nothing else identifies them."""
    names: list[str]
    """These are what it calls them, with the best for a user name first."""


class Membership:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._people = store.people
        self.config = config

    def link(self, secret: str) -> Link:
        """Give the link with this secret, if it can be used now."""
        link = self._store.links.find(secret)
        if not link:
            raise ArenaError("There is no such link. Check that all of it was copied.")
        if link.state != "valid":
            raise ArenaError(_NO_LONGER_VALID[link.state])
        if link.account:
            most = self.config.members_per_account
            if self._store.accounts.is_banned(link.account):
                raise ArenaError(BANNED)
            if len(self._people.members(link.account)) >= most:
                raise ArenaError(f"This team is full: it may have {count(most, 'member')}.")
        return link

    def link_for_signing_up(self, secret: str) -> Link | None:
        """With no secret there is no link, which will do only if sign-up is open to all."""
        if not secret and not self.config.open_sign_up:
            raise ArenaError("To sign up here you need a link from the organiser, or from a team.")
        link = self.link(secret) if secret else None
        if link and link.kind == "reset":
            raise ArenaError("This link resets a password. It makes no account.")
        return link

    def sign_up(self, secret: str, login: str, credential: Credential) -> Person:
        """Make a person, who gets an account of their own unless the link is a team's."""
        login = normalize("NFC", login).strip()
        with self._store.database.writing():
            link = self.link_for_signing_up(secret)
            if not is_a_name(login):
                raise ArenaError(f"A user name is {NAME_FORM}.")
            if self._people.named(login) or self._store.accounts.named(login):
                raise ArenaError(f"The user name {login} is taken. Choose another.")
            number = link.person if link and link.person else self._people.add()
            self._people.set_login(number, login)
            self._people.set_password(number, credential.password_hash)
            self._people.set_oidc_subject(number, credential.oidc_subject)
            self._use(link, self._people.get(number))
            return self._people.get(number)

    def sign_up_through_provider(self, secret: str, identity: Identity) -> Person:
        """Make a person, with a free user name that is like what the provider calls them."""
        wanted = next(filter(is_a_name, map(_as_user_name, identity.names)), "entrant")
        with self._store.database.writing():
            taken = [person.login for person in self._people.all()]
            taken += [account.name for account in self._store.accounts.all()]
            credential = Credential(oidc_subject=identity.subject)
            return self.sign_up(secret, free_name(wanted, taken), credential)

    def connect_provider(self, person: Person, identity: Identity) -> None:
        with self._store.database.writing():
            holder = self._people.with_oidc_subject(identity.subject)
            if holder and holder.id != person.id:
                raise ArenaError(f"That account at the provider signs in here as {holder.login}.")
            self._people.set_oidc_subject(person.id, identity.subject)

    def disconnect_provider(self, person: Person) -> Person:
        """The caller has checked the person's password, so they still have a way in."""
        with self._store.database.writing():
            self._people.set_oidc_subject(person.id, "")
            self._store.sessions.end_all(person.id)
            return self._people.get(person.id)

    def accept(self, secret: str, person: Person) -> None:
        """Use a link for a person who has signed up before."""
        with self._store.database.writing():
            link, person = self.link_for_signing_up(secret), self._people.get(person.id)
            if link and link.kind == "team":
                self._check_may_join(person, link)
            elif link and link.person:
                if person.roster_id:
                    raise ArenaError("This link is somebody else's: you have used your own.")
                self._people.merge(self._people.get(link.person), person.id)
            elif person.account:
                raise ArenaError("You have an account already. To make another, sign out first.")
            self._use(link, person)

    def _check_may_join(self, person: Person, link: Link) -> None:
        if person.account == link.account:
            raise ArenaError("You are in this team already. Send the link to a team-mate.")
        store, own = self._store, person.account
        if own and len(self._people.members(own)) == 1:
            divisions = [division for division in store.divisions.all() if division.is_open]
            has_bots = any(store.of(division).bots.count_active(own) for division in divisions)
            if has_bots or store.uploads.places(own):
                raise ArenaError(
                    "Your own bots would be left with nobody. Retire them first, or send your "
                    "own team's link to the others."
                )

    def _use(self, link: Link | None, person: Person) -> None:
        if link:
            self._store.links.note_use(link)
        if link and link.account:
            _move(self._store, person, link.account)
        elif not person.account:
            name = person.login
            if self._store.accounts.named(name):  # they made it, and have since left it to others
                name = free_name(name, [account.name for account in self._store.accounts.all()])
            self._store.accounts.make(name, person.id)
            self._store.accounts.set_organiser(name, bool(link and link.kind == "organiser"))

    def sign_in(self, login: str, password: str) -> Person | None:
        """Give the person, or None if either is wrong."""
        person = self._people.named(normalize("NFC", login))
        if not is_right(password, person.password_hash if person else ""):
            return None
        return person

    def reset_password(self, secret: str, password: str) -> Person:
        hash = hash_password(password)
        with self._store.database.writing():
            link = self.link(secret)
            if link.kind != "reset" or not link.person:
                raise ArenaError("This link does not reset a password.")
            self._store.links.note_use(link)
            return self._set_password(link.person, hash)

    def set_first_password(self, token: str, password: str) -> Person:
        """Let somebody who was only ever given a token choose a password."""
        hash = hash_password(password)
        with self._store.database.writing():
            number = self._store.tokens.person_with(token_hash(token))
            if not number:
                raise ArenaError("That token is wrong or revoked.")
            person = self._people.get(number)
            if person.is_banned:
                raise ArenaError(BANNED)
            if person.can_sign_in:
                raise ArenaError("That token's holder can sign in already, without it.")
            return self._set_password(number, hash)

    def change_password(self, person: Person, new: str) -> Person:
        return self._set_password(person.id, hash_password(new))

    def _set_password(self, number: int, hash: str) -> Person:
        with self._store.database.writing():
            self._people.set_password(number, hash)
            self._store.sessions.end_all(number)
            unused = [
                link for link in self._store.links.of_person(number, "reset") if not link.used
            ]
            self._store.links.cancel(*unused)
            return self._people.get(number)

    def renew_team_link(self, account: str) -> None:
        with self._store.database.writing():
            self._store.links.cancel(*self._store.links.of_team(account))
            self._store.links.add("team", account)

    def remove_team_mate(self, by: Person, number: int) -> None:
        """A member may remove themselves, and those who joined later."""
        with self._store.database.writing():
            members = [member.id for member in self._people.members(by.account)]
            if number not in members or by.id not in members:
                raise ArenaError("That person is not in your team.")
            if members.index(number) < members.index(by.id):
                raise ArenaError("Only the organiser can remove somebody who joined before you.")
            remove_member(self._store, self._people.get(number))

    def make_token(self, person: Person, label: str) -> str:
        if label.strip() and name_fault(label):
            raise ArenaError("A token's label is up to 100 printable characters.")
        with self._store.database.writing():
            if len(self._store.tokens.of(person.id)) >= MOST_TOKENS:
                raise ArenaError(f"You have {MOST_TOKENS} tokens. Revoke one first.")
            return self._store.tokens.add(person.id, label.strip())


def _as_user_name(name: str) -> str:
    """Leave out an e-mail address's domain, and what a user name cannot hold."""
    name = re.sub(r"[^\w.+ -]", "", normalize("NFC", name).partition("@")[0])
    return name.lstrip(".+ -")[:50].strip()


def remove_member(store: Store, person: Person) -> None:
    """Take a member out of a team. They go back to an account that they made and left empty."""
    if len(store.people.members(person.account)) < 2:
        raise ArenaError("An account's only member cannot be removed.")
    own = person.own_account
    _move(store, person, own if own and not store.people.members(own) else "")


def _move(store: Store, person: Person, account: str) -> None:
    """Whoever leaves an account loses their tokens, and the link that they know is cancelled."""
    if person.account:
        store.tokens.revoke(person.id)
        store.links.cancel(*store.links.of_team(person.account))
    store.people.move(person.id, account)
