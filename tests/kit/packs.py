"""Reading the pages that a static site keeps in packs."""

import gzip
import json
from base64 import b64decode
from pathlib import Path


def unpacked(site):
    """Each page's text by its path."""
    pages = {}
    for pack in Path(site, "packs").iterdir():
        pages |= json.loads(gzip.decompress(b64decode(pack.read_text().split('"')[1])))
    return {path: str(page) for path, page in pages.items()}
