"""The programs that a worker has launched lately, which stay leased in case they play again soon.

Finding a program in the cache takes as long as several quick matches, and waits on a shared lock.
"""

import time
from contextlib import ExitStack
from typing import NamedTuple

from zsir_arena.common.identity import Entrant
from zsir_arena.launch.program import Program

_MOST_PROGRAMS = 100  # each has a few open files
_MOST_SECONDS = 15.0  # nothing that is leased can be pruned


class Leased(NamedTuple):
    program: Program
    leases: ExitStack


class RecentPrograms:
    def __init__(self) -> None:
        self._kept: dict[Entrant, tuple[Leased, float]] = {}  # oldest first, with when it came

    def take(self, entrant: Entrant) -> Leased | None:
        return self._kept.pop(entrant)[0] if entrant in self._kept else None

    def keep(self, entrant: Entrant, leased: Leased) -> None:
        self._release(entrant)
        now = time.monotonic()
        self._kept[entrant] = leased, now
        for oldest, (_, came) in list(self._kept.items()):
            if len(self._kept) <= _MOST_PROGRAMS and now - came <= _MOST_SECONDS:
                break
            self._release(oldest)

    def release_all(self) -> None:
        for entrant in list(self._kept):
            self._release(entrant)

    def _release(self, entrant: Entrant) -> None:
        if leased := self.take(entrant):
            leased.leases.close()
