"""One run of `zsir tournament`, from its entrants to what it prints."""

import tempfile
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path

import trio
import typer

from zsir_arena.cli import options
from zsir_arena.cli.progress import Progress, showing_progress
from zsir_arena.cli.running import run_to_end
from zsir_arena.cli.standings_table import cross_table, standings_table
from zsir_arena.cli.terminal import columns, say, show, show_json
from zsir_arena.errors import UsageError
from zsir_arena.hosting.system import cores, join_command
from zsir_arena.hosting.workshop import Workshop
from zsir_arena.ladder import intake
from zsir_arena.ladder.database import STORE, owning
from zsir_arena.ladder.enrolment import enrol, refresh_built_ins
from zsir_arena.ladder.registry import Entered
from zsir_arena.ladder.roster import read_roster
from zsir_arena.ladder.store import Format, Store
from zsir_arena.ladder.tournament import Tournament
from zsir_arena.text import count
from zsir_arena.work.crew import Crew, on_cores, open_crew
from zsir_arena.work.jobs import Prepare


class TournamentRun:
    def __init__(
        self, folder: Path, workshop: Workshop, jobs: int | None, cluster: str | None, as_json: bool
    ) -> None:
        self._folder = folder
        self._workshop = workshop
        self._jobs = jobs or cores()
        self._cluster = cluster
        self._as_json = as_json
        self._format = Format()
        self._resuming = (folder / STORE).exists()

    def choose_format(
        self, players: int | None, target: int | None, move_time: str | None, reserve: str | None
    ) -> None:
        """What is not given stays as it was in the folder."""
        if self._resuming:
            with Store(self._folder) as store:
                self._format = store.format or self._format
        old = self._format
        clock = options.read_clock(
            move_time or f"{old.clock.move_time_ms}ms", reserve or f"{old.clock.reserve_ms}ms"
        )
        self._format = Format(players or old.players, target or old.target, clock)

    def hold(
        self,
        specs: Sequence[str],
        roster: Path | None,
        limit: int,
        matches: int | None,
        gauntlet: str | None,
        all_versions: bool,
        budget_seconds: float,
    ) -> None:
        if not self._resuming and len(set(specs)) < 2 and not roster:
            raise UsageError("a tournament needs at least two bots, or a --roster.")
        self._prove_sandbox()
        with Store(self._folder, create=True) as store, owning(self._folder):
            store.keep_format(self._format)
            matches = matches or store.database.setting("matches") or 1000
            store.database.set("matches", matches)
            for entered in _enter(store, specs, roster, limit):
                if not entered.hash:
                    say(f"{entered.name} is out: {entered.failure}.")
            refresh_built_ins(store)
            field = [e for e in store.registry.versions() if _plays(e, all_versions)]
            runner = _find_runner(store, field, gauntlet) if gauntlet else None
            tournament = Tournament(store, field, self._format, matches, runner, say)
            say(f"{count(len(field), 'bot')}, {count(tournament.total, 'match')} to play.")

            async def work() -> None:
                async with (
                    showing_progress(lambda: Progress(tournament.stored, tournament.total, "")),
                    self._crew(store) as crew,
                ):
                    with trio.move_on_after(budget_seconds):
                        await tournament.play(crew)

            outcome = run_to_end(work)
            if (left := tournament.total - tournament.stored) and not outcome.error:
                again = join_command("zsir", "tournament", "--dir", self._folder)
                say(f"Stopped with up to {count(left, 'match')} to play. To go on: {again}")
            if not outcome.error:
                store.note_ratings()
                self._report(store)
            outcome.exit()

    def rehearse(self, specs: Sequence[str], roster: Path | None, limit: int) -> None:
        """Enters nobody, but what it builds is kept for the real run."""
        self._prove_sandbox()
        with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch), create=True) as store:
            entrants = _enter(store, specs, roster, limit)
            troubles = {e.id: (e.failure, "") for e in entrants if e.failure}
            done = set(troubles)

            async def check(crew: Crew, entered: Entered) -> None:
                if error := await crew.run(Prepare(entered.entry(), self._format.clock)):
                    troubles[entered.id] = error.trouble, error.output
                    say(str(error))
                done.add(entered.id)

            async def work() -> None:
                async with (
                    showing_progress(lambda: Progress(len(done), len(entrants), ""), "bots"),
                    self._crew(store) as crew,
                    trio.open_nursery() as nursery,
                ):
                    for entered in entrants:
                        if not entered.failure:
                            nursery.start_soon(check, crew, entered)

            run_to_end(work).exit()
        rows = [
            {"id": e.roster_id, "name": e.name, "version": e.hash}
            | {"status": "failed" if e.id in troubles else "ok"}
            | {"reason": troubles.get(e.id, [""])[0]}
            for e in entrants
        ]
        if self._as_json:
            show_json({"entrants": rows})
        else:
            show(columns([list(rows[0]), *(list(row.values()) for row in rows)], "<"))
        raise typer.Exit(1 if troubles else 0)

    def _prove_sandbox(self) -> None:
        if (sandbox := self._workshop.sandbox) and not self._cluster:
            run_to_end(lambda: sandbox.prove(self._folder)).exit()

    def _crew(self, store: Store) -> AbstractAsyncContextManager[Crew]:
        if self._cluster:
            from zsir_arena.work.cluster import open_cluster

            return open_cluster(self._cluster, self._workshop, store.registry.snapshot, say)
        return open_crew(on_cores(self._workshop, self._jobs), store.registry.snapshot)

    def _report(self, store: Store) -> None:
        versions = store.registry.versions()
        results = store.ledger.results(versions)
        standings = results.standings()
        failed = [entered for entered in versions if entered.current and entered.status == "failed"]
        if self._as_json:
            ratings = [standing.as_dict() for standing in standings]
            failures = [{"name": entered.name, "reason": entered.failure} for entered in failed]
            show_json({"ratings": ratings, "failed": failures})
            return
        remarks = {entered.version: _remark(entered) for entered in versions}
        parts = [f"{count(store.ledger.count(), 'match')} of {self._format}"]
        if standings:
            parts += [cross_table(standings, results), standings_table(standings, remarks)]
        if failed:
            logs = join_command("zsir", "bot", "logs", failed[0].name, "--dir", self._folder)
            rows = [["failed", ""], *([entered.name, entered.failure] for entered in failed)]
            parts += [columns(rows, "<"), f"See why: {logs}"]
        show("\n\n".join(parts))


def _enter(store: Store, specs: Sequence[str], roster: Path | None, limit: int) -> list[Entered]:
    keep, rows = store.registry.keep_snapshot, read_roster(roster) if roster else []
    arrivals = [intake.from_spec(spec, limit, keep) for spec in specs]
    arrivals += [intake.from_roster(row, limit, keep) for row in rows]
    entrants = enrol(store, arrivals)
    missing = {arrival.roster_id: arrival.failure for arrival in arrivals if arrival.missing}
    for entered in entrants:
        if entered.hash and entered.roster_id in missing:
            say(f"{entered.name} plays as it was entered before: {missing[entered.roster_id]}.")
    return entrants


def _plays(entered: Entered, all_versions: bool) -> bool:
    """One that failed before is tried again, since the cause may have been this machine."""
    old_but_wanted = all_versions and entered.kind == "hosted" and not entered.failure
    has_code = bool(entered.hash) and entered.kind != "remote"
    return has_code and entered.state == "active" and (entered.current or old_but_wanted)


def _find_runner(store: Store, field: Sequence[Entered], name: str) -> Entered:
    for entered in store.registry.find(name):
        if entered.current and entered in field:
            return entered
    raise UsageError(f"{name} cannot run a gauntlet, since it is not playing.")


def _remark(entered: Entered) -> str:
    """Parameters from the command line are shown here, and kept out of names, which are public."""
    given = [f"{k}={v}" for k, v in entered.entry().params.items() if f",{k}=" in entered.origin]
    return " ".join(given if entered.status == "active" else [*given, entered.status])
