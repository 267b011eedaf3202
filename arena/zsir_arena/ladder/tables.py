"""Shares a pool's tables among divisions, checks and challenges, by the time that each has had.

Taking turns would not be fair, since a pairing of slow bots lasts fifty times that of quick ones.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import Any, TypeVar

import trio

from zsir_arena.workers.jobs import Job, Report, WithMemory
from zsir_arena.workers.pool import Pool, ignore

_RECHECK_SECONDS = 1.0  # a cluster can grow with no word of it

_Outcome = TypeVar("_Outcome")


@dataclass(eq=False)
class _Turn:
    job: Job[Any]
    has_come: trio.Event = field(default_factory=trio.Event)
    began: float = 0.0


class Tables:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.shares: list[Share] = []
        self.least_used = 0.0
        """The share that was last given a table had used this much."""

    def share(self, weight: float = 1.0, memory: int | None = None) -> "Share":
        """Add a share. While several want tables, each gets time in proportion to its weight.

        If `memory` is given, each sandboxed bot of each of its jobs is held to that.
        """
        self.shares.append(Share(self, weight, memory))
        return self.shares[-1]

    def hand_out(self) -> None:
        while sum(len(share.running) for share in self.shares) < self.pool.size:
            wanting = [share for share in self.shares if share.waiting]
            if not wanting:
                return
            share = min(wanting, key=Share.used)
            self.least_used = share.used()
            turn = share.waiting.popleft()
            turn.began = trio.current_time()
            share.running.append(turn)
            turn.has_come.set()


class Share:
    """A share is a pool whose jobs wait for their turn at the tables."""

    def __init__(self, tables: Tables, weight: float, memory: int | None) -> None:
        self.waiting = deque[_Turn]()
        self.running: list[_Turn] = []
        self._tables = tables
        self._weight = weight
        self._memory = memory
        self._used_by_ended_jobs = 0.0

    @property
    def size(self) -> int:
        """While others want tables too, one more job should wait, or this share misses its turn."""
        others = (share for share in self._tables.shares if share is not self)
        is_contested = any(share.waiting or share.running for share in others)
        return self._tables.pool.size + (1 if is_contested else 0)

    def used(self) -> float:
        running = sum(trio.current_time() - turn.began for turn in self.running)
        return self._used_by_ended_jobs + running / self._weight

    def versions_at_a_table(self) -> set[int]:
        return {entrant.id for turn in self.running for entrant in turn.job.entrants}

    async def run(self, job: Job[_Outcome], report: Report = ignore) -> _Outcome:
        if self._memory:
            job = WithMemory(job, self._memory)
        tables, turn = self._tables, _Turn(job)
        if not self.waiting and not self.running:  # a share saves nothing up while it is idle
            self._used_by_ended_jobs = max(self._used_by_ended_jobs, tables.least_used)
        self.waiting.append(turn)
        try:
            while not turn.has_come.is_set():
                tables.hand_out()
                with trio.move_on_after(_RECHECK_SECONDS):
                    await turn.has_come.wait()
            return await tables.pool.run(job, report)
        finally:
            if turn.has_come.is_set():
                self.running.remove(turn)
                self._used_by_ended_jobs += (trio.current_time() - turn.began) / self._weight
            else:
                self.waiting.remove(turn)
            tables.hand_out()
