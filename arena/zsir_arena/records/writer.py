"""Writes records so that the file always holds whole lines, and never replaces another run's."""

import json
from contextlib import suppress
from pathlib import Path

from zsir_arena.common.errors import ArenaError, trying_to
from zsir_arena.records.format import Record

encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class RecordWriter:
    def __init__(self, path: Path, adding: bool = False) -> None:
        """Open a file that holds no records, or with `adding` one that holds this run's own."""
        self._path = path
        self._size = 0
        with trying_to(f"write records to {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            # Unbuffered, so that a record is out of this process before its match is reported.
            self._file = path.open("ab", buffering=0)
        try:
            if not adding:
                self._refuse_other_records()
        except ArenaError:
            self.close()
            raise

    def note_size(self) -> None:
        """Count all that the file now holds as this run's own, to be kept if a write fails."""
        self._size = self._path.stat().st_size

    def write(self, record: Record) -> None:
        line = (encode(record) + "\n").encode()
        if not self._size:
            self._refuse_other_records()  # a second run may have begun on the same empty file
        try:
            written = 0
            while written < len(line):
                written += self._file.write(line[written:])
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(self._size)
            raise ArenaError(f"cannot write records to {self._path}: {error.strerror}.") from None
        self._size += len(line)

    def close(self) -> None:
        self._file.close()

    def _refuse_other_records(self) -> None:
        if self._path.is_file() and self._path.stat().st_size:
            raise ArenaError(
                f"{self._path} already exists, and is left as it is. "
                "Choose another --out, or remove it first."
            )
