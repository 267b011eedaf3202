"""One run of `zsir match`: keeps the records, counts them, and tells of forfeits as they come."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from textwrap import indent
from typing import TYPE_CHECKING, NamedTuple

from zsir_arena.bots.last_test import LastTest
from zsir_arena.bots.load import Loader
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.notices import say
from zsir_arena.common.output import VERSIONS
from zsir_arena.common.progress import Progress, showing_progress
from zsir_arena.common.quantities import MOST_MATCHES
from zsir_arena.common.system import cores, join_command
from zsir_arena.common.text import count
from zsir_arena.launch.launched_seat import LaunchedSeat, LaunchOptions
from zsir_arena.launch.program import Program
from zsir_arena.launch.resource_use import ResourceUse
from zsir_arena.launch.seating import BotSeat, Seating, open_seating
from zsir_arena.match import luck
from zsir_arena.match.evidence import Evidence
from zsir_arena.match.summary import MatchSummary, PairsSummary, sandbox_report, summarise
from zsir_arena.match.tables import Tables
from zsir_arena.match.turned_pairs import TurnedPairs
from zsir_arena.records.format import Record
from zsir_arena.records.partner import PARTNER, as_lined_up, bots_by_seat
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.series import Enough
from zsir_arena.scheduling.ignored_data import changed_data, stamps_of
from zsir_arena.scheduling.run_folder import RunFiles
from zsir_arena.scheduling.saved_run import SavedRun, only_run_in, results_in
from zsir_arena.stats.comparison import Comparison
from zsir_arena.stats.forfeits import MOST_FORFEITS_IN_A_ROW, ForfeitsInARow
from zsir_arena.stats.tally import Tally
from zsir_arena.transport.address import Address
from zsir_arena.workers.match_table import MatchTable, staying_near
from zsir_arena.workers.pool import Worker

if TYPE_CHECKING:
    from zsir_arena.bots.cache import BuildCache

_FORFEITS_TOLD = 3
# Batches help when the run is a long one, and much of a move's time is its messages, which over
# gRPC take 1 to 3 ms.
_QUICK_MOVE_SECONDS = 0.004
_LONG_RUN_SECONDS = 3.0


class Forfeiter(NamedTuple):
    name: str
    place: int
    """This is its place among the run's bots."""
    forfeits: int
    in_a_row: int


@dataclass
class MatchRun:
    _saved: SavedRun
    _loader: Loader
    _bots: Sequence[Program]
    _settings: MatchSettings
    _files: RunFiles
    _sandbox: "BuildCache | None"
    _schedule = Tables

    def __post_init__(self) -> None:
        options, paired = self._saved.options, self._settings.paired
        test = options.test()
        self._has_partner = options.partner is not None
        self.tally = Tally(self._has_partner)
        self._in_a_row = ForfeitsInARow()  # a resumed run counts afresh
        self._total = options.total(paired)
        self._comparison = Comparison(paired, bool(test) and options.adjust is not False, test)
        self._evidence = Evidence(self._comparison, self._has_partner)
        self._turned = TurnedPairs(self._files.records, self._files.logs)
        self._seats: Sequence[BotSeat] = ()
        self._versions: list[str] | None = None
        self._earlier = 0  # matches, from before it was resumed
        self._batched = self._is_saved = self._played_out = False
        if self._saved.data is None:
            self._saved.data = stamps_of(self._bots)
        self._held = ExitStack()
        self._held.callback(self._files.close)
        self._held.callback(self._turned.close)

    @property
    def has_a_remote_bot(self) -> bool:
        return not all(bot.command for bot in self._bots)

    @property
    def _seated(self) -> Sequence[Program]:
        """These are the bots that a table launches."""
        return self._bots

    def _seat(self, seating: Seating, options: LaunchOptions) -> Sequence[BotSeat]:
        return seating.seat_table(self._bots, options, self._settings.paired)

    def close(self) -> None:
        self._held.close()

    def go_on(self, matches: int | None) -> None:
        """Count what its records hold. `matches` is a new total."""
        saved = self._saved
        self._held.callback(only_run_in(self._files.logs).release)
        self._is_saved = True
        for result in results_in(self._files.records, saved.run):
            self._count(result)
        self._files.writer.note_size()
        played = self._earlier = self.tally.score.matches
        was_finished = played >= self._total
        if self._comparison.is_over:
            say("That test is over, so there is nothing more to play.")
            self._total = played
            return
        fewest = played + 1 if was_finished else played
        if matches and matches < fewest:
            has = count(played, "match")
            raise UsageError(f"--matches counts the whole run, which has {has} already.")
        if matches or (was_finished and self._comparison.sprt):
            earlier_total, saved.options = self._total, replace(saved.options, matches=matches)
            self._total = saved.options.total(self._settings.paired)
            saved.extended |= self._total != earlier_total and not self._comparison.sprt
        elif was_finished:
            say(f"That run is finished. To add to it, give --matches above {played:,}.")
        saved.save(self._files.logs)

    def play(self, jobs: int, address: Address) -> None:
        numbers = range(self._earlier, self._total)
        if not numbers:
            return
        tables = 1 if self.has_a_remote_bot else min(jobs, len(numbers))
        sandboxes = self._sandbox.for_tables(tables) if self._sandbox else []
        options = sandboxes[0].launch_options() if sandboxes else LaunchOptions()
        options = replace(
            options, batches=self._saved.options.batch, measures_memory=bool(sandboxes)
        )
        tables = len(sandboxes) or tables

        async def work() -> None:
            async with (
                showing_progress(self._progress),
                open_seating(self._files.logs, address, bool(sandboxes)) as seating,
            ):
                self._seats = self._seat(seating, options)
                try:
                    await self._play_at_tables(numbers, tables, sandboxes[1:])
                finally:
                    for bot, seat in zip(cycle(self._seated), self._seats):
                        if sandboxes and isinstance(seat, LaunchedSeat):
                            self._note_use(bot, ResourceUse.of([seat]))

        started = time.perf_counter()
        try:
            run_to_end(work)
        except (KeyboardInterrupt, SystemExit):
            played = count(self.tally.score.matches, "finished match")
            say(f"Interrupted after {played}. Those under way are void.")
            self._offer_to_go_on()
            raise
        finally:
            self._saved.seconds += time.perf_counter() - started
            if self._is_saved:
                with suppress(ArenaError):  # only the time is new, and the disk may be full
                    self._saved.save(self._files.logs)
            self._note_test()
        if self._comparison.sprt and not self._comparison.is_over:
            self._offer_to_go_on()
        self._mention_batches(tables)

    def _note_use(self, bot: Program, use: ResourceUse) -> None:
        uses, name = self._saved.resource_use, bot.entrant.name
        uses[name] = ResourceUse.highest([use, uses.get(name, use)])

    def _note_test(self) -> None:
        """A test is of the first side's bot, and `zsir versions` shows how it came out."""
        if (sprt := self._comparison.sprt) and self.tally.score.matches:
            test: LastTest = {
                "verdict": self._comparison.verdict,
                "elo": [sprt.elo0, sprt.elo1],
                "against": self._tested_against(),
                "settings": list(self._loader.specs[0].settings),
                "matches": self.tally.score.matches,
            }
            self._loader.note_test(self._bots[0].entrant.hash, test)

    def _tested_against(self) -> str:
        beside = f" (each beside {self.tally.partner})" if self._has_partner else ""
        return self.tally.names[1] + beside

    def _offer_to_go_on(self) -> None:
        if self._is_saved:
            say(f"To go on: {join_command('zsir', 'match', '--resume', self._files.records)}")

    async def _play_at_tables(
        self, numbers: range, tables: int, sandboxes: "Sequence[BuildCache]"
    ) -> None:
        """In a sandboxed run, each table but the first has one of the `sandboxes`."""
        has_every_core = tables > 1 and tables >= cores()

        def make_workers() -> list[Worker]:
            if tables == 1:
                return []
            # These are slow to load, and a short run needs neither.
            from zsir_arena.bots.cache import BuildCache  # noqa: PLC0415
            from zsir_arena.bots.version_store import VersionStore  # noqa: PLC0415

            caches = sandboxes or BuildCache(VersionStore.at(VERSIONS)).for_tables(tables - 1)
            workers = []
            for place, cache in enumerate(caches, 1):
                logs = self._files.logs / f"table-{place + 1}"
                table = MatchTable(logs, place if has_every_core else None)
                workers.append(Worker(cache, table=table))
            return workers

        batches = self._saved.options.batch
        note_use = self._note_use if self._sandbox else None
        schedule = self._schedule(
            self._seated, self._settings, batches, numbers, self._take, self._has_partner, note_use
        )
        async with staying_near(0 if has_every_core else None):
            await schedule.play_all(self._seats, make_workers)

    def take_out_luck(self) -> None:
        """By default this is done only if it costs little. A test does it as it goes."""
        wanted, records = self._saved.options.adjust, self._files.records
        deals = sum(won.total() for won in self.tally.deals_won)
        deals += sum(self.tally.forfeits) + sum(self.tally.partner_forfeits)
        if wanted is None:
            wanted = luck.is_cheap(deals, self._saved.seconds) and records.is_file()
        if wanted and not self._comparison.sprt:
            adjust = partial(luck.adjust, records, self.tally.score.matches, self._settings.paired)
            self._comparison.adjusted = run_to_end(adjust)

    def summary(self) -> MatchSummary:
        summary = summarise(
            self.tally,
            self._comparison,
            self._settings,
            batched=self._batched,
            seconds=round(self._saved.seconds, 3),
            records=str(self._files.records),
            logs=str(self._files.logs),
            extended=self._saved.extended,
            changed_data=changed_data(self._saved.data or {}, self._bots),
            pairs=self._pairs() if self._settings.paired else None,
        )
        if not (self._sandbox and self._sandbox.sandbox and self._saved.resource_use):
            return summary
        limit = self._sandbox.sandbox.limits.memory
        return replace(summary, **sandbox_report(self._saved.resource_use, limit))

    def _pairs(self) -> PairsSummary:
        evidence = self._evidence
        return self._turned.summary(evidence.comparison.raw.count, evidence.alike, evidence.turned)

    def _count(self, result: Result) -> None:
        record = result.record
        self._versions, self._batched = (
            self._versions_in(record),
            self._batched or record["batched"],
        )
        self.tally.add(record, result.movers)
        if turned := self._evidence.add(record, result.movers):
            self._turned.add(turned, self.tally.names)

    def _versions_in(self, record: Record) -> list[str]:
        return as_lined_up(record, record["versions"]) if self._has_partner else record["versions"]

    def _take(self, result: Result) -> None:
        record = result.record
        if self._versions not in (None, self._versions_in(record)):
            raise ArenaError("that run was played by another version of a bot. Start a new one.")
        for bot in self._bots:
            bot.refuse_an_edit()
        # Before the first record, so that a kill never leaves one that cannot be gone on from.
        if not self._is_saved and self._files.records.is_file():
            self._held.callback(only_run_in(self._files.logs).release)
            self._saved.save(self._files.logs)
            self._is_saved = True
        self._files.writer.write(record)
        self._count(result)
        forfeiter, fault = self._note_result(record), record["fault"]
        if forfeiter and fault:
            if forfeiter.forfeits <= _FORFEITS_TOLD:
                self._tell_forfeit(result, fault["seat"], fault["reason"], forfeiter)
            if forfeiter.in_a_row >= MOST_FORFEITS_IN_A_ROW:
                raise ArenaError(
                    f"stopped, as {forfeiter.name} forfeited {forfeiter.in_a_row} matches in a "
                    f"row. In the last one {fault['reason']}."
                )
        elif not self._played_out:
            self._played_out = True
            self._loader.note_played()
        if self._comparison.is_over:
            raise Enough

    def _note_result(self, record: Record) -> Forfeiter | None:
        """Count forfeits in a row, and give the bot that forfeited this match, if any did."""
        bots = bots_by_seat(record) if self._has_partner else [0, 1, 0, 1]
        self._in_a_row.add(record, bots)
        if not (fault := record["fault"]):
            return None
        tally, at_fault = self.tally, bots[fault["seat"]]
        if at_fault == PARTNER:
            name, forfeits = f"the partner {tally.partner}", sum(tally.partner_forfeits)
        else:
            name, forfeits = tally.names[at_fault], tally.forfeits[at_fault]
        place = at_fault if self._has_partner else fault["seat"]
        return Forfeiter(name, place, forfeits, self._in_a_row.of(at_fault))

    def _tell_forfeit(self, result: Result, seat: int, reason: str, forfeiter: Forfeiter) -> None:
        record, place, forfeits = result.record, forfeiter.place, forfeiter.forfeits
        say(f"{record['seats'][seat]} (seat {seat}) forfeited match {record['id']}: {reason}.")
        if forfeits == 1:
            if result.detail:
                say(indent(result.detail.rstrip(), "    "))
            options, records = self._saved.options, self._files.records
            typed = [*options.bots, *options.against]
            if options.partner is not None:
                typed.append(options.partner)
            pinned = self._loader.specs[place]
            spec = pinned.argument if pinned.version else typed[place % len(typed)]
            debug = join_command("zsir", "debug", spec, records, "--match", record["id"])
            output = f"See its output in {result.log}, or replay" if result.log else "Replay"
            say(f"{output} the match: {debug}")
        elif forfeits == _FORFEITS_TOLD:
            say("Its later forfeits are only counted. The records give each one's reason.")

    def _progress(self) -> Progress:
        score, comparison = self.tally.score, self._comparison
        remark = self._score_so_far() if score.matches else ""
        if comparison.sprt:
            low, high = comparison.sprt.bounds
            remark = f"LLR {comparison.llr:+.2f} ({low:.2f} to {high:.2f})  {remark}"
        total = self._total - self._earlier if self._total < MOST_MATCHES else None
        return Progress(score.matches - self._earlier, total, remark)

    def _score_so_far(self) -> str:
        score, (first, second) = self.tally.score, self.tally.names
        low, high = (self._comparison.raw if self._comparison.paired else score).interval
        return f"{first} {score.wins:,}:{score.losses:,} {second}, {low:.1%} to {high:.1%}"

    def _mention_batches(self, tables: int) -> None:
        slow = [seat.entrant.name for seat in self._seats if not seat.takes_batches]
        move_seconds = self._saved.seconds * tables / max(1, self.tally.moves)
        launched = not self.has_a_remote_bot
        worthwhile = move_seconds < _QUICK_MOVE_SECONDS and self._saved.seconds > _LONG_RUN_SECONDS
        if slow and launched and worthwhile and self._saved.options.batch:
            say(
                f"If {slow[0]} remembers nothing from one match to the next, say that it is "
                "interleaved, and this runs many times faster. In Python: zsir.run(Bot, "
                "interleaved=True), or stateless=True for a function. Then run zsir check."
            )
