"""Looking after bots: for the organiser all of them, and for an account its own."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from zsir_arena.errors import ArenaError
from zsir_arena.ladder.registry import Entered, State
from zsir_arena.ladder.store import Store


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


class Office:
    def __init__(self, store: Store, owner: str | None = None) -> None:
        self._store = store
        self._registry = store.registry
        self._owner = owner

    def list_versions(self) -> list[dict[str, Any]]:
        versions = self._registry.versions()
        standings = {s.version: s for s in self._store.ledger.results(versions).standings()}
        rows = []
        for entered in sorted(versions, key=lambda entered: entered.name.casefold()):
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
            if standing := standings.get(entered.version):
                row |= {"matches": standing.score.matches, "rating": round(standing.rating, 1)}
            rows.append(row)
        return rows

    def log(self, name: str, version: str = "") -> bytes:
        """Of the latest version unless one is named, since that is the one being mended."""
        versions = self._versions(name, version)
        latest = max(versions, key=lambda e: e.id if e.failure or e.current else 0)
        return self._registry.log(latest.id) or latest.failure.encode()

    def records(self, name: str, version: str = "") -> Iterator[str]:
        for entered in self._versions(name, version):
            yield from self._store.ledger.records_of(entered.id, private=self._owner is not None)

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
        entered = self._versions(name)[0]
        if self._owner and entered.state == "excluded":
            raise ArenaError(f"{entered.name} is excluded, which only the organiser can change.")
        self._registry.set_state(entered.bot, state)

    def _versions(self, name: str, version: str = "") -> list[Entered]:
        versions = self._registry.find(name, self._owner)
        if found := [entered for entered in versions if entered.hash.startswith(version.lower())]:
            return found
        raise ArenaError(f"{name} has no version {version}.")
