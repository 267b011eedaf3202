"""Holds a tournament: enters its bots and plays what is missing, or only checks them."""

import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import NamedTuple

import trio

from zsir_arena.authoring.check import BuildAndCheck
from zsir_arena.authoring.pace import MeasurePace, Pace
from zsir_arena.bots.cache import BuildCache
from zsir_arena.bots.pruning import FOR_A_CONTEST, prune
from zsir_arena.bots.resolver import take_snapshot
from zsir_arena.bots.spec import Spec
from zsir_arena.common.errors import ArenasFault, BotError, UsageError
from zsir_arena.common.identity import Entrant
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.labels import with_id
from zsir_arena.common.notices import say
from zsir_arena.common.progress import Progress, showing_progress
from zsir_arena.common.quantities import read_size
from zsir_arena.common.same_bot import find_named
from zsir_arena.common.system import cores, join_command
from zsir_arena.common.text import count
from zsir_arena.scheduling.options import TournamentOptions
from zsir_arena.store.database import STORE, owning
from zsir_arena.store.enrolment import enrol, refresh_built_ins, say_unlisted
from zsir_arena.store.final_rules import keep_rules
from zsir_arena.store.history import note_ratings
from zsir_arena.store.standings import Standings
from zsir_arena.store.store import Store
from zsir_arena.tournament.beside_itself import MATCHES_BESIDE_ITSELF, BesideItself
from zsir_arena.tournament.estimate import Estimate
from zsir_arena.tournament.export_bots import exported_students
from zsir_arena.tournament.final import FinalRounds, rules_for
from zsir_arena.tournament.kept_options import remember
from zsir_arena.tournament.mixed_tournament import MixedTournament
from zsir_arena.tournament.pairs_left import PairsLeft
from zsir_arena.tournament.round_robin import RoundRobin
from zsir_arena.workers.pool import LocalPool, Pool, prepare


class Checked(NamedTuple):
    entrant: Entrant
    owner: str
    remark: str


class Tournament:
    def __init__(self, folder: Path, options: TournamentOptions) -> None:
        self.folder = folder
        self.options = options
        self.format = options.format()
        memory = read_size("--memory", options.memory)
        self.max_bytes = read_size("--max-size", options.max_size)
        base_env = Path(options.base_env) if options.base_env else None
        self.cache = BuildCache.of(folder / "cache", options.trusted, memory, base_env)

    def hold(
        self, specs: Sequence[Spec], budget_seconds: float, report: Callable[[Standings], None]
    ) -> None:
        """Enter the bots and play. `report` is given the standings, also after Ctrl-C."""
        gauntlet = self.options.gauntlet
        top, margin = self.options.top, self.options.margin
        is_new = not (self.folder / STORE).exists()
        has_roster = any(spec.roster_id for spec in specs)
        if is_new and len(set(specs)) < 2 and not has_roster:
            raise UsageError("a tournament needs at least two bots, a --class or a --roster.")
        if is_new and self.options.mixed and len(set(specs)) < 4 and not has_roster:
            raise UsageError("a mixed tournament needs at least four bots, to fill a table.")
        students = exported_students(specs)
        self._prove_sandbox()
        with Store(self.folder, create=True, kind="tournament") as store, owning(self.folder):
            store.keep_format(self.format)
            given = self._snapshots(store, specs)
            # So that no bot is ever entered without the options that it was entered under.
            with store.database.writing():
                entrants = enrol(store, given, students)
                refresh_built_ins(store)
                field = [e for e in store.bots.versions() if _plays(e, self.options.all_versions)]
                if gauntlet:
                    store.bots.find(gauntlet)  # which suggests a name, if there is no such bot
                runner = _find_runner(field, gauntlet) if gauntlet else None
                remember(store, self.options)
                keep_rules(store, rules_for(field, top, margin) if top else None)
            missing = {spec.roster_id: given[spec].failure for spec in given if spec.missing}
            for entrant in entrants:
                if not entrant.hash:
                    say(f"{with_id(entrant)} is out: {entrant.failure}.")
                elif why := missing.get(entrant.roster_id):
                    say(f"{with_id(entrant)} plays as it was entered before: {why}.")
            say_unlisted(store)
            prune(self.cache.store, FOR_A_CONTEST, {entrant.hash for entrant in field})

            async def work() -> None:
                async with self._pool(store) as pool:
                    with trio.move_on_after(budget_seconds):
                        if top:
                            await self._play_final(store, pool, field, top)
                        else:
                            await self._play_round_robin(store, pool, field, runner)

            try:
                run_to_end(work)
            finally:
                if not isinstance(sys.exception(), Exception):
                    note_ratings(store)
                    report(Standings(store))

    async def _play_round_robin(
        self, store: Store, pool: Pool, field: Sequence[Entrant], runner: Entrant | None
    ) -> None:
        options = self.options
        given = store, pool, field, self.format, options.matches
        robin: RoundRobin | MixedTournament
        if options.mixed:
            robin = MixedTournament(*given, options.batch)
        else:
            robin = RoundRobin(*given, runner, options.batch)
        say(f"{count(len(field), 'bot')}, {count(robin.total, 'match')} to play.")
        try:
            async with showing_progress(lambda: Progress(robin.results.stored, robin.total, "")):
                await robin.run()
        finally:
            if (left := robin.total - robin.results.stored) > 0:
                self._say_stopped(f"with up to {count(left, 'match')} to play")
        if isinstance(robin, MixedTournament) and robin.can_fill_a_table:
            await self._play_beside_themselves(store, pool, field)

    async def _play_beside_themselves(
        self, store: Store, pool: Pool, field: Sequence[Entrant]
    ) -> None:
        each = min(MATCHES_BESIDE_ITSELF, self.options.matches)
        unrated = BesideItself(store, pool, self.format, each, self.options.batch)
        if not (total := unrated.plan(field)):
            return
        say(f"The ratings are complete. {count(total, 'unrated match')} of bots beside themselves.")
        try:
            async with showing_progress(lambda: Progress(unrated.played, total, "")):
                await unrated.play_all()
        except BaseException:
            self._say_stopped("before the last of the unrated matches")
            raise

    async def _play_final(
        self, store: Store, pool: Pool, field: Sequence[Entrant], top: int
    ) -> None:
        margin, batches = self.options.margin, self.options.batch
        final = FinalRounds(store, pool, None, field, self.format, top, margin, batches, say)
        places = count(min(top, len(field)), "place")
        say(f"{count(len(field), 'bot')} play for {places}. Close ones take the longest.")

        def so_far() -> Progress:
            return Progress(final.results.stored, None, f"{count(final.still_in, 'bot')} still in.")

        try:
            async with showing_progress(so_far):
                await final.play_out()
        except BaseException:
            self._say_stopped("before the final's end")
            raise

    def _say_stopped(self, when: str) -> None:
        again = join_command("zsir", "tournament", "--dir", self.folder)
        say(f"Stopped {when}. To go on: {again}")

    def dry_run(self, specs: Sequence[Spec]) -> tuple[list[Checked], float]:
        """Build and check the bots. Give a row for each, and the seconds that a run would take.

        It enters nobody, but what it builds is kept for the real run.
        """
        matches, gauntlet = self.options.matches, self.options.gauntlet
        if not specs:
            raise UsageError("--dry-run needs bots, a --class or a --roster.")
        self._prove_sandbox()
        with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch), create=True) as store:
            entrants = enrol(store, self._snapshots(store, specs))
            owners = {entrant: store.bots.handed_in(entrant).owner for entrant in entrants}
            failures = {entrant: entrant.failure for entrant in entrants if entrant.failure}

            entered, accounts = self._entered(), store.bots.accounts()
            prune(self.cache.store, FOR_A_CONTEST, {e.hash for e in [*entrants, *entered]})
            estimate = Estimate(self.format)
            held: dict[Entrant, str] = {}
            remarks: dict[Entrant, str] = {}
            runner = None
            if gauntlet:  # it may be one that was entered before, and so is not among these
                earlier = [entrant._replace(id=-entrant.id) for entrant in entered]
                runner = _find_runner([*entrants, *earlier], gauntlet)
                if runner not in entrants:
                    estimate.paces[runner] = Pace()

            async def check(pool: Pool, entrant: Entrant) -> None:
                check = BuildAndCheck((entrant,), self.format)
                measure = MeasurePace((entrant,), self.format, self.options.batch)
                error = await prepare(pool, check)
                found = error if error else await prepare(pool, measure)
                if isinstance(found, BotError):
                    say(str(found))
                else:
                    estimate.paces[entrant], remarks[entrant] = found, _remark(found)
                if isinstance(found, ArenasFault):
                    held[entrant], failures[entrant] = found.trouble, ""
                else:
                    failures[entrant] = found.reason if isinstance(found, BotError) else ""

            async def work() -> int:
                async with (
                    showing_progress(lambda: Progress(len(failures), len(entrants), ""), "bots"),
                    self._pool(store) as pool,
                    trio.open_nursery() as nursery,
                ):
                    for entrant in set(entrants) - set(failures):
                        nursery.start_soon(check, pool, entrant)
                return pool.size

            tables = run_to_end(work)
        checked = [
            Checked(
                e._replace(failure=failures[e], held=held.get(e, "")), owners[e], remarks.get(e, "")
            )
            for e in entrants
        ]
        if top := self.options.top:
            # In mixed sides, a gap between two bots shows as half of it.
            margin = self.options.margin / 2 if self.options.mixed else self.options.margin
            seconds, words = estimate.of_a_final(top, margin, tables)
            if words:
                say(words)
            return checked, seconds
        if self.options.mixed:
            seconds, words = estimate.of_mixed_sides(matches, tables)
            say(words)
            return checked, seconds
        left = PairsLeft(list(estimate.paces), matches, {}, runner, accounts)
        if left.at_first:
            bots, to_play = count(len(estimate.paces), "bot"), count(left.at_first, "match")
            say(f"{bots} would play {to_play}. {estimate.describe(left, matches, tables)}")
        played, weight = left.sample()
        return checked, weight * estimate.seconds(played, matches, tables)

    def _entered(self) -> list[Entrant]:
        """Give the versions that an earlier run entered and that still play."""
        if not (self.folder / STORE).exists():
            return []
        with Store(self.folder) as store:
            all_versions = store.tournament_options.all_versions
            return [entrant for entrant in store.bots.versions() if _plays(entrant, all_versions)]

    def _snapshots(self, store: Store, specs: Sequence[Spec]) -> dict[Spec, Entrant]:
        keep = store.bots.keep_snapshot
        with store.database.writing():  # so that a class costs one flush to the disk
            return {s: take_snapshot(s, self.max_bytes, keep) for s in dict.fromkeys(specs)}

    def _prove_sandbox(self) -> None:
        sandbox = self.cache.sandbox
        if sandbox and not self.options.cluster:
            run_to_end(lambda: sandbox.prove(self.folder))

    def _pool(self, store: Store) -> AbstractAsyncContextManager[Pool]:
        if self.options.cluster:
            # Dask is optional, and slow to load.
            from zsir_arena.workers.dask_pool import open_cluster  # noqa: PLC0415

            return open_cluster(self.options.cluster, self.cache, store.bots.snapshot, say)
        return LocalPool(self.cache.for_tables(self.options.jobs or cores()), store.bots.snapshot)


def _remark(pace: Pace) -> str:
    remarks = [pace.remark] if pace.remark else []
    if pace.wrote:
        lost = f"its {pace.wrote:.60} goes with each process, as what was handed in is read-only"
        remarks.append(lost)
    return "; ".join(remarks)


def _plays(entrant: Entrant, all_versions: bool) -> bool:
    """Say whether a version plays. One that failed is tried again, as the machine may be why."""
    old_but_wanted = all_versions and entrant.kind == "hosted" and not entrant.failure
    has_code = bool(entrant.hash) and entrant.kind != "remote"
    return has_code and entrant.state == "active" and (entrant.current or old_but_wanted)


def _find_runner(field: Sequence[Entrant], name: str) -> Entrant:
    if found := find_named(name, (entrant for entrant in field if entrant.current)):
        return found[0]
    raise UsageError(
        f"{name} is not playing, so it can run no gauntlet. For a round robin: --forget gauntlet"
    )
