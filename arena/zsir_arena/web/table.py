"""A person's table: has the referee play their matches, and says what their browser may know.

The browser is told nothing but the scenes and the person's legal moves. Each of its requests
carries the stamp of the state that it saw, so it may safely ask again when no answer comes.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypedDict

import trio

from zsir import Call, DealResult, View
from zsir_arena.common.errors import ArenaError, explained
from zsir_arena.common.notices import say
from zsir_arena.records.values import Values
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.order import Order
from zsir_arena.referee.seat import Seat
from zsir_arena.referee.table import Table
from zsir_arena.review.judge import Judge
from zsir_arena.web.scenes import LiveScenes, Scene
from zsir_arena.web.slow_answers import Failed, SlowAnswers, Working
from zsir_arena.web.table_seats import PersonSeat, UntimedSeat


class MatchOver(TypedDict, total=False):
    """The browser shows this after a match."""

    trouble: str
    """Why it could not be played or kept."""
    replay: str
    debug: str
    """After a forfeit, the command that gives the bot that turn again."""
    log: str


class TableState(TypedDict):
    run: str
    match: int
    changes: int
    stamp: str
    seats: list[str]
    target: int
    scenes: list[Scene]
    legal: list[str]
    preparing: bool
    over: MatchOver | None


class Hint(TypedDict):
    values: Values


class PersonsTable:
    def __init__(
        self,
        seat_bots: Callable[[], Awaitable[Sequence[Seat]]],
        settings: MatchSettings,
        keep: Callable[[Result], MatchOver],
        judge: Judge,
        hints: SlowAnswers[Hint],
    ) -> None:
        """`seat_bots` gives the prepared bots before each match, and `keep` stores its result."""
        self._seat_bots = seat_bots
        self._settings = settings
        self._keep = keep
        self._judge = judge
        self._hints = hints
        self._person = PersonSeat(self._show)
        self._bots: list[UntimedSeat] = []
        self._names: list[str] = []
        self._live: LiveScenes | None = None
        self._number = 0
        self._preparing = True
        self._over: MatchOver | None = None
        self._changes = 0
        self._changed = trio.Event()

    async def run(self) -> None:
        """Play a match, and another whenever the person asks for one."""
        while True:
            try:
                result = await self._play(await self._seat_bots())
                self._over = self._keep(result)
            except* (ArenaError, OSError) as raised:
                trouble = explained(raised) or raised.exceptions[0]
                self._over = MatchOver(trouble=str(trouble))
                self._preparing = False
            self._note_change()
            while self._over:
                await self.wait_for_change()

    async def _play(self, bots: Sequence[Seat]) -> Result:
        if self._live:
            self._number += 1
        self._bots = [UntimedSeat(bot, self._show) for bot in bots]
        seats: list[Seat] = [self._person, *self._bots]
        self._names = [seat.entrant.name for seat in seats]
        self._live = LiveScenes(self._settings.dealer(self._number), self._names, viewer=0)
        results: list[Result] = []
        order = Order(range(self._number, self._number + 1), results.append)
        await Table(seats, self._settings, order, say).play()
        (result,) = results
        self._live.end(result.record)
        return result

    def _show(self, position: View | DealResult) -> None:
        assert self._live
        self._live.catch_up(position)
        self._preparing = False
        self._note_change()

    def _note_change(self) -> None:
        self._changes += 1
        self._changed.set()
        self._changed = trio.Event()

    def state(self) -> TableState:
        return {
            "run": self._settings.run,
            "match": self._number,
            "changes": self._changes,
            "stamp": self.stamp,
            "seats": self._names,
            "target": self._settings.target,
            "scenes": self._live.scenes if self._live else [],
            "legal": self._person.legal,
            "preparing": self._preparing,
            "over": self._over,
        }

    @property
    def stamp(self) -> str:
        """The stamp changes whenever the state does."""
        return f"{self._settings.run}-{self._changes}"

    async def wait_for_change(self) -> None:
        await self._changed.wait()

    def move(self, stamp: str, move: str, call: Call | None) -> bool:
        """Make the person's move, and say whether it was made. A second click is refused."""
        if stamp != self.stamp or not self._person.choose(move, call):
            return False
        self._note_change()
        return True

    async def hint(self, stamp: str) -> Hint | Working | Failed | None:
        """Send the person's turn to the judge. Give None if that turn has passed."""
        if stamp != self.stamp or not self._person.legal:
            return None
        turn = self._person.turn

        async def ask() -> Hint:
            return Hint(values=await self._judge.hint(turn))

        answer = await self._hints.get(stamp, ask)
        if "values" in answer and stamp == self.stamp:
            self._person.had_a_hint = True
        return answer

    def end(self, stamp: str) -> None:
        """End the match against the bot that is thinking."""
        if stamp == self.stamp:
            for bot in self._bots:
                bot.stop_waiting()

    def again(self, stamp: str) -> None:
        if stamp == self.stamp and self._over:
            self._over = None
            self._preparing = True
            self._note_change()
