"""Checks an account's quotas of bots and uploads, and which names and files it may use.

The reason of each refusal reads on from "This bot".
"""

import io
import secrets
import time
import zipfile
from typing import Any

import tomlkit
from pydantic_core import from_json

from zsir_arena.bots.built_in import RESERVED
from zsir_arena.bots.manifest import MANIFEST, Manifest
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import name_fault, name_key
from zsir_arena.common.same_bot import by_files
from zsir_arena.common.system import join_command
from zsir_arena.common.text import iso_time
from zsir_arena.ladder.config import config_of
from zsir_arena.store.store import Store
from zsir_arena.store.tokens import token_hash
from zsir_arena.transport.link import Refusal, Status

_BANNED = "is of an account that the organiser has banned"


class NameTaken(Refusal):
    """Its reason ends with an example of another name, for a command.

    That can usually be typed as it stands, since most bots are named after their folder.
    """

    def __init__(self, name: str) -> None:
        example = join_command(f"{name:.60}-{secrets.randbelow(9000) + 1000}={name:.60}")
        why = f"has a name that is taken; put another before its folder, as in {example}"
        super().__init__(Status.PERMISSION_DENIED, why)


def for_a_page(refusal: Refusal) -> str:
    """Give a refusal's reason without any advice for the command line."""
    if isinstance(refusal, NameTaken):
        return "has a name that is taken. Give it another public name"
    return refusal.reason


def holder(store: Store, token: str) -> str:
    """Give the account that a token is valid for."""
    number = store.tokens.person_with(token_hash(token))
    person = store.people.get(number) if number else None
    if not person or not person.account:
        raise Refusal(Status.UNAUTHENTICATED, "has a wrong or revoked token in ZSIR_TOKEN")
    if person.is_banned:
        raise Refusal(Status.UNAUTHENTICATED, _BANNED)
    return person.account


def check_open(store: Store, owner: str, at: float | None = None) -> None:
    """Refuse what an account does in a division outside its times: now, or else `at` a moment."""
    division, deadline = store.division, store.calendar.deadline(owner)
    if not division.is_listed:
        why = f"is too late: {division.name} has closed"
    elif division.is_to_come:
        why = f"is too early: {division.name} opens at {iso_time(division.opens or 0)}"
    elif (at or time.time()) > deadline:
        why = f"is too late: {division.name} closed for its account at {iso_time(deadline)}"
    else:
        return
    raise Refusal(Status.FAILED_PRECONDITION, why)


class Quotas:
    """These are the limits of one division. Each check raises a `Refusal`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._bots = store.bots
        self._config = config_of(store.division)

    def check_submission(self, owner: str) -> None:
        most = self._config.submissions_per_day
        if self._store.uploads.submissions_today(owner, self._store.division.id) >= most:
            raise Refusal(
                Status.RESOURCE_EXHAUSTED, f"is over its account's {most} new versions in 24 hours"
            )

    def check_files(self, owner: str, version: Entrant) -> None:
        """Refuse the files of the account's excluded bots, whatever they are called now."""
        if name := self.excluded_with_same_files(owner, version):
            why = f"has the same files as {name}, which the organiser has excluded"
            raise Refusal(Status.PERMISSION_DENIED, why)

    def excluded_with_same_files(self, owner: str, version: Entrant) -> str | None:
        excluded = self._bots.excluded_hashes(owner)
        contents = self._contents(by_files(version)) if excluded else []
        for hash, name in excluded.items():
            if hash == by_files(version) or (contents and contents == self._contents(hash)):
                return name
        return None

    def _contents(self, hash: str) -> list[tuple[int, int]]:
        """Give each file's checksum and size, but no name, and so nothing of bot.toml."""
        if not self._bots.has_snapshot(hash):
            return []
        with zipfile.ZipFile(io.BytesIO(self._bots.snapshot(hash))) as archive:
            files = [file for file in archive.infolist() if file.filename != MANIFEST]
        return sorted((file.CRC, file.file_size) for file in files if file.file_size)

    def check_name(self, owner: str, name: str) -> Entrant | None:
        """Check that the account may use this name, and return the entrant that has it now.

        That is the account's own bot, a rejected upload, or None.
        """
        if self._store.accounts.is_banned(owner):
            raise Refusal(Status.PERMISSION_DENIED, _BANNED)
        if name_fault(name) or "@" in name:
            raise Refusal(
                Status.INVALID_ARGUMENT, "needs a name of printable characters, with no @"
            )
        held = self._bots.named(name)
        if self._bots.is_anothers(name, owner) or name_key(name) in RESERVED:
            raise NameTaken(name)
        if held and held.excluded:
            raise Refusal(Status.PERMISSION_DENIED, "was excluded by the organiser")
        counted = held and held.current and held.state == "active"
        most = self._config.bots_per_account
        if not counted and self._bots.count_active(owner) >= most:
            raise Refusal(
                Status.RESOURCE_EXHAUSTED, f"is over its account's {most} bots; retire one first"
            )
        return held

    def claim(self, owner: str, name: str) -> int:
        """Return the id of the account's bot of this name, adding one if there is none.

        Call this within a transaction.
        """
        if held := self.check_name(owner, name):
            if held.owner == owner:
                return held.bot
            self._bots.remove_rejected(held.bot)
        given, neutral = self._bots.hidden_name(name) or (name, "")
        bot = self._bots.add_bot(Entrant(given, owner=owner))
        if neutral:  # the organiser has hidden this name in another division
            self._bots.hide_name(bot, neutral)
        return bot


def read_sent_params(text: str) -> dict[str, Any]:
    """Parse a bot's parameters from JSON, and refuse any that a bot.toml could not hold."""
    try:
        params = Manifest(run=["-"], params=from_json(text or "{}")).params
        tomlkit.item(params)  # TOML has no null
    except (ValueError, TypeError):
        reason = "has parameters that are not a JSON object such as a bot.toml could hold"
        raise Refusal(Status.INVALID_ARGUMENT, reason) from None
    return params
