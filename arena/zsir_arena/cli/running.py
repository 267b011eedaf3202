"""Runs a command's async work until it is done, fails, or is interrupted."""

import signal
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import trio
import typer

from zsir_arena.errors import ArenaError, explained, first_error
from zsir_arena.hosting.system import STOP_SIGNALS
from zsir_arena.referee.stopwatch import run_fairly


class Outcome(NamedTuple):
    """How the work ended, so that a command can report what was done before it exits."""

    error: ArenaError | None = None
    signal: int | None = None

    @property
    def complete(self) -> bool:
        return not self.error and not self.signal

    def exit(self) -> None:
        if self.error:
            raise self.error
        if self.signal:
            raise typer.Exit(128 + self.signal)


def run_to_end(
    work: Callable[[], Awaitable[object]], first_signal: Callable[[], None] | None = None
) -> Outcome:
    """A signal cancels the work. It never raises inside it, so no record is left half written.

    If there is a `first_signal`, that is called instead, and only a second signal cancels.
    """
    caught: list[int] = []
    # Under nohup, a hang-up is meant to be ignored.
    wanted = [
        s for s in STOP_SIGNALS if s.name != "SIGHUP" or signal.getsignal(s) != signal.SIG_IGN
    ]

    async def main() -> None:
        with trio.open_signal_receiver(*wanted) as signals:
            async with trio.open_nursery() as nursery:

                async def watch() -> None:
                    with watching:
                        async for number in signals:  # later ones too, or they would be raised
                            caught.append(number)
                            first_signal() if first_signal and not caught[1:] else working.cancel()

                working, watching = trio.CancelScope(), trio.CancelScope()
                nursery.start_soon(watch)
                with working:
                    await work()
                watching.cancel()

    try:
        run_fairly(main)
    except Exception as raised:
        if isinstance(first_error(raised), BrokenPipeError) or not (error := explained(raised)):
            raise
        return Outcome(error=error)
    return Outcome(signal=caught[0] if caught else None)
