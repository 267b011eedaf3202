"""Holds the rules of challenges: who may ask for which, and what each side may see of one.

Like the service, it needs only the store. The running ladder finds a challenge there, and plays it.
"""

import hashlib
import json
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from zsir_arena.bots.built_in import BUILT_IN, built_in
from zsir_arena.common.errors import ArenaError, BotError
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import free_name, name_fault, name_key, tell_apart
from zsir_arena.ladder.config import config_of
from zsir_arena.ladder.quotas import Quotas
from zsir_arena.match.summary import MatchSummary, summarise_records
from zsir_arena.records.format import Record
from zsir_arena.records.partner import PARTNERS_SUFFIX
from zsir_arena.records.privacy import as_seen_by
from zsir_arena.store.challenges import Challenge, PlayedMatch, Stop
from zsir_arena.store.divisions import Division
from zsir_arena.store.store import Store
from zsir_arena.transport.link import Refusal, Status

DEFAULT_MATCHES = 100
MOST_UNFINISHED = 3
"""An account may have this many challenges waiting or playing in one division."""
MIXED_PARTNER = "greedy"
"""In a mixed division, this built-in sits beside each side."""
_UNSUBMITTED = "unsubmitted"  # a folder's name is not public, so the rival sees this


class NoSuchChallenge(ArenaError):
    """Another account's challenge is refused just as one that is not there."""


class ChallengeView:
    """This is a challenge as one of its sides sees it, with nothing private of the other."""

    def __init__(self, store: Store, challenge: Challenge, side: int) -> None:
        self.id, self.time, self.side = challenge.id, challenge.time, side
        self.matches, self.played = challenge.matches, challenge.played
        self.seconds, self.is_over = challenge.seconds, challenge.is_over
        self.names = _names(challenge, side)
        is_mixed = config_of(store.divisions.get(challenge.division)).format.mixed
        self.partner = _partners_name(self.names) if is_mixed else None
        self.versions = [bot.hash for bot in challenge.sides]
        self.failure = _failure(challenge, side, self.names)
        self._stored = store.challenges

    def log(self) -> bytes:
        return self._stored.log(self.id, self.side)

    def peak_memory(self) -> int:
        """Give the most bytes that the side's bot held at one seat, or 0 if that is not known."""
        return self._stored.peak_memory(self.id, self.side)

    def records(self, start: int = 0, stop: int | None = None) -> Iterator[Record]:
        stop = self.played if stop is None else min(stop, self.played)
        own_seats = [self.side] if self.partner else [self.side, self.side + 2]
        for match in self._stored.matches(self.id, start, stop):
            yield as_seen_by(self._named(match), own_seats)

    def summary(self) -> MatchSummary | None:
        if not self.played:
            return None
        matches = self._stored.matches(self.id, 0, self.played)
        with_movers = ((self._named(match), match.movers) for match in matches)
        return summarise_records(with_movers, self.seconds, has_partner=bool(self.partner))

    def _named(self, match: PlayedMatch) -> Record:
        record: Record = json.loads(match.line)
        record["seats"] = [self.names[seat % 2] for seat in range(record["players"])]
        if self.partner:
            record["seats"][2:] = self.partner, self.partner
        return record


def _names(challenge: Challenge, side: int) -> list[str]:
    """Name both sides. Namesakes, such as a folder and its submitted version, get their hashes."""
    names = dict(enumerate(bot.name for bot in challenge.sides))
    if side == 1 and not challenge.sides[0].id:
        names[0] = _UNSUBMITTED
    labels = tell_apart(names, lambda at, name, _: _with_hash(name, challenge.sides[at].hash))
    return list(labels.values())


def _partners_name(names: list[str]) -> str:
    if MIXED_PARTNER in map(name_key, names):
        return free_name(MIXED_PARTNER + PARTNERS_SUFFIX, names)
    return MIXED_PARTNER


def _with_hash(name: str, hash: str) -> str:
    return f"{name}@{hash[:8]}" if hash else name


def _failure(challenge: Challenge, side: int, names: list[str]) -> BotError | None:
    if not (stop := challenge.stop):
        return None
    if challenge.sides[stop.side].owner != challenge.sides[side].owner:
        return BotError(names[stop.side], stop.public_reason)
    return BotError(names[stop.side], stop.reason or stop.public_reason, stop.detail)


class SentBot(NamedTuple):
    """This is a bot that was uploaded for one challenge."""

    params: str
    archive: bytes


class ChallengeService:
    """This does what an account can do with challenges. New ones are in the store's division."""

    def __init__(self, store: Store, owner: str) -> None:
        self._store = store
        self._owner = owner
        self._config = config_of(store.division)

    @property
    def is_offered(self) -> bool:
        return has_challenges(self._store.division)

    @property
    def default_matches(self) -> int:
        return min(DEFAULT_MATCHES, self._config.matches_per_challenge)

    def check(self, rival: str, matches: int | None) -> Entrant:
        """Refuse what is wrong whichever bot is to play, and give the rival."""
        most = self._config.matches_per_challenge
        if not self.is_offered:
            why = f"cannot challenge: the division {self._store.division.name} has no challenges"
            raise Refusal(Status.FAILED_PRECONDITION, why)
        if matches is not None and not 1 <= matches <= most:
            raise ArenaError(f"A challenge has 1 to {most:,} matches here, not {matches:,}.")
        return self._rival(rival.strip())

    def ask(self, name: str, rival: str, matches: int | None, sent: SentBot | None = None) -> int:
        """Keep a challenge by a bot that was `sent`, or else by the submitted one of this name.

        Give its id. If the same is unfinished, as after a double click, that one stands for it.
        """
        store, archive = self._store, sent.archive if sent else b""
        digest = hashlib.sha256(archive)
        with store.database.writing():
            other = self.check(rival, matches)
            own = self._sent(name, sent) if sent else self._submitted(name.strip())
            matches = matches or self.default_matches
            digest.update(ascii((own.name, own.identity, own.id, other.name, other.id)).encode())
            digest.update(str(matches).encode())
            made = store.challenges.made_by(self._owner, store.division.id)
            unfinished = {c.digest: c.id for c in made if not c.is_over}
            if digest.hexdigest() in unfinished:
                return unfinished[digest.hexdigest()]
            self._check_quota(len(unfinished))
            sides = own, other
            return store.challenges.add(
                store.division.id, digest.hexdigest(), matches, sides, archive
            )

    def _check_quota(self, unfinished: int) -> None:
        store, most = self._store, self._config.challenges_per_day
        if store.challenges.count_today(self._owner, store.division.id) >= most:
            why = f"is over its account's quota of challenges, which is {most} in 24 hours"
            raise Refusal(Status.RESOURCE_EXHAUSTED, why)
        if unfinished >= MOST_UNFINISHED:
            why = (
                f"must wait: its account has {MOST_UNFINISHED} challenges that are not over. "
                "You can stop one on My page"
            )
            raise Refusal(Status.RESOURCE_EXHAUSTED, why)

    def _sent(self, name: str, sent: SentBot) -> Entrant:
        if name_fault(name):
            raise Refusal(Status.INVALID_ARGUMENT, "needs a name of printable characters")
        return Entrant(name.strip(), params=sent.params, owner=self._owner)

    def _submitted(self, name: str) -> Entrant:
        versions = self._store.bots.find(name, self._owner)
        own = next((version for version in versions if version.current), None)
        if not own:
            raise ArenaError(f"{versions[0].name} has no version that was accepted.")
        if own.excluded:
            raise Refusal(Status.PERMISSION_DENIED, "was excluded by the organiser")
        if own.kind == "remote":
            raise ArenaError(f"{own.name} is a remote bot, so the ladder does not have its files.")
        Quotas(self._store).check_files(self._owner, own)
        return own

    def _rival(self, name: str) -> Entrant:
        rival = self._store.bots.named(name)
        if not rival or not rival.current:
            if name_key(name) in BUILT_IN:
                return built_in(name_key(name)).entrant
            raise ArenaError(f"There is no bot {name!r:.110} to challenge.{self._hint(name)}")
        if rival.state != "active":
            raise ArenaError(f"{rival.name} is {rival.state}, and so cannot be challenged.")
        if rival.kind == "remote":
            raise ArenaError(
                f"{rival.name} is a remote bot. Only hosted bots and built-ins can be challenged."
            )
        return rival

    def _hint(self, name: str) -> str:
        store = self._store
        for division in filter(has_challenges, store.divisions.all()):
            elsewhere = store.of(division).bots.named(name)
            if elsewhere and can_be_challenged(elsewhere):
                return f" There is one in the division {division.name}."
        rivals = [bot.name for bot in store.bots.versions() if can_be_challenged(bot)]
        by_key = {name_key(rival): rival for rival in [*BUILT_IN, *rivals]}
        close = get_close_matches(name_key(name), by_key, n=1)
        return f" Did you mean {by_key[close[0]]}?" if close else ""

    def listed(self) -> list[ChallengeView]:
        """List the division's challenges by and against the account, the latest first."""
        stored, whose = self._store.challenges, (self._owner, self._store.division.id)
        views = [ChallengeView(self._store, made, 0) for made in stored.made_by(*whose)]
        views += [ChallengeView(self._store, met, 1) for met in stored.played_against(*whose)]
        return sorted(views, key=lambda view: view.id, reverse=True)

    def view(self, number: int) -> ChallengeView:
        """Find a challenge in any division. Its rival learns of it once a match has been played."""
        challenge = self._store.challenges.get(number)
        if challenge and challenge.owner == self._owner:
            return ChallengeView(self._store, challenge, 0)
        if challenge and challenge.played and challenge.sides[1].owner == self._owner:
            return ChallengeView(self._store, challenge, 1)
        raise NoSuchChallenge(f"Your account has no challenge {number}.")

    def stop(self, number: int) -> None:
        """End one of the account's own challenges. It keeps its matches, and still counts."""
        if self.view(number).side != 0:
            raise NoSuchChallenge(f"Your account did not make challenge {number}.")
        self._store.challenges.end(number, Stop(0, "was withdrawn by its account"))


def has_challenges(division: Division) -> bool:
    """A division that is closed for uploads still has them, for as long as it is listed."""
    return division.is_listed and config_of(division).challenges_per_day > 0


def can_be_challenged(version: Entrant) -> bool:
    return version.current and version.state == "active" and version.kind != "remote"


def reason_to_stop(store: Store, challenge: Challenge) -> Stop | None:
    """Say why a challenge that was allowed may not play on. The store shows its division."""
    own, rival = challenge.sides
    if not has_challenges(store.division):
        return Stop(0, "cannot play on, as its division no longer has challenges")
    if own.excluded or store.accounts.is_banned(challenge.owner):
        return Stop(0, "was excluded by the organiser")
    if rival.state != "active":
        return Stop(1, f"is now {rival.state}")
    try:
        Quotas(store).check_files(challenge.owner, own)
    except Refusal as refusal:
        return Stop(0, "cannot play", refusal.reason)
    return None
