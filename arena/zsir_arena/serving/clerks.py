"""Work that would hold up the referee, and so is done in a worker process."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zsir_arena.hosting.archives import Unfit
from zsir_arena.hosting.snapshots import take_snapshot
from zsir_arena.hosting.workshop import Entry, Workshop
from zsir_arena.ladder.history import note_ratings
from zsir_arena.ladder.matchmaking import Knowledge
from zsir_arena.ladder.office import Office
from zsir_arena.ladder.store import Store
from zsir_arena.work.jobs import Report


class _Errand:
    entries: Sequence[Entry] = ()


@dataclass(frozen=True)
class Refit(_Errand):
    folder: Path

    async def run(self, workshop: Workshop, report: Report) -> Knowledge:
        with Store(self.folder) as store:
            results, entered = note_ratings(store)
        ids, (versions, wins) = {e.version: e.id for e in entered}, results.matrix()
        return Knowledge.of([ids[version] for version in versions], wins)


@dataclass(frozen=True)
class ListVersions(_Errand):
    folder: Path
    owner: str

    async def run(self, workshop: Workshop, report: Report) -> list[dict[str, Any]]:
        with Store(self.folder) as store:
            return Office(store, self.owner).list_versions()


@dataclass(frozen=True)
class WriteRecords(_Errand):
    folder: Path
    owner: str
    name: str
    version: str
    file: Path

    async def run(self, workshop: Workshop, report: Report) -> None:
        with Store(self.folder) as store, self.file.open("w", encoding="utf-8") as file:
            records = Office(store, self.owner).records(self.name, self.version)
            file.writelines(f"{record}\n" for record in records)


@dataclass(frozen=True)
class Receive(_Errand):
    """Makes a snapshot of an upload, and stocks the workshop with it."""

    upload: Path
    name: str
    limit: int

    async def run(self, workshop: Workshop, report: Report) -> Entry | Unfit:
        try:
            snapshot = take_snapshot(self.upload, self.limit)
        except Unfit as unfit:
            return unfit
        workshop.stock(snapshot.version, snapshot.archive)
        manifest = snapshot.manifest
        return Entry(manifest.name or self.name, snapshot.version, dict(manifest.params))
