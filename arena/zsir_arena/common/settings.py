"""Reads a TOML file that a person wrote. Every complaint names the file and the key."""

import difflib
import math
import re
import unicodedata
from pathlib import Path
from typing import Any, TypeVar

import charset_normalizer
import tomlkit
from pydantic import BaseModel, ConfigDict, ValidationError
from tomlkit.exceptions import InvalidCharInStringError, ParseError, TOMLKitError

from zsir_arena.common.errors import ArenaError, trying_to

_LARGEST_FILE = 1024 * 1024
# The last two are known only by their byte order mark, as PowerShell and Excel write it.
_ENCODINGS = ["utf_8", "utf_16", "utf_32"]

# tomlkit's time for a dotted key grows with the cube of its parts, so a stranger's file could
# occupy it for hours. This limits the number of dotted keys times the cube of the deepest.
_MOST_KEY_COST = 500_000
_KEY_PART = r"""[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*"""
_DOTTED_KEY = re.compile(r"(?m)(?:^|[\[{,])" + _KEY_PART + r"(?:\." + _KEY_PART + r"){1,100}[=\]]")
# TOML 1.1 made escapes of \e and \x, but in "bin\engine" or "bin\x64" they are a Windows path.
_NEW_ESCAPE = re.compile(r"\\[ex]")


class Settings(BaseModel):
    """Each field's description says what it must be, and reads on from "is"."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


_Settings = TypeVar("_Settings", bound=Settings)


def read_settings(path: Path, kind: type[_Settings]) -> _Settings:
    table: dict[str, Any] = {}
    for written, value in _read_toml(path).items():
        key = written.lower().replace("-", "_")
        if key in table:
            raise ArenaError(f'{path}: the key "{key}" is given twice.')
        table[key] = value
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        raise ArenaError(f"{path}: {_explain(error, kind, table)}.") from None


def read_text(path: Path, limit: int, save_as: str = "UTF-8") -> str:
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
    return re.sub("\r\n?", "\n", str(decoded))


def _read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, _LARGEST_FILE)
    if not text.endswith("\n"):
        text += "\n"  # or tomlkit gives no column for an error at the end of the last line
    depths = [key.count(".") + 1 for key in _DOTTED_KEY.findall(text)]
    if len(depths) * max(depths, default=0) ** 3 > _MOST_KEY_COST:
        raise ArenaError(f"{path} is nested too deeply, or has too many keys with dots.")
    try:
        if _NEW_ESCAPE.search(text):
            # "\?" is an error just where a backslash escapes, and not in 'literal text'.
            tomlkit.parse(_NEW_ESCAPE.sub(r"\\?", text))
        return tomlkit.parse(text).unwrap()
    except RecursionError:
        raise ArenaError(f"{path} is nested too deeply.") from None
    except (TOMLKitError, ValueError) as error:
        raise ArenaError(f"{path} is not valid TOML: {_explain_syntax(text, error)}") from None


def _explain_syntax(text: str, error: Exception) -> str:
    """Say what tomlkit found wrong, where that is, and what usually causes it."""
    if not isinstance(error, ParseError):
        return str(error).rstrip(".") + "."
    fault = str(error).removesuffix(f" at line {error.line} col {error.col}").rstrip(".")
    if "levels deep" in fault:
        return "it is nested too deeply."
    if isinstance(error.__cause__, TOMLKitError):  # a repeated key, which is noticed lines later
        return f"{fault}. Give each key and each [table] once."

    # tomlkit also starts a line at characters such as U+2028, where an editor does not.
    offset = sum(map(len, text.splitlines(keepends=True)[: error.line - 1])) + error.col
    start = text.rfind("\n", 0, offset) + 1
    line, column = text[start:].partition("\n")[0], offset - start
    if isinstance(error, InvalidCharInStringError):
        fault = "A backslash in quotes begins an escape, and this is none"
    elif column == len(line) and ("\\n" in fault or "\\u000a" in fault):
        fault = "The line ends too soon"
    number = text.count("\n", 0, start) + 1
    return f"{fault} (at line {number}, column {column + 1}). {_hint(line, column)}"


def _hint(line: str, column: int) -> str:
    """Name an invisible character in the word that has the error, or else the usual mistakes."""
    word = re.split(r"""[ "'=]""", line[: column + 1].rstrip(" "))[-1]
    for there in word:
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
