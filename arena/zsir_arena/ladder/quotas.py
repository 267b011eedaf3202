"""Checks an account's quotas of bots and uploads, and which names it may use."""

import secrets
from typing import Any

import tomlkit
from pydantic_core import from_json

from zsir_arena.bots.built_in import RESERVED
from zsir_arena.bots.manifest import Manifest
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import name_fault, name_key
from zsir_arena.common.system import join_command
from zsir_arena.ladder.config import Config
from zsir_arena.store.accounts import token_hash
from zsir_arena.store.store import Store
from zsir_arena.transport.link import Refusal, Status


def taken(name: str) -> Refusal:
    """Return the refusal for a name that is taken, with an example of another.

    The example can usually be typed as it stands, since most bots are named after their folder.
    """
    example = f"{name:.60}-{secrets.randbelow(9000) + 1000}={name:.60}"
    why = f"has a name that is taken; put another before its folder, as in {join_command(example)}"
    return Refusal(Status.PERMISSION_DENIED, why)


class Quotas:
    """Each check raises a `Refusal` that reads on from "This bot"."""

    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._accounts = store.accounts
        self._bots = store.bots
        self._config = config

    def holder(self, token: str) -> str:
        if owner := self._accounts.holder(token_hash(token)):
            return owner
        raise Refusal(Status.UNAUTHENTICATED, "has a wrong or revoked token in ZSIR_TOKEN")

    def check_submission(self, owner: str) -> None:
        most = self._config.submissions_per_day
        if self._store.uploads.submissions_today(owner, 1) >= most:
            raise Refusal(
                Status.RESOURCE_EXHAUSTED, f"is over its account's {most} new versions in 24 hours"
            )

    def check_name(self, owner: str, name: str) -> Entrant | None:
        """Check that the account may use this name, and return the entrant that has it now.

        That is the account's own bot, a rejected upload, or None.
        """
        if name_fault(name) or "@" in name:
            raise Refusal(
                Status.INVALID_ARGUMENT, "needs a name of printable characters, with no @"
            )
        held = self._bots.named(name)
        belongs_to_another = held and held.owner != owner and (held.current or held.excluded)
        if belongs_to_another or name_key(name) in RESERVED:
            raise taken(name)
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
        return self._bots.add_bot(Entrant(name, owner=owner))


def read_sent_params(text: str) -> dict[str, Any]:
    """Parse a bot's parameters from JSON, and refuse any that a bot.toml could not hold."""
    try:
        params = Manifest(run=["-"], params=from_json(text or "{}")).params
        tomlkit.item(params)  # TOML has no null
    except (ValueError, TypeError):
        reason = "has parameters that are not a JSON object such as a bot.toml could hold"
        raise Refusal(Status.INVALID_ARGUMENT, reason) from None
    return params
