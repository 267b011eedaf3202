"""Keeps a judge's estimates beside the records, so that no decision is judged twice."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import IO

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from zsir_arena.common.identity import Entrant
from zsir_arena.common.notices import say
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.records.values import Values
from zsir_arena.review.decision import Estimates

_ESTIMATES = TypeAdapter(tuple[dict[str, Values], dict[str, Values]])


class SavedEstimates:
    """There is a file for each judge and file of records. A line is a key, a space, and JSON."""

    def __init__(self, judge: Entrant) -> None:
        self._judge = _digest(judge.identity).decode()
        self._read: dict[Path, dict[bytes, bytes]] = {}
        self._files: dict[Path, IO[bytes] | None] = {}

    def get(self, match: RecordedMatch, seat: int) -> Estimates | None:
        try:
            return _ESTIMATES.validate_json(self._known(match.file).get(_key(match, seat), b""))
        except ValidationError:  # there is none, or its writing was cut short
            return None

    def add(self, match: RecordedMatch, seat: int, estimates: Estimates) -> None:
        key, records = _key(match, seat), match.file
        line = to_json(estimates)
        self._known(records)[key] = line
        try:
            if records not in self._files:
                self._files[records] = self._open(records)
            if file := self._files[records]:
                file.write(b"\n" + key + b" " + line)
        except OSError as error:
            self._files[records] = None
            say(f"This review is not kept: cannot write {self._path(records)}: {error.strerror}.")

    def close(self) -> None:
        for file in filter(None, self._files.values()):
            file.close()

    def _path(self, records: Path) -> Path:
        return records.parent / ".zsir" / f"review-{_digest(records.name).decode()}-{self._judge}"

    def _known(self, records: Path) -> dict[bytes, bytes]:
        if records not in self._read:
            self._read[records] = {}
            with suppress(OSError), self._path(records).open("rb") as lines:
                for line in lines:
                    key, _, estimates = line.partition(b" ")
                    self._read[records][key] = estimates
        return self._read[records]

    def _open(self, records: Path) -> IO[bytes] | None:
        if not records.is_file() or records.parent == Path("/dev"):
            return None  # a pipe
        path = self._path(records)
        path.parent.mkdir(exist_ok=True)
        path.with_name(".gitignore").write_text("*\n")
        return path.open("ab", buffering=0)


def _key(match: RecordedMatch, seat: int) -> bytes:
    deals = [(deal["leader"], deal["deck"], deal["moves"]) for deal in match.deals]
    return _digest((match.id, match.players, match.target, deals, seat))


def _digest(value: object) -> bytes:
    return hashlib.blake2b(ascii(value).encode(), digest_size=10).hexdigest().encode()
