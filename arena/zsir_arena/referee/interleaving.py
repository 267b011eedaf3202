"""Seats a bot whose memory belongs to a match, at a table that has many matches open.

After a MatchEnd a bot is off the clock until it says Ready, and could think about its other matches
then. So the endings go out with its next batch, on that batch's clock, until no match is open.
"""

from collections.abc import Awaitable
from typing import Protocol

from zsir.dealer import Dealer, is_match_end
from zsir_arena.common.clock import Clock
from zsir_arena.referee.match import RefereedMatch
from zsir_arena.referee.seat import Reply, Seat
from zsir_arena.referee.solo_match import SoloMatch


class BatchSeat(Seat, Protocol):
    """Every seat that takes batches can also do these."""

    def announce_with_next_question(self, endings: list[bytes]) -> None: ...

    def void_matches(self) -> None:
        """It remembers matches that will never end: replace it before it plays again."""


class InterleavedSeat:
    takes_batches = remembers = True

    def __init__(self, seat: BatchSeat, holds_endings: bool) -> None:
        self.entrant = seat.entrant
        self.log = seat.log
        self.holds_endings = holds_endings
        """This is false once it is asked about one match at a time."""
        self._seat = seat
        self._held: list[bytes] = []
        self._is_in_a_match = False

    async def prepare(self) -> None:
        if not self._is_in_a_match:  # a restart would lose its memory
            await self._seat.prepare()

    def ask(
        self, turns: list[bytes], seconds: float, values_wanted: bool = False
    ) -> Awaitable[Reply]:
        self._is_in_a_match = True
        self._seat.announce_with_next_question(self._held)
        self._held = []
        return self._seat.ask(turns, seconds, values_wanted)

    def announce(self, *endings: bytes) -> None:
        self._held += endings
        if not self.holds_endings and is_match_end(endings[-1]):
            self.leave_matches()

    def leave_matches(self) -> None:
        """Send the endings that are held, now that it has no match to think about."""
        self._seat.announce(*self._held)
        self._held = []
        self._is_in_a_match = False

    def void_matches(self) -> None:
        self._seat.void_matches()

    def dismiss(self) -> None:
        self.leave_matches()
        self._seat.dismiss()


async def remind(match: RefereedMatch, dealer: Dealer, clock: Clock) -> None:
    """Rebuild the memory of the restarted bot that is to move, or raise its `Fault`.

    `dealer` and `clock` are as they were at the match's start. The bot has as long for its earlier
    turns as it had then, and its answers are ignored.
    """
    number = match.to_move
    seat = match.seats[number]
    match.forgotten_by -= {number}
    again = SoloMatch(dealer, clock, seat, number)
    for move, think_us in match.moves_so_far():
        if again.to_move == number:
            _, seconds = await seat.ask([again.turn()], clock.allowance_seconds)
            clock = clock.after(int(seconds * 1e6))
        again.make(move, think_us)
    match.shorten_reserve(clock)
