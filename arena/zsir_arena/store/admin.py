"""Carries out `zsir bot` on a store: on any bot for the organiser, on its own for an account."""

import json
from collections import defaultdict
from collections.abc import Iterator

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import Entrant, State
from zsir_arena.common.labels import telling_params
from zsir_arena.common.same_bot import find_version
from zsir_arena.common.text import iso_time
from zsir_arena.records.privacy import as_seen_by
from zsir_arena.records.writer import encode
from zsir_arena.store.activity import Activity, has_ended
from zsir_arena.store.history import redraw_history
from zsir_arena.store.listed_version import ListedVersion, ListedVersions
from zsir_arena.store.standings import PROVISIONAL_MATCHES, Standings
from zsir_arena.store.store import Store

_CONNECTED = (
    b"\n[zsir: a connected bot's output stays on its owner's machine. zsir connect says where.]\n"
)


class BotAdmin:
    def __init__(self, store: Store, owner: str | None = None) -> None:
        self._store = store
        self._bots = store.bots
        self._owner = owner

    def list_versions(self, standings: Standings | None = None) -> ListedVersions:
        """The ratings are those of `standings`, if it is given, and else are fitted now."""
        store, owner = self._store, self._owner
        standings = standings or Standings(store)
        versions = self._bots.owned_by(owner) if owner else self._bots.versions()
        activity = Activity.of(store) if store.kind == "ladder" else None
        twins = defaultdict[tuple[int, str], list[Entrant]](list)
        for version in versions:
            twins[version.bot, version.hash].append(version)
        has_final = store.division.closes and not store.division.final_of
        in_final = {e.id for e in self._bots.for_the_final(owner).values()} if has_final else set()
        has_closed = not store.division.is_listed or has_ended(store)
        rows = []
        for version in sorted(versions, key=lambda e: e.name.casefold()):
            row = _listed(version, twins[version.bot, version.hash], standings)
            if activity:
                row["activity"] = activity.in_words(version, has_closed)
            row["in_final"] = version.id in in_final
            rows.append(row)
        others = store.other_divisions()
        return ListedVersions(versions=rows, division=store.division.name, other_divisions=others)

    def log(self, name: str, version: str = "") -> bytes:
        """Return the log of the version named, or else of the newest that is current or failed.

        That is the one that its author is mending.
        """
        versions = self._versions(name, version)
        latest = max(versions, key=lambda e: e.id if e.failure or e.current else 0)
        log = self._bots.log(latest.id) or latest.failure.encode()
        if any(e.kind == "remote" and (e.latest or e == latest) for e in versions):
            log += _CONNECTED
        return log

    def records(self, name: str, version: str = "") -> Iterator[str]:
        for entrant in self._versions(name, version):
            for stored in self._store.matches.stored(entrant.id):
                if self._owner is None:
                    yield stored.line
                else:
                    yield encode(as_seen_by(json.loads(stored.line), stored.seats_of(entrant.id)))

    def roll_back(self, name: str, version: str = "") -> str:
        """Make the version named current, or else the one before the current. Return its hash."""
        with self._store.database.writing():
            earlier = self.version_to_go_back_to(name, version)
            self._bots.make_current(earlier.id)
            if earlier.state == "retired":
                self._bots.set_state(earlier.bot, "active")
        return earlier.hash

    def version_to_go_back_to(self, name: str, version: str) -> Entrant:
        versions = self._versions(name, version)
        current = next((e.id for e in versions if e.current and not version), float("inf"))
        hosted = {e.id: e for e in versions if e.kind == "hosted" and e.hash and e.id < current}
        earlier = [hosted[n] for n in self._bots.held(versions[0].bot) if n in hosted]
        earlier.sort(key=lambda e: e.current)  # one hash may have had several parameters
        if not earlier:
            raise ArenaError(f"{name} has no such working version to go back to.")
        return earlier[0]

    def choose(self, name: str) -> None:
        """Let this bot play for its account in the final, with the version that is current then."""
        bot = max(self._versions(name), key=lambda version: version.current)
        if not self._store.division.closes:
            raise ArenaError("there is no final to choose for: this division has no deadline.")
        if not (bot.current and bot.kind == "hosted" and bot.owner):
            raise ArenaError(f"{bot.name} has no accepted upload, and only those play in a final.")
        if bot.state != "active":
            raise ArenaError(f"{bot.name} is {bot.state}, and so cannot play in the final.")
        if bot.owner in self._bots.out_of_the_final():
            raise ArenaError(f"{bot.owner} is out of the final, as its finalist is excluded.")
        self._bots.choose(bot)

    def retire(self, name: str) -> None:
        self.set_state(name, "retired")

    def set_state(self, name: str, state: State) -> None:
        with self._store.database.writing():
            versions = self._versions(name)
            entrant = versions[0]
            if self._owner and entrant.excluded:
                raise ArenaError(
                    f"{entrant.name} is excluded, which only the organiser can change."
                )
            if entrant.owner and self._store.accounts.is_banned(entrant.owner):
                raise ArenaError(
                    f"{entrant.name} is excluded by its account's ban. Lift that first."
                )
            self._bots.set_state(entrant.bot, state)
            if state != entrant.state:
                event = "restored" if state == "active" else state
                told = f"[zsir: {event} by {'its owner' if self._owner else 'the organiser'}]\n"
                for version in versions:
                    self._bots.add_to_log(version.id, told.encode())
                if entrant.owner and not self._owner:
                    self._store.messages.add(
                        entrant.owner,
                        self._store.division.id,
                        entrant.name,
                        f"was {event} by the organiser",
                        is_trouble=state != "active",
                    )
        if entrant.excluded or state == "excluded":
            redraw_history(self._store, self._store.matches.first_of(entrant.bot))

    def _versions(self, name: str, version: str = "") -> list[Entrant]:
        """Return the bot's versions that `version` matches, or all of them if it is empty.

        It is the start of a hash, the same with "#2" after it, or a whole label.
        """
        if found := find_version(version, self._bots.find(name, self._owner)):
            return found
        raise ArenaError(f"{name} has no version {version}.")


def _listed(entrant: Entrant, twins: list[Entrant], standings: Standings) -> ListedVersion:
    """The `twins` are the bot's versions with this hash, itself among them."""
    row = ListedVersion(
        matches=0,
        name=entrant.name,
        version=entrant.hash,
        kind=entrant.kind,
        entered=iso_time(entrant.entered),
        status=entrant.status,
        reason=entrant.held or entrant.failure,
        place=twins.index(entrant) + 1 if len(twins) > 1 else 0,
        differing=telling_params(entrant, twins),
        activity="",
        provisional=False,
        id=entrant.id,
        in_final=False,
    )
    if standing := standings.of_version(entrant.id):
        row["matches"], row["rating"] = standing.matches, standing.rating
        row["provisional"] = standing.matches < PROVISIONAL_MATCHES
    return row
