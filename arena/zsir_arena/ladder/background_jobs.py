"""Fits ratings, lists versions, and handles uploads and downloads, in a worker process.

In the referee's own process they would delay its messages.
"""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from zsir_arena.bots.archives import pack_zip
from zsir_arena.bots.resolver import Resolver
from zsir_arena.bots.spec import spec_of_path
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.common.identity import canonical
from zsir_arena.ladder.challenges import ChallengeService
from zsir_arena.ladder.matchmaking import Knowledge
from zsir_arena.ladder.service import Service
from zsir_arena.records.writer import encode
from zsir_arena.store.divisions import Division
from zsir_arena.store.history import note_ratings
from zsir_arena.store.listed_version import ListedVersions
from zsir_arena.store.store import Store
from zsir_arena.store.uploads import Upload, remove_snapshot_if_unused


def refit(folder: Path, division: Division) -> Knowledge:
    with Store(folder) as store:
        results = note_ratings(store.of(division))
    latest = {entrant.id: at for at, entrant in enumerate(results.entrants) if entrant.latest}
    return Knowledge.of(latest, results.outcomes, results.fitted, results.matches_by_entrant)


def list_versions(folder: Path, division: Division, owner: str) -> ListedVersions:
    with Store(folder) as store:
        return Service(store.of(division), owner).list_versions()


def write_records(
    folder: Path, division: Division, owner: str, name: str, version: str, path: Path
) -> None:
    with Store(folder) as store, path.open("w", encoding="utf-8") as file:
        records = Service(store.of(division), owner).records(name, version)
        file.writelines(f"{record}\n" for record in records)


def write_challenge_records(folder: Path, owner: str, number: int, path: Path) -> None:
    with Store(folder) as store, path.open("w", encoding="utf-8") as file:
        records = ChallengeService(store, owner).view(number).records()
        file.writelines(f"{encode(record)}\n" for record in records)


class _Unpacked(NamedTuple):
    name: str
    """This is the name in its bot.toml, if that has one."""
    hash: str
    params: str
    snapshot: bytes


def _unpack(archive: bytes, sent_params: str, limit: int, cache: VersionStore) -> _Unpacked:
    """Find the bot in a zip that was sent, or raise `Unfit`."""
    with ExitStack() as held:
        file = held.enter_context(cache.scratch()) / "upload.zip"
        file.write_bytes(archive)
        version = Resolver(held, handed_in=True, limit=limit).version(spec_of_path(file))
        params = canonical(version.manifest.params | json.loads(sent_params))
        return _Unpacked(version.manifest.name or "", version.hash, params, pack_zip(version))


def unpack_upload(folder: Path, number: int, limit: int, cache: VersionStore) -> Upload:
    """Find the bot in an upload and keep its snapshot, unless that has been done."""
    with Store(folder) as store:
        upload = store.uploads.get(number)
        if upload.hash:
            return upload
        bot = _unpack(store.uploads.archive(number), upload.params, limit, cache)
        name = upload.name if upload.name_is_final else bot.name or upload.name
        upload = upload._replace(name=name, params=bot.params, hash=bot.hash)
        with store.database.writing():
            store.bots.keep_snapshot(bot.hash, bot.snapshot)
            store.uploads.note_unpacked(upload)
        return upload


def unpack_challenger(folder: Path, number: int, limit: int, cache: VersionStore) -> None:
    """Find the bot in a challenge's upload, and keep its snapshot while the challenge lasts."""
    with Store(folder) as store:
        challenge, archive = store.challenges.get(number), store.challenges.archive(number)
        if not challenge or not archive:
            return
        bot = _unpack(archive, challenge.sides[0].params, limit, cache)
        with store.database.writing():
            store.bots.keep_snapshot(bot.hash, bot.snapshot)
            store.challenges.note_unpacked(number, bot.hash, bot.params)
            remove_snapshot_if_unused(store.database, bot.hash)  # it may have been stopped since
