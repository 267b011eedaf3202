"""Lays out a bot.toml that the arena writes into a packed or exported bot.

Its bytes are part of that bot's hash, which must be the same whichever release packs it. tomlkit
spaces tables and escapes text in another way, so the layout is fixed here.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

_INDENT = "    "
_LONGEST_INLINE_ROW = 100
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x08\x0a-\x1f\x7f]')
_SHORT_ESCAPES = {'"': r"\"", "\\": r"\\", "\b": r"\b", "\n": r"\n", "\f": r"\f", "\r": r"\r"}


def manifest_text(settings: dict[str, Any]) -> str:
    return "\n".join(_sections(settings, path=()))


def _sections(table: dict[str, Any], path: tuple[str, ...], in_list: bool = False) -> Iterator[str]:
    """Give the text of a table's own keys, and then that of each table within it."""
    inner = {name: value for name, value in table.items() if _has_a_header(value)}
    own = "".join(f"{_pair(name, value)}\n" for name, value in table.items() if name not in inner)
    header = ".".join(map(_key, path))
    if not path:
        yield own
    elif in_list:
        yield f"[[{header}]]\n{own}"
    elif own or not inner:
        yield f"[{header}]\n{own}"
    for name, value in inner.items():
        if isinstance(value, dict):
            yield from _sections(value, (*path, name))
        else:
            for row in value:
                yield from _sections(row, (*path, name), in_list=True)


def _has_a_header(value: object) -> bool:
    """A table has a header, and so have the tables of a list unless each fits on one line."""
    if isinstance(value, list) and all(isinstance(row, dict) for row in value):
        rows = [f"{_INDENT}{_inline(row)}," for row in value]
        return any(len(row) > _LONGEST_INLINE_ROW or "\n" in row for row in rows)
    return isinstance(value, dict)


def _inline(value: Any, indent: str = "") -> str:
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, list) and value:
        inner = indent + _INDENT
        lines = "".join(f"{inner}{_inline(member, inner)},\n" for member in value)
        return f"[\n{lines}{indent}]"
    if isinstance(value, dict):
        pairs = ", ".join(_pair(name, member) for name, member in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    return json.dumps(value)  # JSON writes numbers, true, false and [] as TOML does


def _pair(name: str, value: object) -> str:
    return f"{_key(name)} = {_inline(value)}"


def _key(name: str) -> str:
    return name if _BARE_KEY.fullmatch(name) else _quoted(name)


def _quoted(text: str) -> str:
    def escape(found: re.Match[str]) -> str:
        return _SHORT_ESCAPES.get(found[0], f"\\u{ord(found[0]):04x}")

    return f'"{_NEEDS_ESCAPE.sub(escape, text)}"'
