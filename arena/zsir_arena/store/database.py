"""Opens the store's SQLite file, brings it up to date, and runs transactions on it."""

import json
import os
import shutil
import sqlite3
import tempfile
import threading
from array import array
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from zsir_arena.common.errors import ArenaError, trying_to
from zsir_arena.common.output import writing_whole
from zsir_arena.store.schema import MIGRATIONS

STORE = "arena.sqlite"
_APPLICATION_ID = int.from_bytes(b"zsir")
_BUSY_SECONDS = 60
_PRIVATE = 0o600
_OF_A_READ_ONLY_STORE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
_OF_READING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR_READ, sqlite3.SQLITE_IOERR_SHORT_READ)


class Database:
    """Wraps one connection to a store. Any thread may use it, and they take turns."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.path = folder / STORE
        self._lock = threading.RLock()
        with self._explaining():
            if create and not self.path.exists():
                _create(self.path)
            if not self.path.is_file():
                raise ArenaError(f"{folder} holds no tournament or ladder: it has no {STORE}.")
            self._connection = _connect(self.path)
            try:
                self._bring_up_to_date()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF not in _OF_A_READ_ONLY_STORE:
                    raise
                self._read_only()
            self._connection.execute("PRAGMA synchronous = FULL")
            self._connection.execute("PRAGMA foreign_keys = ON")

    def _bring_up_to_date(self) -> None:
        schema = self._schema()
        # So that readers never block the writer. A backup is not in this mode until it is opened.
        self._connection.execute("PRAGMA journal_mode = WAL")
        if schema < len(MIGRATIONS):
            _migrate(self._connection)

    def _read_only(self) -> None:
        """Open a store that cannot be written to, migrating a copy if its schema is old."""
        try:
            self._schema()
        except sqlite3.OperationalError:  # in WAL mode even a reader needs to make a file beside it
            self._connection.close()
            self._connection = _copy_of_files(self.path)
        if self._schema() < len(MIGRATIONS):
            self._connection = _temporary_copy(self._connection)
            _migrate(self._connection)
        self._connection.execute("PRAGMA query_only = ON")

    def _schema(self) -> int:
        ((owner, schema, tables),) = self._connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        )
        if not tables:
            raise ArenaError(
                f"{self.path} is empty, so it is no store and no backup of one. "
                "Put a whole one in its place, or delete it to start afresh."
            )
        if owner != _APPLICATION_ID:
            raise ArenaError(f"{self.path} is another program's database.")
        if schema > len(MIGRATIONS):
            raise ArenaError(f"{self.path} was written by a later zsir. Upgrade this one.")
        return int(schema)

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._explaining():
            return self._connection.execute(query, list(map(_storable, values))).fetchall()

    def numbers(self, query: str, *values: object) -> "array[int]":
        """Return all the cells, row by row, in a tenth of the memory that `rows` would take."""
        with self._lock, self._explaining():
            return array("q", chain.from_iterable(self._connection.execute(query, values)))

    def value(self, query: str, *values: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def run(self, statement: str, *values: object) -> None:
        self.rows(statement, *values)

    def run_many(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        with self.writing():
            self._connection.executemany(statement, rows)

    def writing(self) -> AbstractContextManager[None]:
        """Make a block's writes all or nothing.

        They are on the disk when the outermost such block ends.
        """
        return self._transaction("BEGIN IMMEDIATE")

    def reading(self) -> AbstractContextManager[None]:
        """Let a block see the store as it was at one moment, even while others write."""
        return self._transaction("BEGIN")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._lock, self._explaining():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute(begin)
            with self._connection:
                yield

    def setting(self, key: str) -> Any:
        return json.loads(self.setting_as_json(key) or "null")

    def setting_as_json(self, key: str) -> str:
        return self.value("SELECT value FROM settings WHERE key = ?", key) or ""

    def set(self, key: str, value: object) -> None:
        self.run("REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    def back_up(self, target: Path) -> None:
        """Write a consistent copy of the store to a new file, even while others write."""
        if target.exists():
            raise ArenaError(f"{target} already exists, and is left as it is.")
        with self._lock, self._explaining(), writing_whole(target, _PRIVATE) as draft:
            try:
                self._connection.execute("VACUUM INTO CAST(? AS TEXT)", [os.fsencode(draft)])
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode in _OF_READING:
                    raise
                raise ArenaError(f"cannot write {target}: {error}.") from None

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


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(
        path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


def _temporary_copy(source: sqlite3.Connection) -> sqlite3.Connection:
    """Copy a database to a temporary file, close `source`, and return the copy's connection."""
    with closing(source):
        copy = _connect("")  # SQLite's name for a temporary file
        source.backup(copy)
    return copy


def _copy_of_files(path: Path) -> sqlite3.Connection:
    """Open a temporary copy of a store and its write-ahead log, if it cannot be opened in place."""

    def written() -> dict[Path, int]:
        files = path, path.with_name(f"{STORE}-wal")
        return {file: file.stat().st_mtime_ns for file in files if file.exists()}

    with (
        trying_to(f"copy the read-only {path} to read it"),
        tempfile.TemporaryDirectory() as folder,
    ):
        before = written()
        for file in before:
            shutil.copyfile(file, Path(folder, file.name))
        if written() != before:
            raise ArenaError(f"{path} was written to while it was being read. Try again.")
        return _temporary_copy(_connect(Path(folder, STORE)))


def _create(path: Path) -> None:
    """Create a store whole or not at all, so that an empty file is never taken for a new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f"{STORE}.lock")):  # `serve` and `user add` may start together
        if not path.exists():
            with writing_whole(path, _PRIVATE) as draft, closing(_connect(draft)) as connection:
                _migrate(connection)
                connection.execute("PRAGMA journal_mode = WAL")


def _migrate(connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        ((schema,),) = connection.execute("PRAGMA user_version")  # another may have been quicker
        for step in MIGRATIONS[schema:]:
            statement = ""
            for line in step.splitlines(keepends=True):  # executescript would commit early
                statement += line
                if sqlite3.complete_statement(statement):
                    connection.execute(statement)
                    statement = ""
        connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _storable(value: object) -> object:
    """Escape any text that is not UTF-8, as a file's name in a message may be, for SQLite."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


@contextmanager
def owning(folder: Path) -> Iterator[None]:
    """Lock a folder so that only this process plays in it. The lock ends if the process does."""
    lock = FileLock(folder / "owner.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ArenaError(f"another zsir is playing in {folder}. Stop it, or wait for it.") from None
    try:
        yield
    finally:
        lock.release()
