"""Makes the lasting address of a match in a file of records.

Other runs have matches of the same id, and may be added at any time. So the address depends on
the record alone, and never on what else is being viewed.
"""

import hashlib
import re

from zsir_arena.records.format import Record

IN_A_PATH = re.compile(r"[\w-]{1,40}", re.ASCII)
_TOLD_BY_ITS_START = re.compile(r"[\w-]{1,8}|[0-9a-f]{16,}", re.ASCII)


def lasting_key(record: Record) -> str:
    """Give ID~RUN. A digest of the play stands in for an id or a run that cannot be written so."""
    id, run = record["id"], record.get("run", "")
    if IN_A_PATH.fullmatch(id) and _TOLD_BY_ITS_START.fullmatch(run):
        return f"{id}~{run[:8]}"
    deals = [(deal["deck"].split(), deal["moves"].split()) for deal in record["deals"]]
    digest = hashlib.blake2b(ascii((id, run, deals)).encode(), digest_size=8).hexdigest()
    return f"{id}~{digest}" if IN_A_PATH.fullmatch(id) else f"~{digest}"
