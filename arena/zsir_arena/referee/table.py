"""A table: one bot in each seat, playing match after match.

A table has one question outstanding, so only one of its bots thinks at a time. It plays one match
at a time, unless all its bots take batches: then it keeps many open and asks a seat for its turns
in all of them at once.

For paired deals it has two sets of seats, for the even matches and the odd, so that no process
sees a deck from both sides.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import cast

import trio

from zsir import Ending
from zsir_arena.common.errors import BotError
from zsir_arena.common.failure import AtFault
from zsir_arena.common.text import count
from zsir_arena.referee.blame import Blame
from zsir_arena.referee.interleaving import BatchSeat, InterleavedSeat, remind
from zsir_arena.referee.match import MatchSettings, RefereedMatch, Result
from zsir_arena.referee.order import Order
from zsir_arena.referee.seat import Fault, Seat

LARGEST_BATCH = 512
_SHARE_OF_MOVE_TIME = 0.1
# A bot this quick gains nothing from a larger batch, whose matches would not fit the CPU cache.
_QUICK_TURN_SECONDS, _LARGEST_QUICK_BATCH = 0.000_01, 128


class BatchSize:
    """Decides how many turns go into one question to an entrant, for all its processes.

    Batching must never cost a bot a match. A batch has one move's time in all, and is kept to a
    small share of that.
    """

    def __init__(self, allowed: bool, move_seconds: float) -> None:
        self.allowed = allowed
        self.limit = 1
        self._budget_seconds = move_seconds * _SHARE_OF_MOVE_TIME

    def answered(self, turns: int, seconds: float) -> None:
        if not self.allowed:
            return
        if seconds > self._budget_seconds:
            self.limit = max(1, int(turns * self._budget_seconds / seconds))
        elif 2 * seconds <= self._budget_seconds:
            is_quick = seconds < turns * _QUICK_TURN_SECONDS
            largest = _LARGEST_QUICK_BATCH if is_quick else LARGEST_BATCH
            self.limit = min(max(self.limit, 2 * turns), largest)

    def failed(self) -> None:
        """A batch was late or fatal. From now on, each turn answers for itself."""
        self.allowed = False
        self.limit = 1


_GONE = "it could not be restarted while this match was open"
_FULL_ENOUGH = 0.95  # so that matches are opened many at a time, and not before each question


class Table:
    def __init__(
        self,
        seats: Sequence[Seat],
        settings: MatchSettings,
        order: Order[Result],
        say: Callable[[str], None],
        blame: Blame | None = None,
        batch_sizes: dict[str, BatchSize] | None = None,
    ) -> None:
        """`batch_sizes` keeps what is learnt of each bot, for a later table of the same seats."""
        self._blame = blame or Blame()
        self._sizes = {} if batch_sizes is None else batch_sizes
        self._seats = list(seats)
        self._interleaved: list[InterleavedSeat] = []
        self._settings = settings
        self._order = order
        self._say = say
        self._open: dict[int, RefereedMatch] = {}  # oldest first
        self._has_mixed_matches = False
        """More than one match has been open since the last time that none was."""
        self._failures: dict[Seat, BotError] = {}
        """The first of these ends the table's play, once the open matches are over."""
        self._gone: dict[Seat, Fault] = {}

    async def play(self) -> None:
        """Play until the order has no matches left."""
        async with trio.open_nursery() as nursery:
            for number in range(len(self._seats)):
                nursery.start_soon(self._prepare, number)
        for seat in self._seats:
            new = BatchSize(seat.takes_batches, self._settings.clock.move_seconds)
            self._sizes.setdefault(seat.entrant.name, new)
        batches = all(seat.takes_batches for seat in self._seats)
        if batches:
            self._interleave()
        try:
            while self._open or not (self._order.all_taken or self._failures):
                if not self._open:
                    self._leave_matches()
                    await self._order.wait_for_room()
                # Only a bot with no memory is ever restarted here in the middle of a match.
                for number in range(len(self._seats)):
                    await self._keep_in_play(number)
                if not self._failures:
                    self._open_matches()
                if batches and self._open:
                    await self._ask_next_seat()
                elif self._open:
                    await self._play_out(*self._open.values())
        finally:
            self._leave_matches()
        if self._failures:
            raise next(iter(self._failures.values()))

    def _interleave(self) -> None:
        for number, seat in enumerate(self._seats):
            if seat.remembers:
                batching = self._sizes[seat.entrant.name].allowed
                interleaved = InterleavedSeat(cast(BatchSeat, seat), batching)
                self._seats[number] = interleaved
                self._interleaved.append(interleaved)

    def _leave_matches(self) -> None:
        self._has_mixed_matches = False
        for seat in self._interleaved:
            seat.leave_matches()
            if self._open:
                seat.void_matches()

    async def _prepare(self, number: int) -> None:
        with self._blame.on_seat(number):
            await self._seats[number].prepare()

    async def _keep_in_play(self, number: int) -> None:
        """Prepare a seat. Its failure voids no open match, or a bot that was losing could escape.

        It has one more start to play them out. If it fails again, it forfeits them.
        """
        seat = self._seats[number]
        while seat not in self._gone:
            try:
                await self._prepare(number)
            except BotError as error:
                if not self._open or error.failure.at_fault is AtFault.ARENA:
                    raise
                if seat in self._failures:
                    detail = f"It {error.trouble}\n{error.detail}"
                    self._gone[seat] = Fault(Ending.CRASH, _GONE, detail)
                self._failures.setdefault(seat, error)
            else:
                return

    async def _play_out(self, match: RefereedMatch) -> None:
        """Ask one turn a question. Most moves come this way, so it does nothing else."""
        while not match.result:
            seat = match.seats[match.to_move]
            try:
                (choice,), seconds = await seat.ask([match.turn()], match.clock.allowance_seconds)
            except Fault as fault:
                match.forfeit(fault)
                seat.dismiss()
                break
            try:
                match.play(choice, int(seconds * 1e6))
            except Fault as fault:
                match.forfeit(fault)
                if not seat.takes_batches:  # which has nothing to spoil another match
                    seat.dismiss()
        assert match.result
        self._close(match, match.result)

    def _open_matches(self) -> None:
        # Open matches spread over the seats, and each seat's share should fill its batch.
        wanted = 1 + (min(size.limit for size in self._sizes.values()) - 1) * len(self._seats)
        if len(self._open) > wanted * _FULL_ENOUGH:
            return
        players = self._settings.players
        sets = self._seats[:players], self._seats[-players:]  # the same, unless deals are paired
        for number in self._order.take(wanted - len(self._open)):
            seats = sets[number % 2]
            self._open[number] = RefereedMatch(self._settings.dealer(number), self._settings, seats)
        self._has_mixed_matches |= len(self._open) > 1

    async def _ask_next_seat(self) -> None:
        # The oldest match goes first, because all later results wait for it.
        oldest = next(iter(self._open.values()))
        seat = oldest.seats[oldest.to_move]
        if seat in self._gone:
            self._close(oldest, oldest.forfeit(self._gone[seat]))
            return
        size = self._sizes[seat.entrant.name]
        waiting = (match for match in self._open.values() if match.seats[match.to_move] is seat)
        batch = list(islice(waiting, size.limit))

        # A batch answered within one move's time proves that each of its turns was on time.
        alone = len(batch) == 1
        if isinstance(seat, InterleavedSeat) and seat.holds_endings and self._has_mixed_matches:
            alone = False  # it also spends time on the ends and starts of other matches
        seconds = oldest.clock.allowance_seconds if alone else oldest.clock.move_seconds
        try:
            if oldest.to_move in oldest.forgotten_by:
                await remind(oldest, self._settings.dealer(int(oldest.id)), self._settings.clock)
                seconds = oldest.clock.allowance_seconds
            choices, took = await seat.ask([match.turn() for match in batch], seconds)
        except Fault as fault:
            if alone:
                self._close(oldest, oldest.forfeit(fault))
            else:
                self._stop_batching(seat, size, len(batch), fault)
            seat.dismiss()
            return

        size.answered(len(batch), took)
        think_us = int(took * 1e6 / len(batch))
        for match, choice in zip(batch, choices, strict=True):
            match.batched |= not alone
            try:
                match.play(choice, think_us)
            except Fault as fault:
                match.forfeit(fault)
            if match.result:
                self._close(match, match.result)

    def _close(self, match: RefereedMatch, result: Result) -> None:
        number = int(match.id)
        del self._open[number]
        self._order.finish(number, result)

    def _stop_batching(self, seat: Seat, size: BatchSize, turns: int, fault: Fault) -> None:
        if size.allowed:
            self._say(
                f"{seat.entrant.name} failed a batch of {count(turns, 'turn')}: {fault.reason}. "
                "That forfeits nothing. It is restarted, and asked one turn at a time from now "
                f"on. See its output in {seat.log}"
            )
        size.failed()
        for interleaved in self._interleaved:
            if interleaved.entrant.name == seat.entrant.name:
                interleaved.holds_endings = False
                interleaved.dismiss()
                for match in self._open.values():
                    if interleaved in match.seats:
                        match.forgotten_by |= {match.seats.index(interleaved)}
