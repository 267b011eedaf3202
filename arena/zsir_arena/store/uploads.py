"""A ladder's uploads, which are on the disk from when they end until they have a verdict."""

import time
from typing import NamedTuple

from zsir_arena.store.database import Database


class Upload(NamedTuple):
    id: int
    owner: str
    name: str
    name_is_final: bool
    """If this is false, a name in the bot's bot.toml is used instead."""
    params: str
    time: float
    hash: str
    """It is empty until the upload has been unpacked. The name and parameters are then final."""
    division: int
    digest: str
    """This is the same for two uploads that sent the same."""


DAY_SECONDS = 86_400
_WAITING = "uploads INDEXED BY uploads_waiting"
_COLUMNS = ", ".join(Upload._fields)


class Uploads:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, upload: Upload, archive: bytes) -> Upload:
        """Keep an upload, and return it with its id."""
        query = f"""
            INSERT INTO uploads ({_COLUMNS}, archive) VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            RETURNING id
        """
        return upload._replace(id=self._db.value(query, *upload[1:], archive))

    def waiting(self) -> list[Upload]:
        """List the uploads of all divisions that have no verdict, in the order of their arrival."""
        return self._select("1")

    def places(self, owner: str | None) -> list[tuple[int, Upload]]:
        """List the waiting uploads, or only an account's, each with its place among them all."""
        if owner is None:
            return list(enumerate(self.waiting(), 1))
        ahead = f"SELECT count(*) FROM {_WAITING} WHERE id <= ?"
        return [(self._db.value(ahead, own.id), own) for own in self._select("owner = ?", owner)]

    def get(self, number: int) -> Upload:
        return self._select("id = ?", number)[0]

    def _select(self, condition: str, *values: object) -> list[Upload]:
        query = f"SELECT {_COLUMNS} FROM {_WAITING} WHERE {condition} ORDER BY id"
        return list(map(Upload._make, self._db.rows(query, *values)))

    def count_submission(self, owner: str, division: int) -> None:
        self._db.run("INSERT INTO submissions VALUES (?, ?, ?)", owner, time.time(), division)

    def submissions(self) -> int:
        """Count the new versions that were ever sent to the site."""
        return int(self._db.value("SELECT max(rowid) FROM submissions") or 0)

    def submissions_today(self, owner: str, division: int) -> int:
        """Count the account's new versions in the last 24 hours."""
        query = "SELECT count(*) FROM submissions WHERE owner = ? AND division = ? AND time > ?"
        return int(self._db.value(query, owner, division, time.time() - DAY_SECONDS))

    def archive(self, number: int) -> bytes:
        return bytes(self._db.value("SELECT archive FROM uploads WHERE id = ?", number))

    def note_unpacked(self, upload: Upload) -> None:
        """Note an upload's name, parameters and hash.

        Its snapshot now stands in for the archive.
        """
        query = "UPDATE uploads SET name = ?, params = ?, hash = ?, archive = x'' WHERE id = ?"
        self._db.run(query, upload.name, upload.params, upload.hash, upload.id)

    def remove(self, number: int) -> None:
        """Remove an upload, and its snapshot unless something else needs that."""
        with self._db.writing():
            hash = self._db.value("DELETE FROM uploads WHERE id = ? RETURNING hash", number)
            remove_snapshot_if_unused(self._db, hash)


def remove_snapshot_if_unused(database: Database, hash: str) -> None:
    """Remove a snapshot that no accepted version, upload or unfinished challenge needs."""
    query = """
        DELETE FROM snapshots WHERE hash = ?1 AND ?1 NOT IN (SELECT hash FROM uploads)
            AND ?1 NOT IN (SELECT hash FROM versions JOIN tenures ON version = id)
            AND ?1 NOT IN (
                SELECT hash FROM challenges JOIN challenge_sides ON challenge = id WHERE NOT is_over
            )
    """
    database.run(query, hash)
