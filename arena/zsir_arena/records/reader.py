"""Reads a file of records, checking the shape of each. `replay` checks the play."""

import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from zsir.rules import PLAYERS
from zsir_arena.common.errors import ArenaError, reading_text
from zsir_arena.common.notices import say
from zsir_arena.records.format import FORMAT, Record

LONGEST_LINE = 4_000_000  # characters; the longest possible match needs under half of this

_CUT_OFF = "the record is cut off"
_RECORD = TypeAdapter(Record)  # lax, since some languages write every number as 1.0


class BadRecord(Exception):
    """Says what is wrong with a record. A caller adds its file and line with `at`."""

    def at(self, path: Path, line: int) -> ArenaError:
        return ArenaError(f"{path}, line {line}: {self}.")


def read_records(path: Path, strict: bool = True) -> Iterator[tuple[int, Record]]:
    """Yield each record with its line number. A file with no records is an error.

    Unless it is `strict`, it leaves out a last line that is unfinished, and says so.
    """
    file, found = RecordsFile(path), False
    for found_record in file.read_on(growing=not strict):
        found = True
        yield found_record
    if not found:
        raise file.unfinished or ArenaError(f"{path} holds no records.")
    if file.unfinished:
        say(f"{file.unfinished} That last line is left out.")


class RecordsFile:
    """Reads a file of records, and can later go on from where the last reading ended."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.bytes_read = self._lines_read = 0
        self.unfinished: ArenaError | None = None
        """This is the error for an unfinished last line that was left for a later reading."""

    def read_on(self, growing: bool) -> Iterator[tuple[int, Record]]:
        """Yield the records that have not been read yet, each with its line number.

        The last line of a `growing` file may be half written, and is then left for later.
        """
        with reading_text(self.path), self.path.open("rb") as content:
            if self.bytes_read:
                content.seek(self.bytes_read)
            text = io.TextIOWrapper(content, "utf-8", "surrogateescape", newline="")
            for line in iter(lambda: text.readline(LONGEST_LINE), ""):
                written = line.encode(errors="surrogateescape")
                number, ended = self._lines_read + 1, line.endswith(("\n", "\r"))
                try:
                    line = written.decode("utf-8-sig")
                    blank = len(line) < LONGEST_LINE and not line.strip()
                    record = None if blank else parse_record(line)
                except (BadRecord, UnicodeDecodeError) as bad:
                    if growing and not ended and len(line) < LONGEST_LINE and _is_begun(written):
                        self.unfinished = BadRecord(_CUT_OFF).at(self.path, number)
                        return
                    if isinstance(bad, BadRecord):
                        raise bad.at(self.path, number) from None
                    raise
                self.bytes_read += len(written)
                if ended:
                    self._lines_read += 1
                if record:
                    yield number, record


def _is_begun(line: bytes) -> bool:
    """Say whether a line may be a half-written record. A power cut can leave zeros for one."""
    with suppress(ValueError):
        from_json(line)
        return False
    return line.startswith(b"{") or not line.strip(b"\0")


def parse_record(line: str) -> Record:
    if len(line) >= LONGEST_LINE:
        raise BadRecord(f"the line is longer than the limit of {LONGEST_LINE:,} characters")
    try:
        record = _RECORD.validate_json(line)
    except ValidationError as error:
        raise BadRecord(_explain(line, error)) from None
    if record["format"] != FORMAT:
        raise BadRecord(_other_format(record["format"]))
    players = record["players"]
    if players not in PLAYERS:
        raise BadRecord(f'"players" is 2 or 4, not {players}')
    for key in ("seats", "versions", "params", "random_seeds"):
        values = record.get(key)
        if isinstance(values, list) and len(values) != players:
            raise BadRecord(f'"{key}" has {len(values)} entries, but "players" is {players}')
    if "owners" in record and len(record["owners"]) not in (2, players):
        raise BadRecord('"owners" has one entry for each of the two sides, or for each seat')
    if not all(0 <= v <= 1 for given in record.get("values", {}).values() for v in given.values()):
        raise BadRecord('"values" are chances, from 0 to 1')
    if record["winner"] not in (0, 1):
        raise BadRecord(f'"winner" is a side, 0 or 1, not {record["winner"]}')
    return record


def _explain(line: str, error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        if line.strip() in ("{", "["):
            return "this JSON is spread over lines, but a record is one line (jq -c makes it so)"
        with suppress(ValueError):
            from_json(line.rstrip(), allow_partial=True)
            if line.lstrip().startswith("{") and line.count("{") > line.count("}"):
                return _CUT_OFF
        return f"this is not a record: {first['msg'].replace(' line 1', '')}"
    if not first["loc"]:
        return "this is not a record: a record is one JSON object"
    version = from_json(line).get("format")
    if isinstance(version, int) and version != FORMAT:
        return _other_format(version)
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
    if first["type"] == "missing":
        return f'the key "{key[1:]}" is missing'
    return f'"{key[1:]}" {first["msg"].replace("Input ", "", 1)}, not {first["input"]!r:.40}'


def _other_format(version: int) -> str:
    return f"the record has format {version}, but this zsir reads format {FORMAT}"
