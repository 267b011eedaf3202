"""Reads a TOML file that a person wrote. Every complaint names the file and the key."""

import difflib
import math
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any, TypeVar

import charset_normalizer
from pydantic import BaseModel, ConfigDict, ValidationError

from zsir_arena.common.errors import ArenaError, trying_to

_LARGEST_FILE = 1024 * 1024
# The last two are known only by their byte order mark, as PowerShell and Excel write it.
_ENCODINGS = ["utf_8", "utf_16", "utf_32"]
_PLACE = re.compile(r"at line (\d+), column (\d+)")


class Settings(BaseModel):
    """Each field's description says what it must be, and reads on from "is"."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


_Settings = TypeVar("_Settings", bound=Settings)


def read_settings(path: Path, kind: type[_Settings]) -> _Settings:
    return check_settings(str(path), _read_toml(path), kind)


def check_settings(place: str, written: dict[str, Any], kind: type[_Settings]) -> _Settings:
    """Check one table of a file. A complaint begins with its `place`."""
    table: dict[str, Any] = {}
    for key, value in written.items():
        if plain_key(key) in table:
            raise ArenaError(f'{place}: the key "{plain_key(key)}" is given twice.')
        table[plain_key(key)] = value
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        raise ArenaError(f"{place}: {_explain(error, kind, table)}.") from None


def plain_key(written: str) -> str:
    return written.lower().replace("-", "_")


def read_text(path: Path, limit: int, save_as: str = "UTF-8") -> str:
    text, _ = read_as_saved(path, limit, save_as)
    return re.sub("\r\n?", "\n", text)


def read_as_saved(
    path: Path, limit: int = _LARGEST_FILE, save_as: str = "UTF-8"
) -> tuple[str, str]:
    """Give a file's text with its own line ends, and the encoding in which to write it back."""
    with trying_to(f"read {path}"):
        if path.stat().st_size > limit:
            raise ArenaError(f"{path} is over the limit of {limit:,} bytes.")
        content = path.read_bytes()
    # With no threshold, it judges only whether the bytes are valid, and not what the text says.
    decoded = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    ).best()
    if decoded is None or "\0" in str(decoded):
        raise ArenaError(f"{path} is not UTF-8 text. Save it as {save_as}.")
    if decoded.encoding == "utf_8" and decoded.bom:
        return str(decoded), "utf_8_sig"
    return str(decoded), decoded.encoding


def as_saved(text: str, path: Path, limit: int = _LARGEST_FILE) -> bytes:
    """Encode a text as this file is encoded, with the same byte order."""
    before, encoding = read_as_saved(path, limit)
    if before.encode(encoding) != path.read_bytes():  # Python's own order is little-endian
        return f"\ufeff{text}".encode(f"{encoding}_be")
    return text.encode(encoding)


def _read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, _LARGEST_FILE)
    try:
        # tomlkit, which writes our files, reads slowly enough for an upload to stall a ladder.
        return tomllib.loads(text)
    except RecursionError:
        raise ArenaError(f"{path} is nested too deeply.") from None
    except ValueError as error:  # TOML's own, or a number too long for Python
        raise ArenaError(f"{path} is not valid TOML: {error}. {_hint(text, error)}") from None


def _hint(text: str, error: ValueError) -> str:
    """Name an invisible character at the place of the error, or else the usual mistakes."""
    line = text
    if place := _PLACE.search(str(error)):
        line = text.split("\n")[int(place[1]) - 1]
        there = line[int(place[2]) - 1 :][:1]
        if not there.isascii() and not there.isprintable():
            name = unicodedata.name(there, "control character").lower()
            return f"There is a {name} (U+{ord(there):04X}) there. Delete it, or type a space."
    hint = 'Text goes in straight quotes: key = "value".'
    return f"{hint} In a path, write / for \\." if "\\" in line else hint


def _explain(error: ValidationError, kind: type[Settings], table: dict[str, Any]) -> str:
    # A misspelt key is also a missing one, and the spelling is the cause.
    first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    key, fields = str(first["loc"][0]), kind.model_fields
    match first["type"]:
        case "extra_forbidden":
            close = difflib.get_close_matches(key, fields, n=1)
            hint = f'did you mean "{close[0]}"' if close else f"the keys are {', '.join(fields)}"
            return f'the key "{key:.60}" is unknown ({hint})'
        case "missing":
            return f'the key "{key}" is missing; it goes above any [table]'
        case "value_error":
            return f'"{key}" is wrong: {first["ctx"]["error"]}'
    return f'"{key}" is {fields[key].description}, not {table[key]!r:.80}'
