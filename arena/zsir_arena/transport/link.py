"""Defines the interface of one connection to a bot, over gRPC, a local socket or stdio."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Protocol

LARGEST_MESSAGE = 4 * 1024 * 1024
_MOST_UNASKED = 16  # in a row
# Between two of our messages there may be one reply, with unasked ones both before and after it.
_MOST_BETWEEN_OURS = 2 * _MOST_UNASKED + 1
_MOST_UNREAD = 64


class Status(Enum):
    """A status says why a stream ends. The names are gRPC's, and referee.proto explains each."""

    OK = auto()
    DEADLINE_EXCEEDED = auto()
    UNAUTHENTICATED = auto()
    UNAVAILABLE = auto()
    PERMISSION_DENIED = auto()
    ALREADY_EXISTS = auto()
    ABORTED = auto()
    FAILED_PRECONDITION = auto()
    INVALID_ARGUMENT = auto()
    RESOURCE_EXHAUSTED = auto()


class Refusal(Exception):
    """The bot broke the protocol, and its stream ends with this status.

    `reason` reads on from "it", and holds none of the bot's own text.
    """

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason


class MessageLimits:
    """Bounds how many messages a bot can make the referee hold.

    A bot only ever replies, so a few more messages than the referee sent are a flood.
    """

    def __init__(self) -> None:
        self._credit = _MOST_BETWEEN_OURS

    def sending(self, messages: int, unread: int) -> None:
        if unread >= _MOST_UNREAD:
            raise Refusal(Status.RESOURCE_EXHAUSTED, "does not read the referee's messages")
        self._credit = _MOST_BETWEEN_OURS + messages - 1

    def received(self) -> None:
        self._credit -= 1
        if self._credit < 0:
            raise Refusal(Status.RESOURCE_EXHAUSTED, "keeps sending messages unasked")


class Link(Protocol):
    quick_seconds: float
    """If a bot answered within this time, `receive_briefly` waits for its next answer."""

    def send(self, messages: Sequence[bytes], sent: Callable[[float], None] | None = None) -> None:
        """Queue these encoded `PlayResponse` messages.

        `sent` is called, on any thread, with the time at which the last one leaves.
        """

    def receive_briefly(self) -> None:
        """Block for up to 2 ms and pass on what comes, which saves a trip through trio."""

    def close(self, status: Status, reason: str = "") -> None:
        """End the stream after the messages already queued. Only the first call counts.

        `reason` reads on from "it".
        """
