"""Writes a run's results and logs to the store in batches, and rests a bot that keeps failing."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

import trio

from zsir import Ending
from zsir_arena.common.causes import cause_in
from zsir_arena.common.errors import BotError
from zsir_arena.common.failure import FailureKind
from zsir_arena.records.format import side_name
from zsir_arena.referee.match import Result
from zsir_arena.stats.forfeits import ForfeitsInARow
from zsir_arena.store.store import Store
from zsir_arena.store.wins import Finished

_BATCH_SECONDS = 0.25


class ResultWriter:
    def __init__(self, store: Store, first_rest_seconds: float) -> None:
        self.stored = 0
        """This many matches are on the disk. Only these may be reported."""
        self.health: defaultdict[int, Health] = defaultdict(partial(Health, first_rest_seconds))
        self._forfeits = ForfeitsInARow()
        self._store = store
        self._flushing = trio.Lock()
        self._next_number = store.matches.next_record_id()
        self._matches: list[Finished] = []
        self._output: defaultdict[int, bytearray] = defaultdict(bytearray)

    def numbers(self, count: int, played: int) -> range:
        """Give match numbers that no stored record has, so that `--match` finds one in an export.

        The first lead goes on round the table from where `played` matches left it.
        """
        first = self._next_number + (played - self._next_number) % 4
        self._next_number = first + count
        return range(first, first + count)

    def take(
        self, lineup: tuple[int, ...], result: Result, proven: bool, luck: float = 0.0
    ) -> None:
        """A pairing's first matches have not yet `proven` that a bot gets from one to the next."""
        record = result.record
        self._matches.append(Finished(lineup, record, result.movers, luck=luck))
        self._forfeits.add(record, lineup)
        if fault := record["fault"]:
            version = lineup[fault["seat"] % len(lineup)]
            opponent = side_name(record["seats"], record["winner"])
            cause = cause_in(result.detail) if record["ending"] == Ending.CRASH else ""
            reason = f"{fault['reason']}: {cause}" if cause else fault["reason"]
            if self._forfeits.are_too_many(version):
                forfeited = f"forfeited {self._forfeits.of(version)} matches in a row"
                self._rest(version, f"{forfeited}; in the last, {reason}", FailureKind.FORFEITS)
            self.note(version, f"forfeited to {opponent}: {fault['reason']}", result.detail)
        else:
            for version in lineup:
                self.health[version].played_out(recovered=proven)

    def blame(self, version: int, error: BotError) -> None:
        self._rest(version, error.reason, error.failure.kind)
        self.note(version, error.trouble, error.detail)

    def _rest(self, version: int, reason: str, kind: FailureKind) -> None:
        health, now = self.health[version], trio.current_time()
        if now >= health.resting_until:
            self._forfeits.forget(version)
        health.failed(reason, kind, now)

    def note(self, version: int, event: str, detail: str = "") -> None:
        lines = filter(None, [f"[zsir: {event}]", detail.rstrip()])
        self.log(version, "".join(f"{line}\n" for line in lines).encode(errors="replace"))

    def log(self, version: int, output: bytes) -> None:
        if output:
            self._output[version] += output

    async def flush(self) -> None:
        """All that was taken before this call is on the disk when it returns."""
        with trio.CancelScope(shield=True):
            async with self._flushing:
                await self._write()

    async def _write(self) -> None:
        matches, output = self._matches, self._output
        self._matches, self._output = [], defaultdict(bytearray)

        def write() -> None:
            with self._store.database.writing():
                self._store.matches.add(matches)
                self._store.matches.set_next_record_id(self._next_number)
                for version, text in output.items():
                    self._store.bots.add_to_log(version, bytes(text))

        if matches or output:
            await trio.to_thread.run_sync(write)
            self.stored += len(matches)

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[None]:
        async def write_often() -> None:
            while True:
                await trio.sleep(_BATCH_SECONDS)
                await self.flush()

        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(write_often)
                yield
                nursery.cancel_scope.cancel()
        finally:
            await self.flush()


_LONGEST_REST_SECONDS = 3600.0


@dataclass
class Health:
    first_rest_seconds: float
    failures: int = 0
    """It has failed this many times in a row."""
    reason: str = ""
    kind: FailureKind = FailureKind.OTHER
    resting_until: float = float("-inf")
    tried: bool = False
    """This is true once it has played a match out, or failed."""

    def played_out(self, recovered: bool) -> None:
        self.tried = True
        if recovered:
            self.failures = 0

    def failed(self, reason: str, kind: FailureKind, now: float) -> None:
        if now < self.resting_until:
            return  # the same trouble, seen at another table
        self.tried = True
        rest = self.first_rest_seconds * 2 ** min(self.failures, 20)
        self.resting_until = now + min(rest, _LONGEST_REST_SECONDS)
        self.failures += 1
        self.reason, self.kind = reason, kind
