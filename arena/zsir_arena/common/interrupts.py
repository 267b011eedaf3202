"""Runs async work from plain code, and stops it in order on Ctrl-C or another signal."""

import concurrent.futures
import signal
import threading
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from typing import TypeVar

import trio

from zsir_arena.common.errors import explained, first_error
from zsir_arena.common.stopwatch import run_fairly
from zsir_arena.common.system import STOP_SIGNALS

_Result = TypeVar("_Result")


def run_to_end(
    work: Callable[[], Awaitable[_Result]], first_signal: Callable[[], None] | None = None
) -> _Result:
    """Run async `work`, and return its result.

    A signal cancels the work, and is raised only afterwards, so that no record is half written.

    If there is a `first_signal`, that is called instead, and only a second signal cancels. The work
    has a thread of its own, so the caller may be inside an event loop, as a notebook is.
    """
    caught, results, working = list[int](), list[_Result](), trio.CancelScope()
    tokens = list[trio.lowlevel.TrioToken]()

    def react() -> None:
        first_signal() if first_signal and not caught[1:] else working.cancel()

    def catch(number: int, frame: object) -> None:
        caught.append(number)
        with suppress(IndexError, trio.RunFinishedError):
            tokens[0].run_sync_soon(react)

    async def main() -> None:
        tokens.append(trio.lowlevel.current_trio_token())
        with working:
            if not caught:
                results.append(await work())

    with ExitStack() as handlers, concurrent.futures.ThreadPoolExecutor(1) as thread:
        for number in STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ():
            # Under nohup, a hang-up is meant to be ignored.
            if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:
                handlers.callback(signal.signal, number, signal.signal(number, catch))
        running = thread.submit(run_fairly, main)
        try:
            while not running.done():  # in steps, since not every system interrupts a wait
                concurrent.futures.wait([running], 0.2)
        finally:
            with suppress(IndexError, trio.RunFinishedError):
                tokens[0].run_sync_soon(working.cancel)
    if raised := running.exception():
        is_pipe = isinstance(first_error(raised), BrokenPipeError)
        raise (first_error(raised) if is_pipe else explained(raised) or raised) from None
    if caught:
        raise KeyboardInterrupt if caught[0] == signal.SIGINT else SystemExit(128 + caught[0])
    return results[0]
