"""Remote bots on a ladder: who is let in, and their seats."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

import trio

from zsir import Ending
from zsir.v1 import referee_pb2 as pb
from zsir_arena.hosting.names import name_key
from zsir_arena.ladder.accounts import token_hash
from zsir_arena.ladder.registry import Entered
from zsir_arena.ladder.store import Store
from zsir_arena.referee.seat import Entrant, Fault, Reply
from zsir_arena.serving.config import Config
from zsir_arena.serving.rights import TAKEN, Rights
from zsir_arena.serving.watch import Watch
from zsir_arena.text import duration
from zsir_arena.transport.link import Refusal, Status
from zsir_arena.transport.session import READY_SECONDS, Session

_NEXT_MATCH_SECONDS = 1.0


class Absent(Exception):
    """A bot is not there for its next match, or may not play it, which costs it nothing."""


class Guest:
    """A remote bot's visit, which is also its seat."""

    entrant = Entrant("")
    log: Path | None = None

    def __init__(self, owner: str, hello: pb.Hello, check: Callable[["Guest"], None]) -> None:
        """`check` sends it away if it may play no more."""
        self.owner = owner
        self.name = hello.name.strip() or owner.partition("@")[0]
        self.hash = remote_hash(hello.version)
        self.token_hash = token_hash(hello.token)
        self.session = Session({})
        self.entered: Entered | None = None
        self.seated = False
        self.revoked = False
        self._check = check

    @property
    def free(self) -> bool:
        return self.session.ready and not self.session.leaving and not self.seated

    async def prepare(self) -> None:
        session = self.session
        with trio.move_on_after(_NEXT_MATCH_SECONDS):
            await session.wait_until(lambda: session.ready or not session.link)
        self._check(self)
        if not session.ready or session.leaving:
            raise Absent
        session.fault = None

    async def ask(self, turns: list[bytes], seconds: float) -> Reply:
        return await self.session.ask(turns, seconds)

    def announce(self, message: pb.PlayResponse) -> None:
        self.session.announce(message)

    def dismiss(self) -> None:
        """It says Ready when it is in order again."""

    def send_away(self, status: Status, reason: str) -> None:
        self.session.hang_up(status, f"This bot {reason}.")
        self.session.fail(Fault(Ending.DISCONNECT, "it was cut off by the ladder"))

    def revoke(self) -> None:
        self.revoked = True
        self.send_away(Status.UNAUTHENTICATED, "has a token that was revoked")


def remote_hash(label: str) -> str:
    """Marked, so that a label cannot pass for a hosted version and play in its name."""
    is_hash = re.fullmatch("[0-9a-f]{12,}", label)
    return "~" + (label if is_hash else hashlib.sha256(label.encode()).hexdigest())[:16]


class Guests:
    def __init__(
        self,
        store: Store,
        reader: Store,
        config: Config,
        watch: Watch,
        nursery: trio.Nursery,
        changed: Callable[[], None],
    ) -> None:
        """`reader` is for trio's thread alone, so that it never waits for a write."""
        self.present: dict[str, Guest] = {}
        self._store = store
        self._reader = reader
        self._rights = Rights(reader, config)
        self._config = config
        self._watch = watch
        self._nursery = nursery
        self._changed = changed

    def admit(self, hello: pb.Hello) -> Session:
        try:
            return self._admit(hello).session
        except Refusal as refusal:
            self._watch.refused(refusal)
            raise

    def _admit(self, hello: pb.Hello) -> Guest:
        guest = Guest(self._rights.holder(hello.token), hello, self._check)
        if not self._config.admits_remote_bots:
            raise Refusal(Status.PERMISSION_DENIED, "must be submitted: this ladder hosts all bots")
        self._rights.check_name(guest.owner, guest.name)
        if old := self.present.get(name_key(guest.name)):
            if old.owner != guest.owner:
                raise Refusal(Status.PERMISSION_DENIED, TAKEN)
            if (old.hash, old.token_hash) == (guest.hash, guest.token_hash):
                return old
            if old.session.link:
                raise Refusal(Status.ALREADY_EXISTS, "is already connected, in another version")
        most = self._config.connections_per_account
        if sum(g.owner == guest.owner and g is not old for g in self.present.values()) >= most:
            raise Refusal(Status.RESOURCE_EXHAUSTED, f"is over its account's {most} connections")
        if old:
            old.send_away(Status.ABORTED, "was replaced")
        self.present[name_key(guest.name)] = guest
        self._nursery.start_soon(self._host, guest)
        return guest

    async def _host(self, guest: Guest) -> None:
        try:
            guest.entered = await trio.to_thread.run_sync(self._register, guest)
            guest.entrant = Entrant(guest.entered.name, guest.hash)
            self._watch.log("connected", bot=guest.name, version=guest.hash, account=guest.owner)
            await self._attend(guest)
            self._watch.log("left", bot=guest.name, account=guest.owner)
        except Refusal as refusal:
            guest.send_away(refusal.status, refusal.reason)
        finally:
            if self.present.get(name_key(guest.name)) is guest:
                del self.present[name_key(guest.name)]

    def _register(self, guest: Guest) -> Entered:
        registry, rights = self._store.registry, Rights(self._store, self._config)
        with self._store.database.writing():
            bot = rights.claim(guest.owner, guest.name)
            known = registry.versions_of(bot)
            if all(entered.hash != guest.hash for entered in known):
                rights.check_submission(guest.owner)
                rights.accounts.count_submission(guest.owner)
            version = registry.add_version(bot, "remote", guest.hash)
            # Trying a bot out from home must not unseat the version that was submitted.
            if not any(e.current and (e.kind, e.state) == ("hosted", "active") for e in known):
                registry.make_current(version)
            registry.set_connected(bot, version)
            registry.set_state(bot, "active")
            return registry.version(version)

    async def _attend(self, guest: Guest) -> None:
        """Until it is gone, and in no match that it could come back to."""
        session = guest.session
        while True:
            await session.wait_until(lambda: not guest.seated)
            if session.leaving or not session.link:
                session.hang_up()
                return
            if session.ready:
                self._changed()
                await session.wait_until(lambda: not guest.free)
                continue
            with trio.move_on_after(READY_SECONDS) as patience:
                await session.wait_until(
                    lambda: session.ready or session.leaving or not session.link
                )
            if patience.cancelled_caught:
                late = f"did not say Ready within {duration(READY_SECONDS)}"
                guest.send_away(Status.DEADLINE_EXCEEDED, late)

    def _check(self, guest: Guest) -> None:
        """Against the store as it is now, before each match."""
        assert guest.entered
        state = self._reader.registry.version(guest.entered.id).state
        if not self._rights.accounts.is_valid(guest.token_hash):
            guest.revoke()
        elif state != "active":
            by = " by the organiser" if state == "excluded" else ""
            guest.send_away(Status.PERMISSION_DENIED, f"was {state}{by}")

    def review(self, revoked: set[str], out_of_play: set[int]) -> None:
        """Tell those that wait for a match, and cut off a revoked token even within one."""
        for guest in self.present.values():
            if guest.token_hash in revoked:
                guest.revoke()
            elif guest.entered and guest.entered.bot in out_of_play and not guest.seated:
                self._check(guest)
        self._watch.connections.set(sum(bool(g.session.link) for g in self.present.values()))
