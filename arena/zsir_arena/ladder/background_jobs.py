"""Fits ratings, lists versions, and handles uploads and downloads, in a worker process.

In the referee's own process they would delay its messages.
"""

import json
from contextlib import ExitStack
from pathlib import Path

from zsir_arena.bots.archives import pack_zip
from zsir_arena.bots.resolver import Resolver
from zsir_arena.bots.spec import spec_of_path
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.common.identity import canonical
from zsir_arena.ladder.matchmaking import Knowledge
from zsir_arena.ladder.service import Service
from zsir_arena.store.divisions import Division
from zsir_arena.store.history import note_ratings
from zsir_arena.store.listed_version import ListedVersions
from zsir_arena.store.store import Store
from zsir_arena.store.uploads import Upload


def refit(folder: Path, division: Division) -> Knowledge:
    with Store(folder) as store:
        results = note_ratings(store.of(division))
    latest = {entrant.id: at for at, entrant in enumerate(results.entrants) if entrant.latest}
    return Knowledge.of(latest, results.pairs, results.fitted)


def list_versions(folder: Path, division: Division, owner: str) -> ListedVersions:
    with Store(folder) as store:
        return Service(store.of(division), owner).list_versions()


def write_records(
    folder: Path, division: Division, owner: str, name: str, version: str, path: Path
) -> None:
    with Store(folder) as store, path.open("w", encoding="utf-8") as file:
        records = Service(store.of(division), owner).records(name, version)
        file.writelines(f"{record}\n" for record in records)


def unpack_upload(folder: Path, number: int, limit: int, cache: VersionStore) -> Upload:
    """Find the bot in an upload and keep its snapshot, unless that has been done."""
    with ExitStack() as held, Store(folder) as store:
        upload = store.uploads.get(number)
        if upload.hash:
            return upload
        file = held.enter_context(cache.scratch()) / "upload.zip"
        file.write_bytes(store.uploads.archive(number))
        version = Resolver(held, handed_in=True, limit=limit).version(spec_of_path(file))
        upload = upload._replace(
            name=upload.name if upload.name_is_final else version.manifest.name or upload.name,
            params=canonical(version.manifest.params | json.loads(upload.params)),
            hash=version.hash,
        )
        snapshot = pack_zip(version)
        with store.database.writing():
            store.bots.keep_snapshot(version.hash, snapshot)
            store.uploads.note_unpacked(upload)
        return upload
