"""Looking after bots: for the organiser all of them, and for an account its own."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from zsir_arena.errors import ArenaError
from zsir_arena.ladder.history import redraw_history
from zsir_arena.ladder.registry import Entered, State
from zsir_arena.ladder.standings import Standings
from zsir_arena.ladder.store import Store
from zsir_arena.records.privacy import as_seen_by
from zsir_arena.records.writer import encode


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


class Office:
    def __init__(self, store: Store, owner: str | None = None) -> None:
        self._store = store
        self._registry = store.registry
        self._owner = owner

    def list_versions(self) -> list[dict[str, Any]]:
        rows, every = [], Standings(self._store).rows.values()
        for entered, _, standing, _ in sorted(every, key=lambda row: row.entered.name.casefold()):
            if self._owner not in (None, entered.owner):
                continue
            row: dict[str, Any] = {
                "name": entered.name,
                "version": entered.hash,
                "kind": entered.kind,
                "entered": moment(entered.entered),
                "status": entered.status,
                "reason": entered.failure,
                "matches": 0,
            }
            if standing:
                row |= {"matches": standing.score.matches, "rating": standing.rating}
            rows.append(row)
        return rows

    def log(self, name: str, version: str = "") -> bytes:
        """Of the latest version unless one is named, since that is the one being mended."""
        versions = self._versions(name, version)
        latest = max(versions, key=lambda e: e.id if e.failure or e.current else 0)
        return self._registry.log(latest.id) or latest.failure.encode()

    def records(self, name: str, version: str = "") -> Iterator[str]:
        for entered in self._versions(name, version):
            for line, sides in self._store.ledger.stored(entered.id):
                if self._owner is None:
                    yield line
                else:
                    yield encode(as_seen_by(json.loads(line), sides.index(entered.id)))

    def roll_back(self, name: str, version: str = "") -> str:
        """To the version named, or else to the one that the current replaced. Gives its hash."""
        versions = self._versions(name, version)
        current = next((e.id for e in versions if e.current and not version), float("inf"))
        hosted = {e.id: e for e in versions if e.kind == "hosted" and e.hash and e.id < current}
        earlier = [hosted[n] for n in self._registry.held(versions[0].bot) if n in hosted]
        if not earlier:
            raise ArenaError(f"{name} has no such working version to go back to.")
        with self._store.database.writing():
            self._registry.make_current(earlier[0].id)
            if earlier[0].state == "retired":
                self._registry.set_state(earlier[0].bot, "active")
        return earlier[0].hash

    def retire(self, name: str) -> None:
        self.set_state(name, "retired")

    def set_state(self, name: str, state: State) -> None:
        with self._store.database.writing():
            versions = self._versions(name)
            entered = versions[0]
            if self._owner and entered.excluded:
                raise ArenaError(
                    f"{entered.name} is excluded, which only the organiser can change."
                )
            self._registry.set_state(entered.bot, state)
            if state != entered.state:
                event = "restored" if state == "active" else state
                told = f"[zsir: {event} by {'its owner' if self._owner else 'the organiser'}]\n"
                for version in versions:
                    self._registry.add_to_log(version.id, told.encode())
        if entered.excluded or state == "excluded":
            redraw_history(self._store, entered.bot)

    def _versions(self, name: str, version: str = "") -> list[Entered]:
        versions = self._registry.find(name, self._owner)
        if found := [entered for entered in versions if entered.hash.startswith(version.lower())]:
            return found
        raise ArenaError(f"{name} has no version {version}.")
