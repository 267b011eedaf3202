"""A match in which only one seat has a real bot, and the caller moves for the others."""

from pathlib import Path

from zsir import Ending, IllegalMove, Move, View
from zsir.dealer import Dealer
from zsir.unparsed import parse_turn
from zsir.wire import MOVE_FROM_WIRE
from zsir_arena.common.clock import Clock
from zsir_arena.common.identity import Entrant
from zsir_arena.referee.match import MatchSettings, RefereedMatch, with_checked_values
from zsir_arena.referee.seat import Choice, Fault, Reply, Seat


class EmptySeat:
    entrant = Entrant("nobody")
    takes_batches = remembers = False
    log: Path | None = None

    async def prepare(self) -> None:
        """There is nobody to wait for."""

    async def ask(self, turns: list[bytes], seconds: float, values_wanted: bool = False) -> Reply:
        raise Fault(Ending.DISCONNECT, "its seat is empty")

    def announce(self, *endings: bytes) -> None:
        """There is nobody to tell."""

    def dismiss(self) -> None:
        """There is nobody to replace."""


class SoloMatch(RefereedMatch):
    def __init__(self, dealer: Dealer, clock: Clock, bot: Seat, seat: int) -> None:
        players = dealer.match.players
        seats = [bot if number == seat else EmptySeat() for number in range(players)]
        super().__init__(dealer, MatchSettings(players, dealer.match.target, clock), seats)

    @property
    def view(self) -> View:
        """This is the view of the seat to move."""
        return View(parse_turn(self.turn()))

    def make(self, move: Move, think_us: int = 0) -> None:
        self.play((move, move.call, "", "", {}), think_us)

    def read(self, choice: Choice) -> Move | Fault:
        """Say what would come of this choice, without making it."""
        text, call, note, error, given = choice
        deal, move = self._dealer.deal, MOVE_FROM_WIRE.get(text)
        if error or move is None:
            return self._no_move(text, error)
        try:
            deal.copy().play(move)
        except IllegalMove as illegal:
            return Fault(Ending.ILLEGAL, f"it {illegal}")
        note, values = with_checked_values(note, given, deal.legal)
        return (
            move.with_call(call if deal.players == 4 else None).with_note(note).with_values(values)
        )
