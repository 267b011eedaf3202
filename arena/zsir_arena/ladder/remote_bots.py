"""A division's remote bots: lets them in, enters their versions, and sends them away."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field

import trio

from zsir import Ending
from zsir.v1 import referee_pb2 as pb
from zsir_arena.common.identity import Entrant, canonical
from zsir_arena.common.labels import name_key
from zsir_arena.ladder.config import DivisionConfig
from zsir_arena.ladder.monitoring import Monitor
from zsir_arena.ladder.quotas import NameTaken, Quotas, check_open, read_sent_params
from zsir_arena.launch.remote_seat import RemoteSeat
from zsir_arena.referee.seat import Fault
from zsir_arena.store.store import Store
from zsir_arena.store.tokens import token_hash
from zsir_arena.tournament.contest import Absent
from zsir_arena.transport.link import Refusal, Status
from zsir_arena.transport.session import Session

_NEXT_MATCH_SECONDS = 1.0


@dataclass(eq=False)
class RemoteBot:
    """This bot is connected, or is in a match that it could come back to."""

    seat: RemoteSeat
    """Its entrant has an id once it is in the store."""
    token_hash: str
    seated: bool = False
    revoked: bool = False

    @property
    def free(self) -> bool:
        session = self.seat.session
        return bool(self.seat.entrant.id) and session.ready and not (session.leaving or self.seated)

    def send_away(self, status: Status, reason: str) -> None:
        self.seat.session.hang_up(status, reason)
        self.seat.session.fail(Fault(Ending.DISCONNECT, "it was cut off by the ladder"))

    def revoke(self) -> None:
        self.revoked = True
        self.send_away(Status.UNAUTHENTICATED, "has a token that was revoked")


def remote_hash(label: str) -> str:
    """Make a hash of a label, marked so that it cannot pass for a hosted version's."""
    is_hash = re.fullmatch("[0-9a-f]{12,}", label)
    return "~" + (label if is_hash else hashlib.sha256(label.encode()).hexdigest())[:16]


@dataclass
class RemoteBots:
    _store: Store
    _reader: Store
    """Only trio's thread uses this store, so that it never waits for a write."""
    _config: DivisionConfig
    _monitor: Monitor
    _nursery: trio.Nursery
    present: dict[str, RemoteBot] = field(default_factory=dict)
    on_free: Callable[[], None] | None = None

    def admit(self, hello: pb.Hello, owner: str) -> Session:
        return self._admit(hello, owner).seat.session

    def _admit(self, hello: pb.Hello, owner: str) -> RemoteBot:
        quotas, params = Quotas(self._reader), read_sent_params(hello.params_json)
        name = hello.name.strip() or self._name_for(owner)
        entrant = Entrant(name, remote_hash(hello.version), canonical(params), owner, "remote")
        if not self._config.admits_remote_bots:
            why = "must be submitted: this division of the ladder hosts all bots"
            raise Refusal(Status.PERMISSION_DENIED, why)
        quotas.check_name(owner, name)
        if old := self.present.get(name_key(name)):
            if old.seat.entrant.owner != owner:
                raise NameTaken(name)
            same_token = old.token_hash == token_hash(hello.token)
            if same_token and old.seat.entrant.identity == entrant.identity:
                return old
            if old.seat.session.link:
                raise Refusal(Status.ALREADY_EXISTS, "is already connected, in another version")
        check_open(self._reader, owner)  # only now, so that a bot can come back to its match
        others = [bot.seat.entrant.owner for bot in self.present.values() if bot is not old]
        most = self._config.connections_per_account
        if others.count(owner) >= most:
            raise Refusal(Status.RESOURCE_EXHAUSTED, f"is over its account's {most} connections")
        if old:
            old.send_away(Status.ABORTED, "was replaced")
        seat = RemoteSeat(entrant, lambda _: self._await_bot(bot), Session(params))
        bot: RemoteBot = RemoteBot(seat, token_hash(hello.token))
        self.present[name_key(name)] = bot
        self._nursery.start_soon(self._attend, bot, name_key(name))
        return bot

    def _name_for(self, owner: str) -> str:
        """An account's name is private. A bot that an earlier release named after it stays so."""
        earlier = self._reader.bots.named(owner.partition("@")[0])
        if earlier and (earlier.owner, earlier.kind) == (owner, "remote"):
            return earlier.name
        return self._reader.accounts.neutral_name(owner)

    async def _attend(self, bot: RemoteBot, key: str) -> None:
        seat, session = bot.seat, bot.seat.session
        try:
            entrant = seat.entrant = await trio.to_thread.run_sync(self._enter, seat.entrant)
            who = {"bot": entrant.name, "account": entrant.owner}
            self._monitor.log("connected", **who, version=entrant.hash)
            while session.link and not session.leaving:
                if session.ready:
                    if self.on_free:
                        self.on_free()
                    await session.wait_until(lambda: not bot.free)
                else:
                    await seat.await_ready(unless=lambda: session.leaving)
                await session.wait_until(lambda: not bot.seated)
            session.hang_up()
            self._monitor.log("left", **who)
        except Refusal as refusal:
            bot.send_away(refusal.status, refusal.reason)
        finally:
            if self.present.get(key) is bot:
                del self.present[key]

    def _enter(self, entrant: Entrant) -> Entrant:
        bots, quotas = self._store.bots, Quotas(self._store)
        with self._store.database.writing():
            bot = quotas.claim(entrant.owner, entrant.name)
            quotas.check_files(entrant.owner, entrant)
            known = bots.versions_of(bot)
            if all(version.identity != entrant.identity for version in known):
                quotas.check_submission(entrant.owner)
                self._store.uploads.count_submission(entrant.owner, self._store.division.id)
            version = bots.add_version(bot, entrant)
            # Trying a bot out from home must not replace the version that was submitted.
            if not any(e.current and (e.kind, e.state) == ("hosted", "active") for e in known):
                bots.make_current(version)
            bots.set_connected(bot, version)
            bots.set_state(bot, "active")
            return bots.version(version)

    async def _await_bot(self, bot: RemoteBot) -> None:
        session = bot.seat.session
        with trio.move_on_after(_NEXT_MATCH_SECONDS):
            await session.wait_until(lambda: session.ready or not session.link)
        self._check(bot)
        if not session.ready or session.leaving:
            raise Absent

    def _check(self, bot: RemoteBot) -> None:
        """Send the bot away if the store no longer lets it play."""
        state = self._reader.bots.version(bot.seat.entrant.id).state
        if not self._reader.tokens.valid_among([bot.token_hash]):
            bot.revoke()
        elif state != "active":
            by = " by the organiser" if state == "excluded" else ""
            bot.send_away(Status.PERMISSION_DENIED, f"was {state}{by}")

    def review(self, revoked: set[str], out_of_play: set[int]) -> None:
        """Tell those that wait for a match, and cut off a revoked token even within one."""
        for bot in self.present.values():
            if bot.token_hash in revoked:
                bot.revoke()
            elif bot.seat.entrant.bot in out_of_play and not bot.seated:
                self._check(bot)

    def send_away_the_unseated(self, reason: str) -> None:
        for bot in self.present.values():
            if not bot.seated:
                bot.send_away(Status.FAILED_PRECONDITION, reason)

    @property
    def online(self) -> set[int]:
        """These are the ids of the versions that are connected."""
        return {bot.seat.entrant.id for bot in self.present.values() if bot.seat.session.link}
