"""Works out answers that may take longer than a connection lasts, while the browser asks again."""

from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypedDict, TypeVar

import trio

from zsir_arena.common.errors import ArenaError, explained

WAIT_SECONDS = 2.0
"""How long a request waits for its answer, before it is told that the work goes on."""

_Answer = TypeVar("_Answer")


class Working(TypedDict):
    working: bool


class Failed(TypedDict):
    error: str


@dataclass
class _Work(Generic[_Answer]):
    answer: _Answer | Working | Failed
    done: trio.Event = field(default_factory=trio.Event)


class SlowAnswers(Generic[_Answer]):
    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._begun: dict[Hashable, _Work[_Answer]] = {}

    async def get(
        self, key: Hashable, work_out: Callable[[], Awaitable[_Answer]]
    ) -> _Answer | Working | Failed:
        """Start the work unless it has begun, and wait a while. An answer is given only once."""
        if key not in self._begun:
            self._begun[key] = _Work(Working(working=True))
            self._nursery.start_soon(self._finish, self._begun[key], work_out)
        work = self._begun[key]
        with trio.move_on_after(WAIT_SECONDS):
            await work.done.wait()
            self._begun.pop(key, None)
        return work.answer

    async def _finish(
        self, work: _Work[_Answer], work_out: Callable[[], Awaitable[_Answer]]
    ) -> None:
        try:
            work.answer = await work_out()
        except* (ArenaError, OSError) as raised:
            work.answer = Failed(error=str(explained(raised) or raised.exceptions[0]))
        work.done.set()
