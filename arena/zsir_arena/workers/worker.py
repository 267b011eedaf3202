"""A worker process: does one job after another from stdin, and ends when that does.

It is a process of its own so that nothing else, such as a fit of ratings, delays its referee.
"""

import os
import sys
import threading
from contextlib import ExitStack, suppress
from typing import IO, Any

import trio

from zsir_arena.bots.cache import BuildCache
from zsir_arena.common.errors import ArenaError, explained
from zsir_arena.common.stopwatch import run_fairly
from zsir_arena.common.system import keep_to_cores, step_back
from zsir_arena.transport.bridge import ToTrio
from zsir_arena.workers.frames import frame, read_frame
from zsir_arena.workers.jobs import Job
from zsir_arena.workers.kept_bots import KeptBots, worker_seating

_IDLE_SECONDS = 5.0  # after which its bots give back their memory


class _Worker:
    def __init__(self, requests: IO[bytes], replies: IO[bytes], cache: BuildCache) -> None:
        self._requests = requests
        self._replies = replies
        self._cache = cache
        self._inbox, self._jobs = trio.open_memory_channel[Job[Any]](1)
        self._wanted = trio.CancelScope()
        self._busy = False

    async def run(self) -> None:
        threading.Thread(target=self._listen, args=[ToTrio()], daemon=True).start()
        try:
            with self._wanted:
                while await self._serve():
                    pass
        except* (OSError, ArenaError):
            pass  # met as it was dismissed, so there is nobody left to tell

    def _listen(self, to_trio: ToTrio) -> None:
        with suppress(EOFError):
            while True:
                to_trio.call(self._receive, read_frame(self._requests))
        to_trio.call(self._dismiss)

    def _receive(self, job: Job[Any]) -> None:
        self._busy = True
        self._inbox.send_nowait(job)

    def _dismiss(self) -> None:
        """Between jobs, its bots are given time to exit."""
        self._wanted.cancel() if self._busy else self._inbox.close()

    async def _serve(self) -> bool:
        """Until it is dismissed, or a job fails. After that, it goes on with no bots running."""
        try:
            with ExitStack() as afterwards:
                async with worker_seating(self._cache) as seating:
                    bots = KeptBots(self._cache, seating)
                    afterwards.callback(bots.release_programs)
                    while job := await self._next_job(bots):
                        outcome = await job.run(bots, lambda result: self._send("result", result))
                        self._finish("outcome", outcome)
        except Exception as raised:
            if not (self._busy and (error := explained(raised))):
                raise
            self._finish("error", error)
            return True
        return False

    async def _next_job(self, bots: KeptBots) -> Job[Any] | None:
        with trio.move_on_after(_IDLE_SECONDS):
            return await anext(self._jobs, None)
        await bots.stop_all()
        return await anext(self._jobs, None)

    def _finish(self, kind: str, value: object) -> None:
        self._busy = False
        self._send(kind, value)

    def _send(self, kind: str, value: object) -> None:
        self._replies.write(frame((kind, value)))
        self._replies.flush()


def main() -> None:
    # Keep the pipes to ourselves, so that nothing else can write into the conversation.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError):
        cache: BuildCache
        cache, in_background = read_frame(requests)
        if in_background:
            step_back()
        keep_to_cores(cache.sandbox.cores if cache.sandbox else ())
        run_fairly(_Worker(requests, replies, cache).run)
    sys.stderr.flush()
    os._exit(0)  # the listening thread may still hold stdin


if __name__ == "__main__":
    main()
