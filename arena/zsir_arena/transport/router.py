"""Checks each new connection's Hello, and passes its messages to the session of its token."""

from collections.abc import Callable, Mapping
from typing import Any

from zsir.v1 import referee_pb2 as pb
from zsir.wire import PROTOCOL_VERSION
from zsir_arena.transport.link import Link, Refusal, Status
from zsir_arena.transport.session import Session

WRONG_TOKEN = "gave a wrong token; it must send ZSIR_TOKEN"
_LONGEST_LABEL = 100


class Router:
    """Links call `received` and `closed`, always on trio's thread."""

    def __init__(self, admit: Callable[[pb.Hello], Session] | None = None) -> None:
        """`admit` finds the session for a Hello, in place of the tokens given out here."""
        self._find_session = admit or self._by_own_token
        self._by_token: dict[str, Session] = {}
        self._by_link: dict[Link, Session | None] = {}  # None once refused

    def open_session(self, params: Mapping[str, Any]) -> Session:
        session = Session(params)
        self._by_token[session.token] = session
        return session

    def close_session(self, session: Session) -> None:
        self._by_token.pop(session.token, None)
        session.hang_up()

    def close(self) -> None:
        """Tell every bot that the run is over."""
        for session in list(self._by_token.values()):
            self.close_session(session)

    def received(self, link: Link, message: pb.PlayRequest, at: float) -> None:
        try:
            if link not in self._by_link:
                self._by_link[link] = None
                self._by_link[link] = self._admit(link, message)
            elif session := self._session_on(link):
                session.receive(message, at)
        except Refusal as refusal:
            link.close(refusal.status, refusal.reason)
            if session := self._session_on(link):
                session.detach(refusal)

    def closed(self, link: Link, refusal: Refusal | None) -> None:
        if session := self._session_on(link):
            session.detach(refusal)
        self._by_link.pop(link, None)

    def _session_on(self, link: Link) -> Session | None:
        """Return the link's session, or None if the link was refused or replaced.

        Messages may still arrive on such a link.
        """
        session = self._by_link.get(link)
        return session if session and session.link is link else None

    def _admit(self, link: Link, message: pb.PlayRequest) -> Session:
        if not message.HasField("hello"):
            raise Refusal(Status.INVALID_ARGUMENT, "did not begin with a Hello")
        hello = message.hello
        if hello.protocol_version != PROTOCOL_VERSION:
            raise Refusal(
                Status.FAILED_PRECONDITION,
                f"speaks protocol version {hello.protocol_version}, not {PROTOCOL_VERSION}",
            )
        for label in (hello.name, hello.version):
            if len(label) > _LONGEST_LABEL or not label.isprintable():
                raise Refusal(
                    Status.INVALID_ARGUMENT,
                    f"gave a name or version that is unprintable or over {_LONGEST_LABEL} letters",
                )
        session = self._find_session(hello)
        session.attach(link, hello)
        return session

    def _by_own_token(self, hello: pb.Hello) -> Session:
        if session := self._by_token.get(hello.token):
            return session
        raise Refusal(Status.UNAUTHENTICATED, WRONG_TOKEN)
