"""What a bot is known by: its content, its arguments and its parameters, and never its name."""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Kind = Literal["built-in", "hosted", "remote"]
State = Literal["active", "retired", "excluded"]

ANCHOR = "greedy"
"""This is the name of the bot from which ratings are measured."""


class Entrant(NamedTuple):
    """One version of a bot with a name and an owner, as a record or a store holds it."""

    name: str
    hash: str = ""
    """Of its content and arguments. A remote bot's is its own word."""
    params: str = "{}"
    """As `canonical` writes them."""
    owner: str = ""
    kind: Kind = "hosted"
    origin: str = ""
    """What it was entered from: a path with the parameters given, a command, or a built-in."""
    roster_id: str = ""
    failure: str = ""

    # Only a store knows the rest.
    id: int = 0
    bot: int = 0
    """Shared by all the versions of one entrant."""
    entered: float = 0.0
    current: bool = True
    connected: bool = False
    """Whether it is the remote version that may play beside the current one."""
    state: State = "active"
    held: str = ""
    """The fault of the arena's machine that keeps it from playing."""
    remark: str = ""
    """Anything in which it plays otherwise than its author asked."""

    @property
    def identity(self) -> tuple[str, str]:
        return self.hash, self.params

    @property
    def values(self) -> dict[str, Any]:
        """Of its parameters."""
        return {} if self.params == "{}" else dict(json.loads(self.params))

    @property
    def latest(self) -> bool:
        """Whether it stands for its bot now, and so is ranked."""
        return self.current or self.connected

    @property
    def excluded(self) -> bool:
        return self.state == "excluded"

    @property
    def status(self) -> str:
        if self.state != "active":
            return self.state
        if self.held and self.latest:
            return "held"
        return "failed" if self.failure else "active" if self.latest else "replaced"


class HandedIn(NamedTuple):
    """Who handed a version in, and when. Only its organiser sees any of this."""

    owner: str = ""
    """A student's name, or a ladder's account."""
    source: str = ""
    time: float | None = None
    late: bool | None = None
    account: str = ""
    """On the ladder that it came from. Bots of one account never meet."""


def canonical(params: Mapping[str, Any]) -> str:
    return json.dumps(params, sort_keys=True, separators=(",", ":"))
