"""Plays each bot of a mixed contest beside itself, for a few matches against two strangers.

Only the totals are kept. These matches are not rated, and no failure in them counts against a bot.
"""

import math
from collections import Counter
from collections.abc import Sequence
from random import randrange, sample

import trio

from zsir.score import Score
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.stats.accounts import account_of
from zsir_arena.store.store import Store
from zsir_arena.workers.jobs import Apart, Play
from zsir_arena.workers.pool import Pool

MATCHES_BESIDE_ITSELF = 200
_MATCHES_AT_A_TABLE = 40
_TRIES = 3


class BesideItself:
    def __init__(
        self,
        store: Store,
        pool: Pool,
        format: Format,
        matches: int = MATCHES_BESIDE_ITSELF,
        batches: bool = True,
        table_seconds: float = math.inf,
    ) -> None:
        self._store = store
        self._pool = pool
        self._format = format
        self._matches = matches
        self._batches = batches
        self._table_seconds = table_seconds
        self._failures = Counter[int]()
        self._field: list[Entrant] = []
        self._accounts: dict[int, str] = {}
        self._left = Counter[int]()
        self.played = 0

    def plan(self, field: Sequence[Entrant]) -> int:
        """Work out from the store how many matches these bots have left, and give the sum."""
        store, wanted = self._store, {entrant.id for entrant in field}
        wanted &= store.matches.versions_played()
        self._field = [
            entrant
            for entrant in store.bots.versions()
            if entrant.id in wanted and entrant.status in ("active", "replaced")
        ]
        self._accounts, played = store.bots.accounts(), store.beside_itself.played()
        self._left = +Counter({e.id: self._matches - played[e.id] for e in self._field})
        return self._left.total()

    async def play_all(self) -> None:
        """Play what was planned, at all the pool's tables."""

        async def keep_a_table_busy() -> None:
            while await self.play_a_table():
                pass

        async with trio.open_nursery() as nursery:
            for _ in range(max(1, self._pool.size)):
                nursery.start_soon(keep_a_table_busy)

    async def play_a_table(self) -> bool:
        """Play some of what was planned, and say whether there was anything to play."""
        working = [entrant for entrant in self._field if self._failures[entrant.id] < _TRIES]
        for entrant in sorted(working, key=lambda entrant: -self._left[entrant.id]):
            if self._left[entrant.id] and (strangers := self._strangers(entrant, working)):
                await self._play(entrant, *strangers)
                return True
        return False

    def _strangers(self, entrant: Entrant, field: list[Entrant]) -> tuple[Entrant, Entrant] | None:
        """Draw two opponents, so that the table has three accounts."""
        shuffled = sample(field, len(field))
        by_account = {account_of(other.id, self._accounts): other for other in shuffled}
        del by_account[account_of(entrant.id, self._accounts)]
        if len(by_account) < 2:
            return None
        one, other = sample(list(by_account.values()), 2)
        return one, other

    async def _play(self, entrant: Entrant, one: Entrant, other: Entrant) -> None:
        matches, first = min(_MATCHES_AT_A_TABLE, self._left[entrant.id]), randrange(4)
        self._left[entrant.id] -= matches
        seated, numbers = (entrant, one, entrant, other), range(first, first + matches)
        job = Play(
            seated, numbers, self._format, self._batches, self._table_seconds, reports_results=False
        )
        winners: Sequence[int] = ()
        try:
            played = await self._pool.run(Apart(job))
            winners = played.winners
            if played.failed:
                self._failures[seated[played.failed.seat].id] += 1
        except* ArenaError:  # such as a worker that was lost
            self._failures[entrant.id] += 1
        self._left[entrant.id] += matches - len(winners)
        self.played += len(winners)
        if winners:
            score, add = Score(winners.count(0), winners.count(1)), self._store.beside_itself.add
            await trio.to_thread.run_sync(add, entrant.id, (one.id, other.id), score)
