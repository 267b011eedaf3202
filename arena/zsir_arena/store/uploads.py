"""A ladder's uploads, which are on the disk from when they end until they have a verdict."""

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


class Uploads:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self, owner: str, name: str, name_is_final: bool, params: str, time: float, archive: bytes
    ) -> int:
        query = """
            INSERT INTO uploads (owner, name, name_is_final, params, time, archive)
            VALUES (?, ?, ?, ?, ?, ?) RETURNING id
        """
        return int(self._db.value(query, owner, name, name_is_final, params, time, archive))

    def waiting(self) -> list[Upload]:
        """List the uploads that have no verdict, in the order in which they ended."""
        query = "SELECT id, owner, name, name_is_final, params, time, hash FROM uploads ORDER BY id"
        return list(map(Upload._make, self._db.rows(query)))

    def get(self, number: int) -> Upload:
        return next(upload for upload in self.waiting() if upload.id == number)

    def archive(self, number: int) -> bytes:
        return bytes(self._db.value("SELECT archive FROM uploads WHERE id = ?", number))

    def note_unpacked(self, upload: Upload) -> None:
        """Note an upload's name, parameters and hash.

        Its snapshot now stands in for the archive.
        """
        query = "UPDATE uploads SET name = ?, params = ?, hash = ?, archive = x'' WHERE id = ?"
        self._db.run(query, upload.name, upload.params, upload.hash, upload.id)

    def remove(self, number: int) -> None:
        """Remove an upload, and its snapshot unless an accepted version or an upload needs that."""
        unused = """
            DELETE FROM snapshots WHERE hash = ?1 AND ?1 NOT IN (SELECT hash FROM uploads)
                AND ?1 NOT IN (SELECT hash FROM versions JOIN tenures ON version = id)
        """
        with self._db.writing():
            hash = self._db.value("DELETE FROM uploads WHERE id = ? RETURNING hash", number)
            self._db.run(unused, hash)
