"""What the processes in a sandbox are using, read from the sandbox's own /proc."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zsir_arena.launch.sandbox.mounts import MARK


class Usage(NamedTuple):
    memory: int = 0
    user_seconds: float = 0.0
    system_seconds: float = 0.0
    files: int = 0


def usage(first_process: int, memory_limit: int) -> Usage:
    root = Path(f"/proc/{first_process}/root")
    try:
        if not (root / MARK[1:]).exists():  # until then, this root is still the machine's
            return Usage()
        processes = [path for path in (root / "proc").iterdir() if path.name.isdecimal()]
        scratch = [os.statvfs(root / folder) for folder in ("tmp", "dev/shm")]
    except OSError:
        return Usage()
    resident, user, system = {}, 0, 0
    for process in processes:
        with suppress(OSError, IndexError):
            # After the name, which may hold anything, come the fields from the third on.
            fields = (process / "stat").read_bytes().rpartition(b")")[2].split()
            user += int(fields[11]) + int(fields[13])
            system += int(fields[12]) + int(fields[14])
            resident[process] = int(fields[21]) * os.sysconf("SC_PAGE_SIZE") or _orphaned(process)
    memory = sum(resident.values())
    if memory > memory_limit:  # only then is it worth the time to count shared pages once
        memory = sum(_own_share(process) or whole for process, whole in resident.items())
    ticks = os.sysconf("SC_CLK_TCK")
    files = sum(disk.f_files - disk.f_ffree for disk in scratch)
    return Usage(memory, user / ticks, system / ticks, files)


def _orphaned(process: Path) -> int:
    """A process whose first thread has ended shows its memory only under the others."""
    pages = (int((task / "statm").read_bytes().split()[1]) for task in process.glob("task/*"))
    return max(pages, default=0) * os.sysconf("SC_PAGE_SIZE")


def _own_share(process: Path) -> int | None:
    with suppress(OSError):
        if found := re.search(rb"\nPss: +(\d+) kB", (process / "smaps_rollup").read_bytes()):
            return int(found[1]) * 1024
    return None
