"""Reading the pages that a static site keeps in packs."""

import gzip
import json
from base64 import b64decode
from pathlib import Path


def static_texts(site):
    """Every file and packed page by its path. Raw packs are left out: any word may occur in one."""
    files = [file for file in Path(site).rglob("*") if file.is_file()]
    texts = {file: file.read_text() for file in files if file.parent.name != "packs"}
    return texts | unpacked(site)


def unpacked(site):
    """Each page's text by its path."""
    pages = {}
    for pack in Path(site, "packs").iterdir():
        pages |= json.loads(gzip.decompress(b64decode(pack.read_text().split('"')[1])))
    return {path: str(page) for path, page in pages.items()}
