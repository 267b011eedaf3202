"""Starts a division's final once it is due, and again whenever its field changes."""

import time
from functools import partial
from typing import Any

import trio

from zsir_arena.common.errors import first_error
from zsir_arena.common.quantities import parse_seconds
from zsir_arena.copies.saved import ask_for_search, asked_for
from zsir_arena.ladder.config import config_of
from zsir_arena.ladder.finalists import seat_final
from zsir_arena.ladder.machine import Machine
from zsir_arena.store.activity import has_ended
from zsir_arena.store.divisions import Final
from zsir_arena.store.store import Store
from zsir_arena.tournament.final import FinalRounds, References
from zsir_arena.workers.pool import WorkerLost

_LOOK_SECONDS = 1.0
_SEARCH_LOOK_SECONDS = 0.25
_RETRY_SECONDS = 30.0


class RunningFinal:
    def __init__(self, division: Store, machine: Machine) -> None:
        """The store needs a connection of its own, as a final also reads it on trio's thread."""
        self.hashes_in_use: set[str] = set()
        self._division = division
        self._machine = machine
        self._config = config_of(division.division)
        self._tables = machine.tables.share(memory=self._config.memory_bytes)
        self._seated: tuple[Store, Final] | None = None
        self._last_action = 0

    async def run(self) -> None:
        while True:
            seated = await trio.to_thread.run_sync(self._look)
            async with trio.open_nursery() as nursery:
                if seated and not seated[1].ended:
                    nursery.start_soon(self._play, *seated)
                now = seated
                while now is seated:
                    await trio.sleep(_LOOK_SECONDS)
                    now = await trio.to_thread.run_sync(self._look)
                nursery.cancel_scope.cancel()

    def _look(self) -> tuple[Store, Final] | None:
        """Give the final if it is due. It is the same value for as long as its field is."""
        last_action = self._division.actions.count()
        if not has_ended(self._division):
            self._seated = None
        elif not self._seated or last_action != self._last_action:  # only an organiser changes it
            final, state = seat_final(self._division)
            if not self._seated or state.began != self._seated[1].began:
                self._seated = final, state
        self._last_action = last_action
        return self._seated

    async def _play(self, final: Store, state: Final) -> None:
        log, name = self._machine.monitor.log, self._division.division.name
        log("final started", division=name)
        is_over = False
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._cancel_at_budget, final, state, nursery.cancel_scope)
            await self._play_until_over(final, only_built_ins=False)
            is_over = True
            nursery.cancel_scope.cancel()
        if not is_over:  # marks need these matches, whatever the budget
            await self._play_until_over(final, only_built_ins=True)
        await self._search_for_copies()
        await trio.to_thread.run_sync(partial(_change_state, final, state, ended=time.time()))
        self.hashes_in_use = set()
        log("final ended", division=name, next="see it with zsir final, and then --publish it")

    async def _cancel_at_budget(self, final: Store, state: Final, play: trio.CancelScope) -> None:
        """Only the time for which the ladder runs counts, so that is kept in the store."""
        if not (budget := parse_seconds(self._config.final_budget)):
            return
        began, seconds = trio.current_time() - state.seconds_played, state.seconds_played
        while seconds < budget:
            await trio.sleep(min(_LOOK_SECONDS, budget - seconds))
            seconds = trio.current_time() - began
            note = partial(_change_state, final, state, seconds_played=seconds)
            await trio.to_thread.run_sync(note)
        play.cancel()

    async def _play_until_over(self, final: Store, only_built_ins: bool) -> None:
        while not await self._play_out(final, only_built_ins):
            self._machine.monitor.log("final held", division=self._division.division.name)
            await trio.sleep(_RETRY_SECONDS)

    async def _search_for_copies(self) -> None:
        await self._await_search()  # one that is under way may have begun before the last upload
        await trio.to_thread.run_sync(ask_for_search, self._division)
        await self._await_search()

    async def _await_search(self) -> None:
        while True:  # a command may end the search too, so only the store knows
            asked = await trio.to_thread.run_sync(asked_for, self._division)
            if self._division.division.id not in asked:
                return
            await trio.sleep(_SEARCH_LOOK_SECONDS)

    async def _play_out(self, final: Store, only_built_ins: bool) -> bool:
        """Say whether it is over. It is not while a fault of the arena's holds up a bot."""
        config, name = self._config, self._division.division.name
        versions = await trio.to_thread.run_sync(final.bots.versions)
        playing = [version for version in versions if version.current and not version.excluded]
        self.hashes_in_use = {version.hash for version in playing}
        built_ins = [version for version in playing if version.kind == "built-in"]

        def tell(notice: str) -> None:
            self._machine.monitor.log("final", division=name, notice=notice)

        rounds = FinalRounds(
            final,
            self._tables,
            self._machine.fitter,
            [version for version in playing if version.kind == "hosted"],
            config.format,
            config.final_places,
            config.final_margin,
            batches=False,
            say=tell,
            references=References(built_ins, config.final_built_in_matches),
        )
        is_over = False
        try:
            is_over = await rounds.play_out(only_built_ins)
        except* WorkerLost as lost:
            tell(str(first_error(lost)))
        return is_over


def _change_state(final: Store, played: Final, **changes: Any) -> None:
    """Nothing changes if the final has begun again since."""
    with final.database.writing():
        state = final.divisions.state_of(final.division)
        if state and state.began == played.began:
            final.divisions.set_state(final.division, state._replace(**changes))
