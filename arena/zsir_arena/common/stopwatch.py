"""Keeps the referee's clock, which stands still whenever the referee's process does.

A referee that is stopped, swapped out or starved cannot see an answer arrive, so that time must not
be charged to a bot. A thread beats every few milliseconds, and the time between two beats counts
only up to a small limit. Run trio on this clock and every deadline is fair in that way.
"""

import gc
import sys
import threading
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

_BEAT_SECONDS = 0.005
_LONGEST_BEAT_SECONDS = 0.015
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_TURN_ON_THE_GIL_SECONDS = 0.001  # how long a busy thread can keep an answer waiting

_Result = TypeVar("_Result")


class Stopwatch(trio.abc.Clock):
    def __init__(self) -> None:
        # Our time and the real time at the last beat, in one tuple so that any thread may read it.
        self._last_beat = (0.0, time.perf_counter())
        self._running = True

    def start_clock(self) -> None:
        threading.Thread(target=self._beat, name="stopwatch", daemon=True).start()

    def stop(self) -> None:
        self._running = False

    def current_time(self) -> float:
        counted, real = self._last_beat
        return counted + min(time.perf_counter() - real, _LONGEST_BEAT_SECONDS)

    def deadline_to_sleep_time(self, deadline: float) -> float:
        return deadline - self.current_time()

    def _beat(self) -> None:
        while self._running:
            time.sleep(_BEAT_SECONDS)
            self._last_beat = (self.current_time(), time.perf_counter())


def run_fairly(main: Callable[[], Awaitable[_Result]]) -> _Result:
    """Call `trio.run` on a `Stopwatch`, with the interpreter tuned for short pauses."""
    threshold, interval = gc.get_threshold(), sys.getswitchinterval()
    # A batch keeps thousands of young objects alive, and nearly none of them is in a cycle.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_TURN_ON_THE_GIL_SECONDS)
    stopwatch = Stopwatch()
    try:
        return trio.run(main, clock=stopwatch)
    finally:
        stopwatch.stop()
        gc.set_threshold(*threshold)  # the process may be a user's own
        sys.setswitchinterval(interval)
