"""Defines entrants. A bot is known by its content, arguments and parameters, never by its name."""

import json
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from zsir_arena.common.failure import FailureKind

Kind = Literal["built-in", "hosted", "remote"]
State = Literal["active", "retired", "excluded"]

ANCHOR = "greedy"
"""This is the name of the bot from which ratings are measured."""


class Entrant(NamedTuple):
    """An entrant is a bot's version with a name and an owner, as records and stores hold it."""

    name: str
    hash: str = ""
    """This is the hash of its content and arguments. A remote bot states its own, unchecked."""
    params: str = "{}"
    """These are its parameters, as the JSON that `canonical` writes."""
    owner: str = ""
    kind: Kind = "hosted"
    origin: str = ""
    """It was entered as this: a path with any parameters given, a command, or a built-in."""
    roster_id: str = ""
    failure: str = ""

    # Only a store knows the rest.
    id: int = 0
    bot: int = 0
    """All the versions of one bot share this id."""
    entered: float = 0.0
    current: bool = True
    connected: bool = False
    """This is true for the remote version that may play beside the current one."""
    state: State = "active"
    held: str = ""
    """This describes any fault of the arena's machine that keeps it from playing."""
    remark: str = ""
    """This describes any way in which it is not run as its author asked."""
    failure_kind: FailureKind | None = None
    """This is None unless it has a `failure`."""

    @property
    def identity(self) -> tuple[str, str]:
        return self.hash, self.params

    @property
    def values(self) -> dict[str, Any]:
        """These are its parameters, parsed."""
        return {} if self.params == "{}" else dict(json.loads(self.params))

    @property
    def latest(self) -> bool:
        """This is true if the version stands for its bot now, and so is ranked."""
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
        if self.failure:
            return "failed"
        return "active" if self.latest else "replaced"


class HandedIn(NamedTuple):
    """Says who handed a version in, and when. Only the organiser sees any of this."""

    owner: str = ""
    """This is a student's name, or a ladder's account."""
    source: str = ""
    time: float | None = None
    late: bool | None = None
    account: str = ""
    """This is the account on the ladder that it came from. Bots of one account never meet."""


class Student(NamedTuple):
    """A student is a person from a roster. Only the organiser sees any of this."""

    id: str
    name: str = ""
    email: str = ""
    account: str = ""
    """This is the account on a ladder that they are a member of, or empty."""


def canonical(params: Mapping[str, Any]) -> str:
    return json.dumps(params, sort_keys=True, separators=(",", ":"))
