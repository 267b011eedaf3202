"""Makes the addresses of a division and of a match, and reads the numbers in an address."""

import hashlib
import re
from urllib.parse import quote

from zsir_arena.records.format import Record

IN_A_PATH = re.compile(r"[\w-]{1,40}", re.ASCII)
_TOLD_BY_ITS_START = re.compile(r"[\w-]{1,8}|[0-9a-f]{16,}", re.ASCII)


class NotFound(Exception):
    """Something is not on this site. The text completes the sentence "There is no …"."""


def number_in(text: str) -> int:
    if not text.isascii() or not text.isdecimal() or len(text) > 15:
        raise NotFound("such page")
    return int(text)


def division_path(name: str) -> str:
    return f"divisions/{quote(name)}/"


def lasting_key(record: Record) -> str:
    """Give ID~RUN. A digest of the play stands in for an id or a run that cannot be written so.

    Other runs have matches of the same id, and may be added at any time. So this depends on the
    record alone, and never on what else is being viewed.
    """
    id, run = record["id"], record.get("run", "")
    if IN_A_PATH.fullmatch(id) and _TOLD_BY_ITS_START.fullmatch(run):
        return f"{id}~{run[:8]}"
    deals = [(deal["deck"].split(), deal["moves"].split()) for deal in record["deals"]]
    digest = hashlib.blake2b(ascii((id, run, deals)).encode(), digest_size=8).hexdigest()
    return f"{id}~{digest}" if IN_A_PATH.fullmatch(id) else f"~{digest}"
