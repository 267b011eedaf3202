"""Measures what a sandbox's processes use, from its own /proc."""

# This runs beside every clock, and with pathlib it takes three times as long.
# ruff: noqa: PTH116, PTH123, PTH208

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zsir_arena.launch.peak_memory import highest_mark
from zsir_arena.launch.sandbox.mounts import BOT_FOLDER, MARK, SCRATCH_FOLDERS, Limits

_SHARE_SPENT_COUNTING = 0.1


class Usage(NamedTuple):
    resident: int = 0
    """This is in bytes. A page that processes share is counted once for each."""
    faults: int = 0
    user_seconds: float = 0.0
    system_seconds: float = 0.0
    files: int = 0
    scratch: int = 0
    """The fullest scratch folder holds this many bytes."""
    threads: int = 0


def usage(first_process: int, limits: Limits, first_is_ours: bool) -> Usage:
    """If the first process is ours, and out of the program's reach, its memory is left out."""
    root = f"/proc/{first_process}/root"
    try:
        os.stat(root + MARK)  # until that is there, this root is still the machine's
        processes = _processes(first_process)
        scratch = [os.statvfs(root + folder) for folder in (*SCRATCH_FOLDERS, BOT_FOLDER)]
        scratch = [disk for disk in scratch if not disk.f_flag & os.ST_RDONLY]
    except OSError:
        return Usage()
    resident, faults, user, system, threads = 0, 0, 0, 0, 0
    for process in processes:
        with suppress(OSError, IndexError):
            # After the name, which may hold anything, come the fields from the third on.
            fields = _read(f"{process}/stat").rpartition(b")")[2].split()
            faults += sum(map(int, fields[7:11]))
            user += int(fields[11]) + int(fields[13])
            system += int(fields[12]) + int(fields[14])
            threads += int(fields[17])
            if not (first_is_ours and process.endswith("/1")):
                resident += int(fields[21]) * os.sysconf("SC_PAGE_SIZE") or _resident(process)
    ticks = os.sysconf("SC_CLK_TCK")
    files = sum(disk.f_files - disk.f_ffree for disk in scratch)
    filled = limits.scratch - min(disk.f_bfree * disk.f_frsize for disk in scratch)
    return Usage(resident, faults, user / ticks, system / ticks, files, filled, threads)


class Memory:
    """This measures a sandbox's memory, with each shared page counted once.

    That count walks every page of every process. So it is made only when the quick figures do not
    show that the limit is kept, and now and then in case they are fooled by huge pages.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._counted, self._seen = 0, Usage()
        self._due = 0.0
        self._gained = 0
        """At most this many bytes have been added since the count."""

    def at_most(self, first_process: int, used: Usage) -> int:
        """Give a bound on its bytes, which is exact whenever it is over the limit."""
        # Writing to a shared page makes a copy of it, which shows only as a fault.
        copied = abs(used.faults - self._seen.faults) * os.sysconf("SC_PAGE_SIZE")
        self._gained += max(0, used.resident - self._seen.resident) + copied
        self._seen = used
        started = time.monotonic()
        may_be_over = self._counted + self._gained > self._limit or started > self._due
        if used.resident > self._limit and may_be_over:
            self._counted, self._gained = _proportional(first_process), 0
            self._due = started + (time.monotonic() - started) / _SHARE_SPENT_COUNTING
        return min(used.resident, self._counted + self._gained)


def highest_resident(first_process: int) -> int:
    """Give the most bytes that any one of the sandbox's present processes has ever held."""
    with suppress(OSError):
        if Path(f"/proc/{first_process}/root", MARK[1:]).exists():
            return highest_mark(map(Path, _processes(first_process)))
    return 0


def most_open_files(first_process: int) -> int:
    most = 0
    with suppress(OSError):
        for process in _processes(first_process):
            with suppress(OSError):
                most = max(most, len(os.listdir(f"{process}/fd")))
    return most


def _processes(first_process: int) -> list[str]:
    """Give the folder of each in /proc."""
    folder = f"/proc/{first_process}/root/proc"
    return [f"{folder}/{name}" for name in os.listdir(folder) if name.isdecimal()]


def _read(path: str | Path) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def _resident(process: str) -> int:
    """A process whose first thread has ended shows its memory only under the others."""
    pages = (int(_read(task / "statm").split()[1]) for task in Path(process).glob("task/*"))
    return max(pages, default=0) * os.sysconf("SC_PAGE_SIZE")


def _proportional(first_process: int) -> int:
    total = 0
    with suppress(OSError):
        for process in _processes(first_process):
            with suppress(OSError, IndexError):
                total += _own_share(process) or _resident(process)
    return total


def _own_share(process: str) -> int | None:
    with suppress(OSError):
        if found := re.search(rb"\nPss: +(\d+) kB", _read(f"{process}/smaps_rollup")):
            return int(found[1]) * 1024
    return None
