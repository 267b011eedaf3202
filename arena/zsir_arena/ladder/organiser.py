"""Does what an organiser can do, for a command and for the page alike, and logs who did it."""

import secrets
import time
from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

import psutil

from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.identity import State
from zsir_arena.common.quantities import parse_seconds, read_time
from zsir_arena.common.text import count, iso_time, listed
from zsir_arena.ladder.config import load_config
from zsir_arena.ladder.final_review import review_final
from zsir_arena.ladder.finalists import seat_final
from zsir_arena.ladder.membership import remove_member
from zsir_arena.ladder.quotas import Quotas
from zsir_arena.store.accounts import Account
from zsir_arena.store.activity import has_ended
from zsir_arena.store.admin import BotAdmin
from zsir_arena.store.history import redraw_history
from zsir_arena.store.links import LinkKind, link_path
from zsir_arena.store.people import Person
from zsir_arena.store.store import Store
from zsir_arena.store.voiding import void_matches

INVITATION_LASTS = "30d"
RESET_HOURS = 24
_HIDE_FINAL = "zsir final --publish --undo"


class NeedsReview(ArenaError):
    """A final is not published until its organiser has seen the doubts about it."""


class ListedAccount(NamedTuple):
    account: Account
    members: list[Person]
    has_token: bool
    bots: list[str]


def read_expiry(option: str, text: str) -> float:
    """Parse either how long a link lasts, or when it ends."""
    if (seconds := parse_seconds(text)) is not None:
        expires = time.time() + seconds
    elif ":" in text:
        expires = read_time(option, text).timestamp()
    else:
        raise UsageError(
            f"{option} is a length of time, such as 7d or 12h, or a date and a time, such as "
            f"2027-01-15T23:59+01:00, not {text!r:.60}."
        )
    if not time.time() < expires < time.time() + 3650 * 86_400:
        raise UsageError(f"{option} is within the next ten years, and {text!r:.60} is not.")
    return expires


def link_url(store: Store, secret: str) -> str:
    """Give a link's whole address, even if the ladder has never been started."""
    config = load_config(store.folder, store.options)
    scheme = "https" if config.tls_certificate else "http"
    site = config.public_url or store.database.setting("url") or f"{scheme}://{config.web}"
    return f"{site.rstrip('/')}/{link_path(secret)}"


class Organiser(BotAdmin):
    def __init__(self, store: Store, who: str = "") -> None:
        """`who` is a person's user name. With none, it is whoever runs this command."""
        super().__init__(store)
        self.store = store
        self._who = who or f"{psutil.Process().username()}, by a command"

    def log_action(self, action: str, subject: str) -> None:
        self.store.actions.add(self._who, action, subject)

    def _log_of_bot(self, action: str, subject: str) -> None:
        where = f" in {self.store.division.name}" if self.store.other_divisions() else ""
        self.log_action(action, subject + where)

    def list_accounts(self) -> list[ListedAccount]:
        """An account that its only member left for a team is left out, unless it has bots."""
        store = self.store
        members, bots = defaultdict[str, list[Person]](list), store.bots.names_by_owner()
        for person in store.people.all():
            members[person.account].append(person)
        with_token = store.tokens.accounts_with_any()
        return [
            ListedAccount(a, members[a.name], a.name in with_token, bots.get(a.name, []))
            for a in store.accounts.all()
            if members[a.name] or a.name in bots
        ]

    def add_account(self, name: str) -> str:
        with self.store.database.writing():
            token = self.store.accounts.add(name)
            self.log_action("gave a token to", name)
        return token

    def revoke_tokens(self, name: str) -> list[Person]:
        """Revoke the tokens of all an account's members, sign them out, and list them."""
        with self.store.database.writing():
            account = self.store.accounts.find(name)
            members = self.store.people.members(account.name)
            for member in members:
                self.store.tokens.revoke(member.id)
                self.store.sessions.end_all(member.id)
            self.log_action("revoked the tokens of", account.name)
        return members

    def invite(self, uses: int | None, expires: float, as_organiser: bool = False) -> str:
        """Make an invitation, and return its secret. An organiser's is for one, unless told."""
        if as_organiser and uses is None:
            uses = 1
        with self.store.database.writing():
            kind: LinkKind = "organiser" if as_organiser else "invitation"
            secret = self.store.links.add(kind, uses=uses, expires=expires)
            people = count(uses, "organiser" if as_organiser else "account") if uses else "anybody"
            self.log_action("invited", f"{people}, until {iso_time(expires)}")
        return secret

    def cancel_invitation(self, number: int) -> None:
        with self.store.database.writing():
            found = [link for link in self.store.links.invitations() if link.id == number]
            if not found:
                raise ArenaError(f"there is no invitation {number}.")
            self.store.links.cancel(*found)
            self.log_action("cancelled", f"invitation {number}")

    def reset_password(self, name: str) -> str:
        """Give the secret of a link that resets a person's password, and cancel earlier ones."""
        links, expires = self.store.links, time.time() + RESET_HOURS * 3600
        with self.store.database.writing():
            person = self._person(name)
            links.cancel(*links.of_person(person.id, "reset"))
            self.log_action("made a link to reset the password of", person.login)
            return links.add("reset", person=person.id, uses=1, expires=expires)

    def remove_member(self, name: str) -> Person:
        with self.store.database.writing():
            person = self._person(name)
            if not person.account:
                raise ArenaError(f"{person.login} is in no account.")
            remove_member(self.store, person)
            self.log_action("removed", f"{person.login} from {person.account}")
        return person

    def _person(self, name: str) -> Person:
        person = self.store.people.named(name) or self.store.people.with_roster_id(name.strip())
        if not person:
            raise ArenaError(f"nobody has the user name or the id {name!r}.")
        if not person.login:
            raise ArenaError(f"{name} has not signed up yet. Send them their personal link.")
        return person

    def mark_organiser(self, name: str, undo: bool) -> None:
        with self.store.database.writing():
            account = self.store.accounts.find(name)
            self.store.accounts.set_organiser(account.name, not undo)
            # Whoever joined by the team's old link would be an organiser too.
            self.store.links.cancel(*self.store.links.of_team(account.name))
            self.log_action("unmarked the organiser" if undo else "made an organiser", account.name)

    def ban(self, name: str, undo: bool) -> list[Person]:
        """Lock an account's members out and exclude its bots, or undo both. List the members."""
        site = self.store
        changed: list[tuple[Store, int]] = []
        with site.database.writing():
            account = site.accounts.find(name)
            site.accounts.set_banned(account.name, not undo)
            divisions = [division for division in site.divisions.all() if not division.final_of]
            for store in map(site.of, divisions):
                for bot in {version.bot for version in store.bots.owned_by(account.name)}:
                    if undo:
                        store.bots.restore_after_ban(bot)
                    else:
                        store.bots.exclude_for_ban(bot)
                    changed.append((store, bot))
            self.log_action("lifted the ban on" if undo else "banned", account.name)
        for store, bot in changed:
            redraw_history(store, store.matches.first_of(bot))
        return site.people.members(account.name)

    def set_state(self, name: str, state: State) -> None:
        if self.store.division.final_of:  # whose field follows its division's
            Organiser(self.store.before_its_final(), self._who).set_state(name, state)
            return
        super().set_state(name, state)
        self._log_of_bot("restored" if state == "active" else state, name)

    def published_places(self, owner: str, name: str | None = None) -> str:
        """Say which published finals still rank an account, or one bot of it, if any do."""
        finals = [
            final.name
            for final in self.store.divisions.all()
            if final.final_of and final.is_public
            for bot in self.store.of(final).bots.owned_by(owner)
            if bot.current and not bot.excluded and name in (None, bot.name)
        ]
        stands = f" Its place in {listed(finals)} stands, until you hide that with {_HIDE_FINAL}."
        return stands if finals else ""

    def left_by_exclusion(self, name: str) -> str:
        """Say what an exclusion has left: the bot's copies in its account, and its places."""
        bot, copies = self.store.bots.find(name)[0], []
        owner = bot.owner
        for division in self.store.divisions.all():
            store = self.store.of(division)
            for version in store.bots.owned_by(owner) if division.is_listed else ():
                is_in_play = version.current and version.state == "active"
                if is_in_play and Quotas(store).excluded_with_same_files(owner, version):
                    copies.append(f"{version.name} in {division.name}")
        same = f" Its account still has the same files as {listed(copies)}." if copies else ""
        return same + self.published_places(owner, bot.name)

    def choose(self, name: str) -> None:
        super().choose(name)
        self._log_of_bot("chose for the final", name)

    def publish(self, is_reviewed: bool) -> None:
        """Show the final to everybody. If there are doubts, they must be reviewed first."""
        store, doubts = self.store, review_final(self.store).doubts
        if doubts and not is_reviewed:
            raise NeedsReview(f"nothing is published. {' '.join(doubts)}")
        with store.database.writing():
            final, state = seat_final(store)
            if not state.ended or not has_ended(store):
                raise ArenaError(f"the final of {store.division.name} is still being played.")
            if not state.published:
                store.divisions.set_state(final.division, state._replace(published=time.time()))
                self.log_action("published", final.division.name)

    def take_back_publication(self) -> None:
        divisions = self.store.divisions
        with self.store.database.writing():
            final = divisions.final_of(self.store.division)
            state = divisions.state_of(final) if final else None
            if not final or not state or not state.published:
                raise ArenaError(f"{self.store.division.name} has no published final.")
            divisions.set_state(final, state._replace(published=None))
            self.log_action("took back the publication of", final.name)

    def extend(self, name: str, until: float | None) -> None:
        """Give an account its own deadline in this division, or with None take that back."""
        store, closes = self.store, self.store.division.closes
        with store.database.writing():
            account = store.accounts.find(name).name
            if not closes or not store.division.is_listed:
                raise ArenaError(f"{store.division.name} has no deadline in ladder.toml to extend.")
            final = store.divisions.final_of(store.division)
            if final and final.is_public:
                raise ArenaError(f"the final of {store.division.name} is published already.")
            if until is None:
                store.calendar.cancel_extension(account)
                self._log_of_bot("cancelled the extension of", account)
                return
            if account in store.bots.out_of_the_final():
                raise ArenaError(f"{account} is out of the final, as its finalist is excluded.")
            if until <= max(closes, time.time()):
                earliest = iso_time(max(closes, time.time()))
                raise ArenaError(f"an extension ends after {earliest}, not at {iso_time(until)}.")
            store.calendar.extend(account, until)
            self._log_of_bot("gave more time to", f"{account}, until {iso_time(until)}")
            told = f"may be entered until {iso_time(until)}, by the organiser's decision"
            store.messages.add(account, store.division.id, "Your bots", told, is_trouble=False)

    def roll_back(self, name: str, version: str = "") -> str:
        with self.store.database.writing():
            hash = super().roll_back(name, version)
            self._log_of_bot("rolled back", f"{name} to {hash}")
        return hash

    def void(self, name: str | None, since: datetime | None, undo: bool) -> int:
        """Void a bot's matches, or those since a time, or both. Give how many were changed."""
        if not name and not since:
            raise UsageError("say which matches: a bot's NAME, those --since a time, or both.")
        if self.store.division.final_of and self.store.division.is_public:
            raise ArenaError(f"this final is published. Hide it first, with {_HIDE_FINAL}.")
        bot = self.store.bots.find(name)[0].bot if name else None
        changed = void_matches(self.store, bot, since, undo)
        if changed:
            whose = f" of {name}" if name else ""
            when = f" since {since.isoformat()}" if since else ""
            action = "counted again" if undo else "voided"
            self._log_of_bot(action, count(changed, "match") + whose + when)
        return changed

    def hide_name(self, name: str, undo: bool) -> str:
        """Hide a bot's name in every division, or show it again. Give the name that is shown."""
        site = self.store
        with site.database.writing():
            bot = site.bots.find(name)[0]
            if bot.kind == "built-in":
                raise ArenaError(f"{bot.name} is a built-in, and keeps its name.")
            is_hidden = bot.bot in site.bots.hidden_names()
            if is_hidden != undo:
                return bot.name
            neutral = f"bot-{secrets.token_hex(4)}"
            for store in map(site.of, site.divisions.all()):
                same = store.bots.named(bot.name)
                if same and same.owner == bot.owner and undo:
                    store.bots.show_name(same.bot)
                elif same and same.owner == bot.owner:
                    store.bots.hide_name(same.bot, neutral)
            shown = site.bots.version(bot.id).name
            if bot.owner:
                told = f"is now shown as {shown}, by the organiser's decision"
                site.messages.add(bot.owner, site.division.id, bot.name, told, is_trouble=not undo)
            action = "showed the name of" if undo else "hid the name of"
            self.log_action(action, f"{bot.name}, now {shown}")
        return shown
