"""Works out answers that may take longer than a connection lasts, while the browser asks again."""

from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import trio

from zsir_arena.common.errors import ArenaError, explained

WAIT_SECONDS = 2.0
"""How long a request waits for its answer, before it is told that the work goes on."""

Answer = dict[str, Any]


@dataclass
class _Work:
    done: trio.Event = field(default_factory=trio.Event)
    answer: Answer = field(default_factory=lambda: {"working": True})


class SlowAnswers:
    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._begun: dict[Hashable, _Work] = {}

    async def get(self, key: Hashable, work_out: Callable[[], Awaitable[Answer]]) -> Answer:
        """Give the answer, an `error`, or `working`. Once it has been given, it is forgotten."""
        if key not in self._begun:
            self._begun[key] = _Work()
            self._nursery.start_soon(_finish, self._begun[key], work_out)
        work = self._begun[key]
        with trio.move_on_after(WAIT_SECONDS):
            await work.done.wait()
            self._begun.pop(key, None)
        return work.answer


async def _finish(work: _Work, work_out: Callable[[], Awaitable[Answer]]) -> None:
    try:
        work.answer = await work_out()
    except* (ArenaError, OSError) as raised:
        work.answer = {"error": str(explained(raised) or raised.exceptions[0])}
    work.done.set()
