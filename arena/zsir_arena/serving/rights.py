"""Which names an account may use, and how much of the ladder."""

from zsir_arena.hosting.finding import BUILT_IN
from zsir_arena.hosting.names import name_fault, name_key
from zsir_arena.ladder.accounts import Accounts
from zsir_arena.ladder.store import Store
from zsir_arena.serving.config import Config
from zsir_arena.transport.link import Refusal, Status

TAKEN = "has a name that is taken; give it another, as in NAME=my-bot"


class Rights:
    """Each check raises a `Refusal` that reads on from "This bot"."""

    def __init__(self, store: Store, config: Config) -> None:
        self.accounts = Accounts(store.database)
        self._database = store.database
        self._registry = store.registry
        self._config = config

    def holder(self, token: str) -> str:
        if owner := self.accounts.holder(token):
            return owner
        raise Refusal(Status.UNAUTHENTICATED, "has a wrong or revoked token in ZSIR_TOKEN")

    def check_submission(self, owner: str) -> None:
        if self.accounts.submissions_today(owner) >= (most := self._config.submissions_per_day):
            raise Refusal(
                Status.RESOURCE_EXHAUSTED, f"is over its account's {most} new versions in 24 hours"
            )

    def check_name(self, owner: str, name: str) -> int | None:
        """Gives the account's bot of that name, if it has one."""
        if name_fault(name) or "@" in name:
            raise Refusal(
                Status.INVALID_ARGUMENT, "needs a name of printable characters, with no @"
            )
        query = "SELECT id, owner, state, current FROM bots WHERE key = ?"
        found = self._database.rows(query, name_key(name))
        bot, holder, state, current = found[0] if found else (None, owner, None, None)
        if holder and holder != owner and not current and state != "excluded":
            bot, holder, state = None, owner, None  # an upload that was rejected holds no name
        if holder != owner or name_key(name) in BUILT_IN:
            raise Refusal(Status.PERMISSION_DENIED, TAKEN)
        if state == "excluded":
            raise Refusal(Status.PERMISSION_DENIED, "was excluded by the organiser")
        query = "SELECT count(current) FROM bots WHERE owner = ? AND state = 'active'"
        most = self._config.bots_per_account
        if not (state == "active" and current) and self._database.value(query, owner) >= most:
            raise Refusal(
                Status.RESOURCE_EXHAUSTED, f"is over its account's {most} bots; retire one first"
            )
        return None if bot is None else int(bot)

    def claim(self, owner: str, name: str) -> int:
        """Call it within a transaction."""
        if bot := self.check_name(owner, name):
            return bot
        if rejected := self._database.value("SELECT id FROM bots WHERE key = ?", name_key(name)):
            self._registry.remove_rejected(rejected)
        return self._registry.add_bot(name, owner=owner)
