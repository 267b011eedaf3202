"""The bots that a worker keeps running from one pairing to the next.

A process belongs to one entrant for life. Only those of the last pairing are kept, so a table never
holds more processes than it has seats, and none lies in wait while two others play.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import trio

from zsir_arena.common.identity import Entrant
from zsir_arena.launch.launched_seat import LaunchedSeat
from zsir_arena.launch.program import Program
from zsir_arena.launch.seating import Seating, open_seating
from zsir_arena.referee.blame import Blame
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.series import play_series
from zsir_arena.workers.recent_programs import Leased, RecentPrograms

if TYPE_CHECKING:
    from zsir_arena.bots.cache import BuildCache

Bot = Program | Entrant
"""A bot is a program of this machine's, or an entrant that the worker builds."""

_OUTPUT_SECONDS = 0.001  # for what a bot printed before its last message to be read


class KeptBots:
    idle_seconds = 5.0
    """After this long with no job, the bots are stopped and give back their memory."""

    def __init__(self, cache: "BuildCache", seating: Seating) -> None:
        self.cache = cache
        self._seating = seating
        self._options = replace(cache.launch_options(), may_hang=False)
        self._seats: dict[LaunchedSeat, Entrant] = {}
        self._leased: dict[LaunchedSeat, Leased] = {}
        self._recent = RecentPrograms()
        self._output = defaultdict[int, bytes](bytes)

    async def limit_memory(self, memory: int) -> None:
        """Hold bots to this limit from now on. Any that run under another are stopped."""
        if (cache := self.cache.with_memory(memory)) != self.cache:
            await self.stop_all()
            self.cache, self._options = cache, replace(cache.launch_options(), may_hang=False)

    @asynccontextmanager
    async def apart(self) -> AsyncIterator[None]:
        """Keep the block's processes and their output apart from those before and after it."""
        await self.stop_all()
        earlier, self._output = self._output, defaultdict(bytes)
        try:
            yield
        finally:
            await self.stop_all(at_once=True)
            self._output = earlier

    async def seat(
        self, bots: Sequence[Bot], paired: bool, batches: bool, blame: Blame
    ) -> Sequence[LaunchedSeat]:
        """Give each bot a seat, and another if deals are paired. Any other bot is stopped first."""
        if paired:
            bots = [*bots, *bots]
        options = replace(self._options, batches=batches)
        entrants = [bot.entrant if isinstance(bot, Program) else bot for bot in bots]
        seats: dict[int, LaunchedSeat] = {}
        for seat, entrant in list(self._seats.items()):
            places = [n for n, its in enumerate(entrants) if its == entrant and n not in seats]
            if places and options == self._options:
                seats[places[0]] = seat
            else:
                await self._stop(seat)
        self._options = options
        for number, bot in enumerate(bots):
            if number not in seats:
                with blame.on_seat(number):
                    seats[number] = await self._launch(bot)
                self._seats[seats[number]] = entrants[number]
        return [seats[number] for number in range(len(bots))]

    async def _launch(self, bot: Bot) -> LaunchedSeat:
        with ExitStack() as held:
            if isinstance(bot, Program):
                program = bot
            elif recent := self._recent.take(bot):
                program = recent.program
                held.enter_context(recent.leases)
            else:
                program = await self.cache.program(bot, held)
            seat = self._seating.launch(program, self._options)
            self._leased[seat] = Leased(program, held.pop_all())
        return seat

    async def play(
        self,
        seats: Sequence[LaunchedSeat],
        numbers: range,
        settings: MatchSettings,
        report: Callable[[Result], None],
        blame: Blame,
    ) -> None:
        """Play these matches, and leave the bots ready for another pairing."""
        for seat in seats:
            seat.seconds_waited = 0.0
            seat.keep_for(len(numbers))
        await play_series(seats, numbers, settings, report, lambda _: None, blame)
        for number, seat in enumerate(seats):
            with blame.on_seat(number):
                await seat.finish_match()

    async def stop_all(self, at_once: bool = False) -> None:
        """Stop every bot, `at_once` if they may be in the middle of starting or of a match."""
        async with trio.open_nursery() as nursery:
            for seat in self._seats:
                if at_once:
                    seat.dismiss()
                nursery.start_soon(self._stop, seat)
        self._recent.release_all()

    async def _stop(self, seat: LaunchedSeat) -> None:
        program, leases = self._leased.pop(seat)
        with leases:
            entrant = self._seats.pop(seat)
            output = await self._seating.remove(seat)
            self._output[entrant.id] += output
            # Outside the sandbox a bot can change its folder, so that is checked at each launch.
            if self.cache.sandbox:
                self._recent.keep(entrant, Leased(program, leases.pop_all()))

    def release_programs(self) -> None:
        """Call this once the seating has ended."""
        self._recent.release_all()
        for leased in self._leased.values():
            leased.leases.close()

    async def take_output(self) -> dict[int, bytes]:
        """Give, by its id, the end of what each version has printed since this was last called."""
        await trio.sleep(_OUTPUT_SECONDS)
        for seat, entrant in self._seats.items():
            self._output[entrant.id] += seat.take_output()
        taken, self._output = dict(self._output), defaultdict(bytes)
        return taken


@asynccontextmanager
async def open_kept_bots(cache: "BuildCache") -> AsyncIterator[KeptBots]:
    with ExitStack() as afterwards:
        async with worker_seating(cache) as seating:
            bots = KeptBots(cache, seating)
            afterwards.callback(bots.release_programs)
            yield bots


def worker_seating(cache: "BuildCache") -> AbstractAsyncContextManager[Seating]:
    """Notices of restarts also go to the bots' logs, which is where their authors look."""
    return open_seating(None, sandboxed=bool(cache.sandbox), say=lambda _: None)
