"""Asks the system for the most memory that running processes have held."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def highest_mark(processes: Iterable[Path]) -> int:
    """Give the most bytes that any of these folders of /proc has had resident, or else 0.

    Linux keeps this mark itself, so it shows a spike that sampling would miss.
    """
    most = 0
    for process in processes:
        with suppress(OSError):
            if found := re.search(rb"\nVmHWM:\s+(\d+) kB", (process / "status").read_bytes()):
                most = max(most, int(found[1]) * 1024)
    return most
