"""The bots that a worker keeps running from one pairing to the next.

A process belongs to one entrant for life. Only those of the last pairing are kept, so a table never
holds more processes than it has seats, and none lies in wait while two others play.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

import trio

from zsir_arena.common.identity import Entrant
from zsir_arena.launch.launched_seat import LaunchedSeat
from zsir_arena.launch.seating import Seating, open_seating

if TYPE_CHECKING:
    from zsir_arena.bots.cache import BuildCache

_OUTPUT_SECONDS = 0.001  # for what a bot printed before its last message to be read


class KeptBots:
    def __init__(self, cache: "BuildCache", seating: Seating) -> None:
        self.cache = cache
        self._seating = seating
        self._options = replace(cache.launch_options(), may_hang=False)
        self._seats: dict[LaunchedSeat, Entrant] = {}
        self._held: dict[LaunchedSeat, ExitStack] = {}
        self._output = defaultdict[int, bytes](bytes)

    async def seat(self, entrants: Sequence[Entrant], batches: bool) -> list[LaunchedSeat]:
        """A seat for each. Any other bot is stopped first."""
        options, wanted = replace(self._options, batches=batches), list(entrants)
        for seat, entrant in list(self._seats.items()):
            if entrant in wanted and options == self._options:
                wanted.remove(entrant)
            else:
                await self._stop(seat)
        self._options = options
        for entrant in wanted:
            with ExitStack() as held:
                seat = self._seating.launch(await self.cache.program(entrant, held), options)
                self._seats[seat], self._held[seat] = entrant, held.pop_all()
        own = {e: [seat for seat, its in self._seats.items() if its == e] for e in entrants}
        return [own[entrant].pop(0) for entrant in entrants]

    async def stop_all(self, at_once: bool = False) -> None:
        """`at_once` if they may be in the middle of starting, or of a match."""
        for seat in list(self._seats):
            if at_once:
                seat.dismiss()
            await self._stop(seat)

    async def _stop(self, seat: LaunchedSeat) -> None:
        with self._held.pop(seat):
            self._output[self._seats.pop(seat).id] += await self._seating.remove(seat)

    def release_programs(self) -> None:
        """Call this once the seating has ended."""
        for held in self._held.values():
            held.close()

    async def take_output(self) -> dict[int, bytes]:
        """By version, the end of what each has printed since this was last called."""
        await trio.sleep(_OUTPUT_SECONDS)
        for seat, entrant in self._seats.items():
            self._output[entrant.id] += seat.take_output()
        taken, self._output = dict(self._output), defaultdict(bytes)
        return taken


def worker_seating(cache: "BuildCache") -> AbstractAsyncContextManager[Seating]:
    """Notices of restarts also go to the bots' logs, which is where their authors look."""
    return open_seating(None, sandboxed=bool(cache.sandbox), say=lambda _: None)
