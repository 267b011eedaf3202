"""The store's SQLite file: opening it, bringing it up to date, and transactions."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from zsir_arena.errors import ArenaError
from zsir_arena.ladder.schema import MIGRATIONS

STORE = "arena.sqlite"
_APPLICATION_ID = int.from_bytes(b"zsir")
_BUSY_SECONDS = 60


class Database:
    """Any thread may use it, one at a time."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.path = folder / STORE
        self._lock = threading.RLock()
        if not create and not self.path.is_file():
            raise ArenaError(f"{folder} holds no tournament or ladder: it has no {STORE}.")
        with self._explaining():
            if create:
                folder.mkdir(parents=True, exist_ok=True)
                self.path.touch(mode=0o600)
            self._connection = sqlite3.connect(
                self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._migrate()
            self._connection.execute("PRAGMA synchronous = FULL")
            self._connection.execute("PRAGMA foreign_keys = ON")

    def _migrate(self) -> None:
        if self._schema() == len(MIGRATIONS):
            return
        self._connection.execute("PRAGMA journal_mode = WAL")  # readers never block the writer
        with self.writing():
            for step in MIGRATIONS[self._schema() :]:
                statement = ""
                for line in step.splitlines(keepends=True):  # executescript would commit early
                    if sqlite3.complete_statement(statement := statement + line):
                        self.run(statement)
                        statement = ""
            self.run(f"PRAGMA application_id = {_APPLICATION_ID}")
            self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _schema(self) -> int:
        ((owner, schema, tables),) = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if tables and owner != _APPLICATION_ID:
            raise ArenaError(f"{self.path} is another program's database.")
        if schema > len(MIGRATIONS):
            raise ArenaError(f"{self.path} was written by a later zsir. Upgrade this one.")
        return int(schema)

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._explaining():
            return self._connection.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def run(self, statement: str, *values: object) -> None:
        self.rows(statement, *values)

    def run_many(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        with self.writing():
            self._connection.executemany(statement, rows)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing, and on the disk when the outermost block ends."""
        with self._lock, self._explaining():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    def setting(self, key: str) -> Any:
        return json.loads(self.value("SELECT value FROM settings WHERE key = ?", key) or "null")

    def set(self, key: str, value: object) -> None:
        self.run("REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    def back_up(self, target: Path) -> None:
        """A consistent copy, whoever is writing."""
        with self._explaining():
            target.touch(mode=0o600)
        self.run("VACUUM INTO ?", str(target))

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if type(error) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
                raise
            raise ArenaError(f"cannot use {self.path}: {error}.") from None
        except OSError as error:
            raise ArenaError(f"cannot use {error.filename}: {error.strerror}.") from None


@contextmanager
def owning(folder: Path) -> Iterator[None]:
    """Only one process plays in a folder. The lock goes with the process, however that ends."""
    lock = FileLock(folder / "owner.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ArenaError(f"another zsir is playing in {folder}. Stop it, or wait for it.") from None
    except OSError as error:
        raise ArenaError(f"cannot use {folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()
