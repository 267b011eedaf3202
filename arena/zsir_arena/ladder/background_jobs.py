"""Fits ratings, lists versions, and handles uploads and downloads, in a worker process.

In the referee's own process they would delay its messages.
"""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from zsir_arena.bots.archives import pack_zip
from zsir_arena.bots.resolver import Resolver, entrant_of
from zsir_arena.bots.spec import spec_of_path
from zsir_arena.identity import Entrant
from zsir_arena.ladder.matchmaking import Knowledge
from zsir_arena.store.admin import BotAdmin
from zsir_arena.store.history import note_ratings
from zsir_arena.store.store import Store


def refit(folder: Path) -> Knowledge:
    with Store(folder) as store:
        results = note_ratings(store)
    latest = {entrant.id: at for at, entrant in enumerate(results.entrants) if entrant.latest}
    return Knowledge.of(latest, results.pairs, results.fitted)


def list_versions(folder: Path, owner: str) -> list[dict[str, Any]]:
    with Store(folder) as store:
        return BotAdmin(store, owner).list_versions()


def write_records(folder: Path, owner: str, name: str, version: str, path: Path) -> None:
    with Store(folder) as store, path.open("w", encoding="utf-8") as file:
        file.writelines(f"{record}\n" for record in BotAdmin(store, owner).records(name, version))


def take_upload(upload: Path, limit: int, folder: Path) -> Entrant:
    """Put its snapshot into the store. Its name is empty unless its bot.toml gives one."""
    spec = spec_of_path(upload)
    with ExitStack() as held, Store(folder) as store:
        version = Resolver(held, handed_in=True, limit=limit).version(spec)
        store.bots.keep_snapshot(version.hash, pack_zip(version))
        return entrant_of(spec, version)._replace(name=version.manifest.name or "")
