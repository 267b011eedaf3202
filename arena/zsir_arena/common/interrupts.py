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
    caught: list[int] = []
    results: list[_Result] = []
    working = trio.CancelScope()
    token: trio.lowlevel.TrioToken | None = None

    def call_on_trio(function: Callable[[], None]) -> None:
        if token:
            with suppress(trio.RunFinishedError):
                token.run_sync_soon(function)

    def react() -> None:
        if first_signal and len(caught) == 1:
            first_signal()
        else:
            working.cancel()

    def catch(number: int, frame: object) -> None:
        caught.append(number)
        call_on_trio(react)

    async def main() -> None:
        nonlocal token
        token = trio.lowlevel.current_trio_token()
        with working:
            if not caught:
                results.append(await work())

    with ExitStack() as handlers, concurrent.futures.ThreadPoolExecutor(1) as thread:
        if threading.current_thread() is threading.main_thread():
            for number in STOP_SIGNALS:
                # Under nohup, a hang-up is meant to be ignored.
                if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:
                    previous = signal.signal(number, catch)
                    handlers.callback(signal.signal, number, previous)
        running = thread.submit(run_fairly, main)
        try:
            while not running.done():  # in steps, since not every system interrupts a wait
                concurrent.futures.wait([running], 0.2)
        finally:
            call_on_trio(working.cancel)
    if raised := running.exception():
        first = first_error(raised)
        if isinstance(first, BrokenPipeError):
            raise first from None
        raise explained(raised) or raised from None
    if caught:
        raise KeyboardInterrupt if caught[0] == signal.SIGINT else SystemExit(128 + caught[0])
    return results[0]
