"""A worker process: does one job after another from stdin, and ends when that does.

It is a process of its own so that nothing else, such as a fit of ratings, delays its referee.
"""

import math
import os
import sys
import threading
from contextlib import suppress
from typing import IO, Any

import trio

from zsir_arena.bots.cache import BuildCache
from zsir_arena.common.errors import ArenaError, explained
from zsir_arena.common.stopwatch import run_fairly
from zsir_arena.common.system import keep_to_cores, step_back, widen
from zsir_arena.referee.series import Enough
from zsir_arena.transport.bridge import ToTrio
from zsir_arena.workers.frames import frame, read_frame
from zsir_arena.workers.jobs import Job
from zsir_arena.workers.kept_bots import KeptBots, open_kept_bots
from zsir_arena.workers.match_table import MatchTable

# Waking the parent costs as much as several moves, so results within this time are sent together.
_GATHERING_SECONDS = 0.02


class _Worker:
    def __init__(
        self, requests: IO[bytes], replies: IO[bytes], cache: BuildCache, table: MatchTable | None
    ) -> None:
        self._requests = requests
        self._replies = replies
        self._cache = cache
        self._open_bots = table.open_bots if table else open_kept_bots
        self._inbox, self._jobs = trio.open_memory_channel[Job[Any]](math.inf)
        self._wanted = trio.CancelScope()
        self._unfinished = 0
        self._has_enough = False
        self._unsent: list[bytes] = []
        self._has_results = trio.Event()

    async def run(self) -> None:
        threading.Thread(target=self._listen, args=[ToTrio()], daemon=True).start()
        try:
            with self._wanted:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._send_results)
                    while await self._serve():
                        pass
                    nursery.cancel_scope.cancel()
        except* (OSError, ArenaError):
            pass  # met as it was dismissed, so there is nobody left to tell

    def _listen(self, to_trio: ToTrio) -> None:
        with suppress(EOFError):
            while True:
                to_trio.call(self._receive, read_frame(self._requests))
        to_trio.call(self._dismiss)

    def _receive(self, request: Job[Any] | Enough) -> None:
        if isinstance(request, Enough):
            self._has_enough = True
        else:
            self._unfinished += 1
            self._has_enough = False
            self._inbox.send_nowait(request)

    def _dismiss(self) -> None:
        """Between jobs, its bots are given time to exit."""
        if self._unfinished:
            self._wanted.cancel()
        else:
            self._inbox.close()

    async def _serve(self) -> bool:
        """Do jobs until the worker is dismissed or one fails, and say whether to start afresh."""
        try:
            async with self._open_bots(self._cache) as bots:
                while job := await self._next_job(bots):
                    self._finish("outcome", await job.run(bots, self._report))
        except Exception as raised:
            error = explained(raised)
            if not (self._unfinished and error):
                raise
            self._finish("error", error)
            return True
        return False

    async def _next_job(self, bots: KeptBots) -> Job[Any] | None:
        with trio.move_on_after(bots.idle_seconds):
            return await anext(self._jobs, None)
        await bots.stop_all()
        return await anext(self._jobs, None)

    def _report(self, result: object) -> None:
        if self._has_enough:
            raise Enough
        self._unsent.append(frame(("result", result)))
        self._has_results.set()

    async def _send_results(self) -> None:
        while True:
            await self._has_results.wait()
            self._has_results = trio.Event()
            self._send()
            await trio.sleep(_GATHERING_SECONDS)

    def _finish(self, kind: str, value: object) -> None:
        self._unfinished -= 1
        self._unsent.append(frame((kind, value)))
        self._send()

    def _send(self) -> None:
        self._replies.write(b"".join(self._unsent))
        self._unsent.clear()
        self._replies.flush()


def main() -> None:
    # Keep the pipes to ourselves, so that nothing else can write into the conversation.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError):
        cache: BuildCache
        cache, in_background, table = read_frame(requests)
        if table:  # the matches of a share end at about the same time
            widen(replies.fileno())
        if in_background:
            step_back()
        keep_to_cores(cache.sandbox.cores if cache.sandbox else ())
        run_fairly(_Worker(requests, replies, cache, table).run)
    sys.stderr.flush()
    os._exit(0)  # the listening thread may still hold stdin


if __name__ == "__main__":
    main()
