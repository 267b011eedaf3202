"""Compresses a static site's many small pages into a few files, which static/unpack.js opens.

A pack is a script, since a page that was opened from the disk may load no other kind of data.
"""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable, Mapping
from typing import TypedDict

_PAGES_IN_A_PACK = 100


class Moved(TypedDict):
    movedTo: str


Page = str | Moved
"""A page is its HTML, or `Moved` if it only leads to another."""


def in_packs(paths: Iterable[str]) -> list[list[str]]:
    """Divide the pages' paths among packs, in their order."""
    in_order = sorted(paths)
    starts = range(0, len(in_order), _PAGES_IN_A_PACK)
    return [in_order[start : start + _PAGES_IN_A_PACK] for start in starts]


def script_of(pages: Mapping[str, Page]) -> str:
    text = json.dumps(pages, separators=(",", ":"))
    packed = gzip.compress(text.encode(), mtime=0)
    return f'unpack("{b64encode(packed).decode()}");\n'
