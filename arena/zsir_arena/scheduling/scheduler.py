"""The one loop that keeps tables busy, under a match, a tuning, a round robin and a ladder."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

import trio

_RECHECK_SECONDS = 1.0  # a rest can end, and a cluster can grow, with no word of it

_Work = TypeVar("_Work")


class Scheduler(ABC, Generic[_Work]):
    """Starts work for as long as there is any. A subclass says what is next, and when to stop."""

    pause_seconds = 0.0
    """This long passes between two starts."""

    def __init__(self) -> None:
        self.playing: list[_Work] = []
        self._changed = trio.Event()

    @abstractmethod
    def next_to_play(self) -> _Work | None:
        """Give the work for one table, or None if no table is free or nobody can play now."""

    @abstractmethod
    async def play(self, work: _Work, /) -> None: ...

    @abstractmethod
    def is_over(self) -> bool:
        """Say whether there will be nothing more to start."""

    def changed(self) -> None:
        """Note that someone may be able to play who could not."""
        self._changed.set()

    async def wait_until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._changed = trio.Event()
            await self._changed.wait()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            while self.playing or not self.is_over():
                self._changed = trio.Event()
                work = self.next_to_play()
                if work is None:
                    with trio.move_on_after(_RECHECK_SECONDS):
                        await self._changed.wait()
                else:
                    self.playing.append(work)
                    nursery.start_soon(self._play_and_free_table, work)
                await trio.sleep(self.pause_seconds)

    async def _play_and_free_table(self, work: _Work) -> None:
        try:
            await self.play(work)
        finally:
            self.playing.remove(work)
            self.changed()
