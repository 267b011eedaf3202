"""Turns source into fingerprints that renaming, reformatting and comments do not change.

A fingerprint is the hash of a short run of tokens, in which all of the author's names are alike.
"""

import time
import zlib
from collections.abc import Iterator
from contextlib import suppress

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String

from zsir import Call, Deal, Move, Rank, Trick, View

LEXERS = {
    ".py": "python",
    **dict.fromkeys((".ts", ".mts", ".js", ".mjs", ".cjs"), "typescript"),
    ".go": "go",
    ".rs": "rust",
    ".java": "java",
    **dict.fromkeys((".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"), "cpp"),
    ".cs": "csharp",
    ".kt": "kotlin",
    ".rb": "ruby",
    ".hs": "haskell",
    ".lua": "lua",
}
"""This names the lexer for each suffix of a source file."""
_RUN = 10
_LAYOUT = str.maketrans("", "", "(){},;:\\ \t\r\n")  # what a formatter may add or take away
_QUOTES = "\"'`"
_LONGEST_KEPT_STRING = 4  # enough for a rank, a card or "pass"


def _in_any_style(name: str) -> str:
    return name.replace("_", "").lower()


_KITS_NAMES = {
    _in_any_style(name)
    for kind in (View, Trick, Deal, Move, Rank, Call)
    for name in set(dir(kind)) - set(dir(str))
    if not name.startswith("_")
}


class TooSlow(Exception):
    """The source was not read by the deadline."""


def fingerprints(source: bytes, lexer: str, deadline: float = float("inf")) -> set[int]:
    """Raise `TooSlow` if this process's processor time passes the `deadline`."""
    text = source.decode("utf-8-sig", errors="replace")
    codes = [zlib.crc32(token.encode()) for token in _tokens(text, lexer, deadline)]
    runs = (tuple(codes[start : start + _RUN]) for start in range(len(codes) - _RUN + 1))
    # Unlike that of text, the hash of numbers is the same in every process.
    return {hash(run) for run in runs}


def _tokens(text: str, lexer: str, deadline: float) -> Iterator[str]:
    previous, string = "", list[str]()
    for kind, value in get_lexer_by_name(lexer).get_tokens(text):
        if time.process_time() > deadline:
            raise TooSlow
        if kind in Comment or kind in String.Doc:
            continue
        if kind in String:  # which comes in pieces
            string.append(value)
            continue
        if string:
            content = "".join(string).strip(_QUOTES)
            previous, string = "string", []
            yield f'"{content}' if len(content) <= _LONGEST_KEPT_STRING else '"'
        if kind in Name or kind in Keyword.Type:
            # A field of the kit's cannot be renamed, and so tells one program from another.
            is_kits = previous in (".", ">") and _in_any_style(value) in _KITS_NAMES
            tokens = [_in_any_style(value) if is_kits else "name"]
        elif kind in Number:
            tokens = [_number(value)]
        elif value.strip().isalpha():
            tokens = [value.strip()]
        else:  # lexers join neighbouring signs or not, depending on the spaces between them
            tokens = list(value.translate(_LAYOUT))
        for previous in tokens:
            yield previous


def _number(text: str) -> str:
    with suppress(ValueError):
        return str(float(text))
    return text.lower()
