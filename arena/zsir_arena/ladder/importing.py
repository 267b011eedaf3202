"""Puts a file of records into a store, so that it can be looked at like a tournament."""

import json
from pathlib import Path

from zsir_arena.ladder.history import note_ratings
from zsir_arena.ladder.ledger import Finished
from zsir_arena.ladder.rated_records import Sieve, seated, sides
from zsir_arena.ladder.store import Format, Store
from zsir_arena.records.format import Record, time_of
from zsir_arena.records.reader import BadRecord
from zsir_arena.records.replay import replay
from zsir_arena.referee.clock import Clock
from zsir_arena.stats.standings import Version, canonical

_LARGEST_BATCH = 5000


class Importer:
    def __init__(self, store: Store) -> None:
        store.database.set("kind", "records")
        self._store = store
        self._bots: dict[str, int] = {}
        self._versions: dict[Version, int] = {}
        self._waiting: list[Finished] = []

    def read(self, file: Path, sieve: Sieve) -> None:
        with self._store.database.writing():
            for record in sieve.read([file]):
                try:
                    self.add(record)
                except BadRecord as bad:
                    raise bad.at(*sieve.place) from None
                # Batches grow with the store, which gives the ratings a history.
                if len(self._waiting) >= min(10 + self._store.ledger.count() // 3, _LARGEST_BATCH):
                    self.flush()
            self.flush()

    def add(self, record: Record) -> None:
        movers, rated = [step.seat for step in replay(record)], sides(record)
        first, second = (self._enter(_side(record, side)) for side in (0, 1))
        self._waiting.append(Finished((first, second), record, movers, bool(rated)))

    def flush(self) -> None:
        if self._waiting:
            last = self._waiting[-1].record
            clock = Clock(**last.get("clock", {}))
            self._store.database.set("format", Format(last["players"], last["target"], clock))
            self._store.ledger.add(self._waiting)
            note_ratings(self._store, time_of(last))
            self._waiting = []

    def _enter(self, version: Version) -> int:
        registry, name = self._store.registry, version.name
        if version not in self._versions:
            if name not in self._bots:
                self._bots[name] = registry.add_bot(name, key=str(len(self._bots)))
            number = registry.add_version(self._bots[name], "hosted", version.hash, version.params)
            registry.make_current(number)
            self._versions[version] = number
        return self._versions[version]


def _side(record: Record, side: int) -> Version:
    """Two different partners are one entrant, whose parameters are theirs by seat."""
    partners = seated(record)[side::2]
    if len(set(partners)) == 1:
        return partners[0]
    params = {
        f"{key}[{place}]": value
        for place, partner in enumerate(partners, 1)
        for key, value in json.loads(partner.params).items()
    }
    return Version("+".join(partner.name for partner in partners), "", canonical(params))
