"""The seats at a person's table. The referee asks them as it asks any, but no clock runs out."""

import math
from collections.abc import Callable
from pathlib import Path

import trio

from zsir import Call, DealResult, Ending, View
from zsir.unparsed import parse_response, parse_turn
from zsir_arena.common.identity import Entrant
from zsir_arena.common.text import duration
from zsir_arena.referee.seat import Choice, Fault, Reply, Seat
from zsir_arena.review.judge import AFTER_A_HINT

PERSON = "You"

Show = Callable[[View | DealResult], None]
"""Is called with each position that the referee sends to a seat."""


class PersonSeat:
    """A seat that answers each turn with what a person chooses in the browser."""

    entrant = Entrant(PERSON)
    takes_batches = False
    remembers = True
    log: Path | None = None

    def __init__(self, show: Show) -> None:
        self.turn = b""
        """The encoded turn that was last asked."""
        self.legal: list[str] = []
        """The moves on offer. There are none unless the referee is waiting for the person."""
        self.had_a_hint = False
        self._show = show
        self._send_choice, self._choices = trio.open_memory_channel[Choice](1)

    def choose(self, move: str, call: Call | None) -> bool:
        """Answer the turn, and say whether the move was on offer. A slip forfeits nothing."""
        if move not in self.legal:
            return False
        self.legal = []
        note = AFTER_A_HINT if self.had_a_hint else ""
        self._send_choice.send_nowait((move, call, note, "", {}))
        return True

    async def prepare(self) -> None:
        """A person is always ready."""

    async def ask(self, turns: list[bytes], seconds: float, values_wanted: bool = False) -> Reply:
        started = trio.current_time()
        (self.turn,) = turns
        view = View(parse_turn(self.turn))
        self.legal = list(view.legal)
        self.had_a_hint = False
        self._show(view)
        choice = await self._choices.receive()
        return [choice], trio.current_time() - started

    def announce(self, *endings: bytes) -> None:
        for message in map(parse_response, endings):
            if message.HasField("deal_end"):
                self._show(DealResult(message.deal_end))

    def dismiss(self) -> None:
        """A person is never replaced."""


class UntimedSeat:
    """Wraps a bot's prepared seat, so that it may think until the person ends the match."""

    def __init__(self, bot: Seat, show: Show) -> None:
        self.entrant = bot.entrant
        self.takes_batches = False
        self.remembers = bot.remembers
        self.log = bot.log
        self._bot = bot
        self._show = show
        self._thinking = trio.CancelScope()

    def stop_waiting(self) -> None:
        """Make the bot forfeit, if it is thinking."""
        self._thinking.cancel()

    async def prepare(self) -> None:
        await self._bot.prepare()

    async def ask(self, turns: list[bytes], seconds: float, values_wanted: bool = False) -> Reply:
        started = trio.current_time()
        (turn,) = turns
        self._show(View(parse_turn(turn)))
        self._thinking = trio.CancelScope()
        with self._thinking:
            return await self._bot.ask(turns, math.inf, values_wanted)
        waited = duration(round(trio.current_time() - started))
        raise Fault(
            Ending.TIMEOUT, f"it was still thinking after {waited}, and the match was ended"
        )

    def announce(self, *endings: bytes) -> None:
        self._bot.announce(*endings)

    def dismiss(self) -> None:
        self._bot.dismiss()
