"""Plays two sides against each other: `play_match`, which `zsir match` calls."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any

from zsir.dealing import Seed
from zsir_arena.bots.load import CACHE, load_bots
from zsir_arena.bots.spec import read_spec
from zsir_arena.errors import ArenaError, UsageError
from zsir_arena.interrupts import run_to_end
from zsir_arena.labels import without_params
from zsir_arena.launch.launched_seat import LaunchOptions
from zsir_arena.launch.program import Program
from zsir_arena.launch.seating import BotSeat, open_seating
from zsir_arena.progress import Progress, showing_progress
from zsir_arena.quantities import MOST_MATCHES, read_size
from zsir_arena.referee.format import Format
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.series import Enough, play_series
from zsir_arena.runs import luck
from zsir_arena.runs.run_folder import RunFiles
from zsir_arena.runs.summary import AWARDS, PERCENTILES, MatchSummary
from zsir_arena.stats.luck_adjusted import Adjusted
from zsir_arena.stats.sprt import Sprt
from zsir_arena.stats.tally import MOST_FORFEITS_IN_A_ROW, Tally
from zsir_arena.system import cores, join_command
from zsir_arena.text import count, say
from zsir_arena.transport.address import Address, listen_address
from zsir_arena.workers.pool import LocalPool
from zsir_arena.workers.shared_series import JoinSeries, play_series_together

if TYPE_CHECKING:
    from zsir_arena.bots.cache import BuildCache

_FORFEITS_TOLD = 3
# Batches help when the run is a long one, and much of a move's time is its messages, which over
# gRPC take 1 to 3 ms.
_QUICK_MOVE_SECONDS = 0.004
_LONG_RUN_SECONDS = 3.0


def play_match(
    bots: Sequence[str | Path],
    *,
    matches: int | None = None,
    players: int | None = None,
    target: int = 1,
    move_time: str = "1s",
    reserve: str = "5s",
    seed: str | int | None = None,
    jobs: int | None = None,
    out: str | Path | None = None,
    listen: str | None = None,
    sprt: tuple[float, float] | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    adjust: bool | None = None,
    batch: bool = True,
    sandbox: bool = False,
    memory: str = "1GiB",
    report: Callable[[MatchSummary], None] | None = None,
) -> MatchSummary:
    """Play `zsir match`, whose BOT arguments and options these are.

    `report` is also given the summary when an error or Ctrl-C ends the run early.
    """
    texts = [str(bots)] if isinstance(bots, str | Path) else list(map(str, bots))
    if not isinstance(bots, Path) and any(map(callable, bots)):
        raise UsageError("a bot is given as to zsir match. To play functions, use zsir.evaluate.")
    if len(texts) not in (2, 4):
        raise UsageError(f"a match takes 2 or 4 bots, not {len(texts)}: {', '.join(texts)}.")
    format = Format.read(len(texts) if players is None else players, target, move_time, reserve)
    if format.players < len(texts):
        raise UsageError("four bots need --players 4.")
    if any(type(n) is not int or n < 1 for n in (matches, jobs) if n is not None):
        raise UsageError("--matches and --jobs are whole numbers, and at least 1.")
    out, test = Path(out) if out else None, _read_sprt(sprt, alpha, beta)
    if adjust and out and out.exists() and not out.is_file():
        raise UsageError(f"--adjust reads the records back, so --out must be a file, not {out}.")
    if seed is not None and not str(seed).strip():
        raise UsageError("--seed is empty.")
    settings = MatchSettings(*format, Seed.random() if seed is None else Seed(str(seed)))
    address, texts = listen_address(listen), texts * (format.players // len(texts))
    specs = list(map(read_spec, texts))
    if (remote := any(spec.word == "remote" for spec in specs)) and settings.seed.guessable:
        raise UsageError(
            "a remote bot could work out so short a --seed from one hand. Give the 32 hex digits "
            "that an earlier run printed, or no seed."
        )

    matches = matches or (MOST_MATCHES if test else 1000)
    tables, caches = 1 if remote or listen else min(jobs or cores(), matches), []
    if sandbox:
        from zsir_arena.bots.cache import BuildCache  # slow to load, and most runs need none

        cache = BuildCache.of(CACHE, trusted=False, memory=read_size("--memory", memory))
        assert cache.sandbox
        run_to_end(cache.sandbox.prove)
        caches = cache.for_tables(tables)
    loaded = run_to_end(partial(load_bots, specs, cache if sandbox else None))
    names = [without_params(bot.entrant.name, bot.params) or "remote" for bot in loaded[:2]]
    run = _MatchRun(texts, loaded, settings, matches, RunFiles(names, out), test, batch)
    try:
        run.play(len(caches) or tables, address, caches)
    finally:
        if run.tally.score.matches:
            try:
                run.take_out_luck(adjust)
            finally:  # however that ends, the raw result is reported
                if report:
                    report(run.summary())
    return run.summary()


def _read_sprt(
    bounds: tuple[float, float] | None, alpha: float | None, beta: float | None
) -> Sprt | None:
    rates = {name: rate for name, rate in (("alpha", alpha), ("beta", beta)) if rate is not None}
    if bounds is not None and not (isinstance(bounds, Sequence) and len(bounds) == 2):
        raise UsageError(f"--sprt is two numbers, such as (0, 10), not {bounds!r}.")
    if rates and not bounds:
        raise UsageError("--alpha and --beta need --sprt.")
    try:
        return Sprt(*bounds, **rates) if bounds else None
    except ValueError as error:
        raise UsageError(f"{error}.") from None


@dataclass
class _MatchRun:
    """Keeps the records, counts them, and tells of forfeits as they come."""

    _specs: Sequence[str]
    _bots: Sequence[Program]
    settings: MatchSettings
    _matches: int
    files: RunFiles
    sprt: Sprt | None
    _batch: bool
    tally: Tally = field(default_factory=Tally)
    adjusted: Adjusted | None = None
    seconds: float = 0.0
    _seats: Sequence[BotSeat] = ()

    def summary(self) -> MatchSummary:
        tally, score, adjusted, sprt = self.tally, self.tally.score, self.adjusted, self.sprt
        think_seconds = {
            name: {f"p{p}": times.percentile(p) for p in PERCENTILES} | {"max": times.longest}
            for name, times in tally.think_times.items()
        }
        on_reserve, most_ms = tally.matches_on_reserve, tally.most_reserve_ms
        reserve = {
            n: {"matches": on_reserve[n], "most_seconds": most_ms[n] / 1000} for n in tally.seats
        }
        share: dict[str, Any] | None = None
        if adjusted:
            share = {"win_share": adjusted.share, "win_interval": list(adjusted.interval)}
        test: dict[str, Any] | None = None
        if sprt:
            test = {
                "llr": sprt.llr(score),
                "bounds": list(sprt.bounds),
                "verdict": sprt.verdict(score),
            }
        return MatchSummary(
            names=tally.names,
            matches=score.matches,
            players=self.settings.players,
            target=self.settings.target,
            wins=tally.wins,
            forfeits=tally.forfeits,
            win_share=score.share,
            win_interval=list(score.interval),
            elo=score.elo,
            elo_interval=list(score.elo_interval),
            led_first=tally.led_first,
            wins_leading_first=tally.wins_leading_first,
            deals_won=[[deals[award] for award in AWARDS] for deals in tally.deals_won],
            think_seconds=think_seconds,
            batched=all(seat.takes_batches for seat in self._seats),
            reserve=reserve,
            moves=tally.moves,
            seconds=round(self.seconds, 3),
            seed=self.settings.seed.text,
            records=str(self.files.records),
            logs=str(self.files.logs),
            adjusted=share,
            sprt=test,
        )

    def play(self, tables: int, address: Address, sandboxes: "Sequence[BuildCache]") -> None:
        """With `sandboxes`, there is one for each table."""
        options = sandboxes[0].launch_options() if sandboxes else LaunchOptions()

        async def work() -> None:
            async with (
                showing_progress(self._progress),
                open_seating(self.files.logs, address, bool(sandboxes)) as seating,
            ):
                seats = self._seats = seating.seat(
                    self._bots, replace(options, batches=self._batch)
                )
                if tables > 1:
                    await self._play_with_workers(tables - 1, sandboxes[1:])
                else:
                    await play_series(seats, range(self._matches), self.settings, self._take, say)

        started = time.perf_counter()
        try:
            run_to_end(work)
        except (KeyboardInterrupt, SystemExit):
            played = count(self.tally.score.matches, "finished match")
            say(f"Interrupted after {played}. Those under way are void.")
            raise
        finally:
            self.files.close()
            self.seconds = time.perf_counter() - started
        self._mention_batches(tables)

    def take_out_luck(self, wanted: bool | None) -> None:
        """Unless the user said whether to, only if it costs little."""
        deals = sum(won.total() for won in self.tally.deals_won) + sum(self.tally.forfeits)
        if wanted is None:
            wanted = luck.is_cheap(deals, self.seconds) and self.files.records.is_file()
        if wanted:
            matches = self.tally.score.matches
            self.adjusted = run_to_end(partial(luck.adjust, self.files.records, matches))

    async def _play_with_workers(self, workers: int, sandboxes: "Sequence[BuildCache]") -> None:
        def open_pool() -> LocalPool:
            from zsir_arena.bots.cache import BuildCache

            return LocalPool(sandboxes or [BuildCache(CACHE)] * workers)

        core = 0 if workers + 1 >= cores() else None
        job = JoinSeries(self._bots, self.settings, self.files.logs, self._batch, core)
        await play_series_together(self._seats, open_pool, job, self._matches, self._take)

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

    def _mention_batches(self, tables: int) -> None:
        slow = [seat.entrant.name for seat in self._seats if not seat.takes_batches]
        move_seconds = self.seconds * tables / max(1, self.tally.moves)
        launched = all(bot.command for bot in self._bots)
        worthwhile = move_seconds < _QUICK_MOVE_SECONDS and self.seconds > _LONG_RUN_SECONDS
        if slow and launched and worthwhile and self._batch:
            say(
                f"If {slow[0]} remembers nothing between turns, declare it stateless and this runs "
                "many times faster. In Python: zsir.run(act, stateless=True). Then run zsir check."
            )
