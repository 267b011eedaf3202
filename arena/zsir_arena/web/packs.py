"""Compresses a static site's many small pages into a few files, which static/unpack.js opens.

A pack is a script, since a page that was opened from the disk may load no other kind of data.
"""

import gzip
import json
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from typing import TypedDict

_PAGES_IN_A_PACK = 100


class Moved(TypedDict):
    movedTo: str


Page = str | Moved
"""A page is its HTML, or `Moved` if it only leads to another."""


def packs_of(pages: Mapping[str, Callable[[], Page]]) -> Iterator[tuple[str, str]]:
    """Give each pack's first path and its script. They are in the order of their paths."""
    paths = sorted(pages)
    for start in range(0, len(paths), _PAGES_IN_A_PACK):
        held = {path: pages[path]() for path in paths[start : start + _PAGES_IN_A_PACK]}
        packed = gzip.compress(json.dumps(held, separators=(",", ":")).encode(), mtime=0)
        yield paths[start], f'unpack("{b64encode(packed).decode()}");\n'
