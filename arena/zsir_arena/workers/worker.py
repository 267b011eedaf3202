"""A worker process: does one job after another from stdin, and ends when that does.

It is a process of its own so that nothing else, such as a fit of ratings, delays its referee.
"""

import os
import sys
import threading
from contextlib import suppress
from typing import Any

import trio

from zsir_arena.bots.cache import BuildCache
from zsir_arena.errors import ArenaError, explained
from zsir_arena.referee.stopwatch import run_fairly
from zsir_arena.system import keep_to_cores, step_back
from zsir_arena.transport.bridge import ToTrio
from zsir_arena.workers.frames import frame, read_frame
from zsir_arena.workers.jobs import Job


def main() -> None:
    # Keep the pipes to ourselves, so that nothing else can write into the conversation.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(kind: str, value: object) -> None:
        replies.write(frame((kind, value)))
        replies.flush()

    async def work() -> None:
        inbox, jobs = trio.open_memory_channel[Job[Any]](1)
        wanted, to_trio = trio.CancelScope(), ToTrio()

        def listen() -> None:
            with suppress(EOFError):
                while True:
                    to_trio.call(inbox.send_nowait, read_frame(requests))
            to_trio.call(wanted.cancel)

        threading.Thread(target=listen, daemon=True).start()
        try:
            with wanted:
                async for job in jobs:
                    await do(job)
        except* (OSError, ArenaError):
            pass  # met as it was dismissed, so there is nobody left to tell

    async def do(job: Job[Any]) -> None:
        try:
            send("outcome", await job.run(cache, lambda result: send("result", result)))
        except Exception as raised:
            if not (error := explained(raised)):
                raise
            send("error", error)

    with suppress(EOFError):
        cache: BuildCache
        cache, in_background = read_frame(requests)
        if in_background:
            step_back()
        keep_to_cores(cache.sandbox.cores if cache.sandbox else ())
        run_fairly(work)
    sys.stderr.flush()
    os._exit(0)  # the listening thread may still hold stdin


if __name__ == "__main__":
    main()
