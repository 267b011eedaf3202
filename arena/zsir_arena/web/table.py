"""A person's table: referees them at seat 0 with no clock, and says what their browser may know."""

import math
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import trio

from zsir import Call, Ending
from zsir_arena.common.errors import ArenaError, explained
from zsir_arena.common.identity import Entrant
from zsir_arena.common.text import duration
from zsir_arena.referee.match import MatchSettings, RefereedMatch, Result
from zsir_arena.referee.seat import Choice, Fault, Seat
from zsir_arena.referee.solo_match import EmptySeat
from zsir_arena.review.judge import AFTER_A_HINT, Judge
from zsir_arena.web.scenes import Narrator
from zsir_arena.web.slow_answers import Answer, SlowAnswers

PERSON = "You"


class PersonsTable:
    def __init__(
        self,
        seat_bots: Callable[[], Awaitable[Sequence[Seat]]],
        settings: MatchSettings,
        keep: Callable[[Result], dict[str, Any]],
        judge: Judge,
        hints: SlowAnswers,
    ) -> None:
        """`seat_bots` comes before each match. `keep` stores one, and says where it is."""
        self._person = EmptySeat()
        self._person.entrant = Entrant(PERSON)
        self._seat_bots = seat_bots
        self._settings = settings
        self._keep = keep
        self._judge = judge
        self._hints = hints
        self._names: list[str] = []
        self._number = self._changes = 0
        self._narrator = Narrator([], [])
        self._legal: list[str] = []
        self._turn, self._hinted = b"", False
        self._chosen: Choice | None = None
        self._patience: trio.CancelScope | None = None
        self._preparing = True
        self._over: dict[str, Any] | None = None
        self._changed = trio.Event()

    # What the browser does. It is told nothing but the narrator's scenes and its legal moves.
    # All that it asks carries a stamp, so it may safely ask again when no answer comes.

    def state(self) -> dict[str, Any]:
        return {
            "run": self._settings.run,
            "match": self._number,
            "changes": self._changes,
            "stamp": self.stamp,
            "seats": self._names,
            "target": self._settings.target,
            "scenes": self._narrator.scenes,
            "legal": self._legal,
            "preparing": self._preparing,
            "over": self._over,
        }

    @property
    def stamp(self) -> str:
        """Changes whenever the state does."""
        return f"{self._settings.run}-{self._changes}"

    async def wait_for_change(self) -> None:
        await self._changed.wait()

    def move(self, stamp: str, move: str, call: Call | None) -> bool:
        """A slip or a second click is refused, where a bot would forfeit."""
        if stamp != self.stamp or move not in self._legal:
            return False
        note = AFTER_A_HINT if self._hinted else ""
        self._chosen, self._legal = (move, call, note, "", {}), []
        self._tell()
        return True

    async def hint(self, stamp: str) -> Answer:
        """The judge is sent the person's turn, as a bot in that seat would be."""
        if stamp != self.stamp or not self._legal:
            return {}
        turn = self._turn

        async def ask() -> Answer:
            return {"values": await self._judge.hint(turn)}

        answer = await self._hints.get(stamp, ask)
        if "values" in answer and stamp == self.stamp:
            self._hinted = True
        return answer

    def end(self, stamp: str) -> None:
        """The bot that is thinking forfeits."""
        if stamp == self.stamp and self._patience:
            self._patience.cancel()

    def again(self, stamp: str) -> None:
        if stamp == self.stamp and self._over:
            self._over, self._preparing = None, True
            self._tell()

    # What the referee does.

    async def run(self) -> None:
        while True:
            try:
                seats = [self._person, *await self._seat_bots()]
                self._over = self._keep(await self._play(seats))
            except* (ArenaError, OSError) as raised:
                trouble = explained(raised) or raised.exceptions[0]
                self._over, self._preparing = {"trouble": str(trouble)}, False
            self._tell()
            while self._over:
                await self.wait_for_change()

    async def _play(self, seats: Sequence[Seat]) -> Result:
        self._number += bool(self._names)
        match = RefereedMatch(self._settings.dealer(self._number), self._settings, seats)
        self._names, self._preparing = [seat.entrant.name for seat in seats], False
        self._narrator, deal = Narrator(self._names, open_hands=[0]), None
        while not match.result:
            if match.deal is not deal:
                self._narrator.dealt(deal := match.deal)
            seat = match.to_move
            try:
                match.play(
                    *await (self._bots_choice(match) if seat else self._persons_choice(match))
                )
            except Fault as fault:
                match.forfeit(fault)
                seats[seat].dismiss()
            else:
                self._narrator.moved(deal, seat, (deal.trick.moves or deal.tricks[-1].moves)[-1])
        self._narrator.ended(match.deal, match.result.record)
        return match.result

    async def _bots_choice(self, match: RefereedMatch) -> tuple[Choice, int]:
        started = trio.current_time()
        self._tell()
        with trio.CancelScope() as self._patience:
            (choice,), took = await match.seats[match.to_move].ask([match.turn()], math.inf)
            return choice, int(took * 1e6)
        waited = duration(round(trio.current_time() - started))
        raise Fault(
            Ending.TIMEOUT, f"it was still thinking after {waited}, and the match was ended"
        )

    async def _persons_choice(self, match: RefereedMatch) -> tuple[Choice, int]:
        started = trio.current_time()
        self._chosen, self._legal = None, list(match.deal.legal)
        self._turn, self._hinted = match.turn(), False
        self._tell()
        while not (chosen := self._chosen):
            await self.wait_for_change()
        return chosen, int((trio.current_time() - started) * 1e6)

    def _tell(self) -> None:
        self._changes += 1
        self._changed.set()
        self._changed = trio.Event()
