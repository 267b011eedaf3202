"""One run of `zsir match`: keeps its records, counts them, and tells of forfeits as they come."""

import time
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

from zsir_arena.cli import match_luck
from zsir_arena.cli.options import MOST_MATCHES
from zsir_arena.cli.progress import Progress, showing_progress
from zsir_arena.cli.run_files import RunFiles
from zsir_arena.cli.running import Outcome, run_to_end
from zsir_arena.cli.terminal import say
from zsir_arena.errors import ArenaError
from zsir_arena.hosting.launch import Manner
from zsir_arena.hosting.program import Bot, Program
from zsir_arena.hosting.system import join_command
from zsir_arena.hosting.venue import HostedSeat, open_venue
from zsir_arena.referee.match import Result, Terms
from zsir_arena.series import Enough, play_series
from zsir_arena.stats.adjusted import Adjusted
from zsir_arena.stats.sprt import Sprt
from zsir_arena.stats.tally import MOST_FORFEITS_IN_A_ROW, Tally
from zsir_arena.text import count
from zsir_arena.transport.address import LOOPBACK, Address

if TYPE_CHECKING:
    from zsir_arena.hosting.workshop import Workshop

_FORFEITS_TOLD = 3
# Past either of these, each table gets a referee process, which takes about a second to start.
_MANY_MATCHES = 2500
_TABLES_FOR_ONE_REFEREE = 4
# Batches help when the run is a long one, and much of a move's time is its messages, which alone
# take 1 to 3 ms.
_QUICK_MOVE_SECONDS = 0.004
_LONG_RUN_SECONDS = 3.0


class MatchRun:
    def __init__(
        self,
        specs: Sequence[str],
        bots: Sequence[Bot],
        terms: Terms,
        matches: int,
        out: Path | None,
        sprt: Sprt | None,
    ) -> None:
        self.terms = terms
        self.sprt = sprt
        self.tally = Tally()
        self.adjusted: Adjusted | None = None
        self.seconds = 0.0
        self.files = RunFiles([bot.name or "remote" for bot in bots[:2]], out)
        self._specs = specs
        self._bots = bots
        self._matches = matches
        self._seats: list[HostedSeat] = []
        self._table_count = 1

    def play(self, tables: int, address: Address, sandboxes: "Sequence[Workshop]" = ()) -> Outcome:
        """With `sandboxes`, there is one for each table."""
        self._table_count = tables
        manners = [workshop.manner() for workshop in sandboxes[:tables]] or [Manner()] * tables
        worth_it = self._matches >= _MANY_MATCHES or tables > _TABLES_FOR_ONE_REFEREE

        async def work() -> None:
            async with (
                showing_progress(self._progress),
                open_venue(self.files.logs, say, address, bool(sandboxes)) as venue,
            ):
                self._seats = venue.seat(self._bots, manners[0])
                if tables > 1 and worth_it and address is LOOPBACK:
                    await self._play_with_other_referees(sandboxes[1:])
                else:
                    here = [self._seats, *(venue.seat(self._bots, m) for m in manners[1:])]
                    await play_series(here, range(self._matches), self.terms, self._take, say)

        started = time.perf_counter()
        try:
            outcome = run_to_end(work)
        finally:
            self.files.close()
        self.seconds = time.perf_counter() - started
        if outcome.signal:
            played = count(self.tally.score.matches, "finished match")
            say(f"Interrupted after {played}. Those under way are void.")
        elif outcome.complete:
            self._mention_batches()
        return outcome

    def take_out_luck(self, wanted: bool | None) -> Outcome:
        """Unless the user said whether to, only if it costs little."""
        deals = sum(won.total() for won in self.tally.deals_won) + sum(self.tally.forfeits)
        if wanted is None:
            wanted = match_luck.is_cheap(deals, self.seconds) and self.files.records.is_file()

        async def work() -> None:
            self.adjusted = await match_luck.adjust(self.files.records, self.tally.score.matches)

        return run_to_end(work) if wanted else Outcome()

    async def _play_with_other_referees(self, sandboxes: "Sequence[Workshop]") -> None:
        from zsir_arena.hosting.workshop import Workshop  # slow to load, and short runs need none
        from zsir_arena.work.referees import play_series_together

        logs = self.files.logs
        others = sandboxes or [Workshop(logs, None)] * (self._table_count - 1)
        await play_series_together(
            self._seats, others, self._bots, logs, self._matches, self.terms, self._take, say
        )

    def _take(self, result: Result) -> None:
        record, tally = result.record, self.tally
        self.files.writer.write(record)
        tally.add(record, result.movers)
        if fault := record["fault"]:
            side = fault["seat"] % 2
            if tally.forfeits[side] <= _FORFEITS_TOLD:
                self._tell_forfeit(result, fault["seat"], fault["reason"])
            in_a_row = tally.forfeits_in_a_row[side]
            if in_a_row >= MOST_FORFEITS_IN_A_ROW:
                raise ArenaError(
                    f"stopped, as {tally.names[side]} forfeited {in_a_row} matches in a row. "
                    f"In the last one {fault['reason']}."
                )
        if self.sprt and self.sprt.verdict(tally.score):
            raise Enough

    def _tell_forfeit(self, result: Result, seat: int, reason: str) -> None:
        record, forfeits = result.record, self.tally.forfeits[seat % 2]
        say(f"{record['seats'][seat]} (seat {seat}) forfeited match {record['id']}: {reason}.")
        if forfeits == 1:
            if result.detail:
                say(indent(result.detail.rstrip(), "    "))
            spec, records = self._specs[seat], self.files.records
            debug = join_command("zsir", "debug", spec, records, "--match", record["id"])
            output = f"See its output in {result.log}, or replay" if result.log else "Replay"
            say(f"{output} the match: {debug}")
        elif forfeits == _FORFEITS_TOLD:
            say("Its later forfeits are only counted. The records give each one's reason.")

    def _progress(self) -> Progress:
        score, remark = self.tally.score, ""
        if score.matches:
            (first, second), (low, high) = self.tally.names, score.interval
            remark = f"{first} {score.wins:,}:{score.losses:,} {second}, {low:.1%} to {high:.1%}"
        if self.sprt:
            low, high = self.sprt.bounds
            remark = f"LLR {self.sprt.llr(score):+.2f} ({low:.2f} to {high:.2f})  {remark}"
        total = self._matches if self._matches < MOST_MATCHES else None
        return Progress(score.matches, total, remark)

    def _mention_batches(self) -> None:
        slow = [seat.entrant.name for seat in self._seats if not seat.entrant.takes_batches]
        move_seconds = self.seconds * self._table_count / max(1, self.tally.moves)
        launched = all(isinstance(bot, Program) for bot in self._bots)
        worthwhile = move_seconds < _QUICK_MOVE_SECONDS and self.seconds > _LONG_RUN_SECONDS
        if slow and launched and worthwhile:
            say(
                f"If {slow[0]} remembers nothing between turns, declare it stateless and this runs "
                "many times faster. In Python: zsir.run(act, stateless=True). Then run zsir check."
            )
