"""One run of `zsir tournament`, from its entrants to what it prints."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path

import trio
import typer

from zsir_arena.cli.progress import Progress, showing_progress
from zsir_arena.cli.running import run_to_end
from zsir_arena.cli.standings_table import cross_table, standings_table
from zsir_arena.cli.terminal import columns, say, show, show_json
from zsir_arena.errors import UsageError
from zsir_arena.hosting.system import cores, join_command
from zsir_arena.hosting.workshop import Workshop
from zsir_arena.ladder.database import STORE, owning
from zsir_arena.ladder.enrolment import enrol, refresh_built_ins
from zsir_arena.ladder.history import note_ratings
from zsir_arena.ladder.intake import Arrival, from_roster, from_spec
from zsir_arena.ladder.registry import Entered
from zsir_arena.ladder.roster import read_roster
from zsir_arena.ladder.standings import Row, Standings
from zsir_arena.ladder.store import Format, Store
from zsir_arena.ladder.tournament import Tournament
from zsir_arena.text import count
from zsir_arena.work.crew import Crew, on_cores, open_crew, prepare
from zsir_arena.work.jobs import Prepare


class TournamentRun:
    def __init__(
        self,
        folder: Path,
        workshop: Workshop,
        format: Format,
        jobs: int | None,
        cluster: str | None,
        as_json: bool,
    ) -> None:
        self._folder = folder
        self._workshop = workshop
        self._jobs = jobs or cores()
        self._cluster = cluster
        self._as_json = as_json
        self._format = format

    def hold(
        self,
        specs: Sequence[str],
        roster: Path | None,
        limit: int,
        matches: int,
        gauntlet: str | None,
        all_versions: bool,
        budget_seconds: float,
        remember_options: Callable[[Store], None],
    ) -> None:
        if not (self._folder / STORE).exists() and len(set(specs)) < 2 and not roster:
            raise UsageError("a tournament needs at least two bots, or a --roster.")
        self._prove_sandbox()
        with Store(self._folder, create=True, kind="tournament") as store, owning(self._folder):
            store.keep_format(self._format)
            arrivals = _take_in(store, specs, roster, limit)
            # So that no bot is ever entered without the options that it was entered under.
            with store.database.writing():
                entrants = enrol(store, arrivals)
                refresh_built_ins(store)
                field = [e for e in store.registry.versions() if _plays(e, all_versions)]
                runner = _find_runner(store, field, gauntlet) if gauntlet else None
                remember_options(store)
            missing = {a.roster_id: a.failure for a in arrivals if a.missing}
            for entered in entrants:
                if not entered.hash:
                    say(f"{entered.name} is out: {entered.failure}.")
                elif why := missing.get(entered.roster_id):
                    say(f"{entered.name} plays as it was entered before: {why}.")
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
                note_ratings(store)
                self._report(Standings(store))
            outcome.exit()

    def rehearse(self, specs: Sequence[str], roster: Path | None, limit: int) -> None:
        """Enters nobody, but what it builds is kept for the real run."""
        self._prove_sandbox()
        with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch), create=True) as store:
            entrants = enrol(store, _take_in(store, specs, roster, limit))
            troubles = {e.id: (e.failure, "") for e in entrants if e.failure}
            done = set(troubles)

            async def check(crew: Crew, entered: Entered) -> None:
                if error := await prepare(crew, Prepare(entered.entry(), self._format.clock)):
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

    def _report(self, standings: Standings) -> None:
        latest = [row.entered for row in standings.rows.values() if row.entered.latest]
        failed = [entered for entered in latest if entered.status == "failed"]
        if self._as_json:
            failures = [{"name": entered.name, "reason": entered.failure} for entered in failed]
            show_json(standings.as_dict() | {"failed": failures})
            return
        parts = [f"{count(standings.matches, 'match')} of {self._format}"]
        if uncounted := standings.stored - standings.matches:
            parts[0] += f", and {uncounted:,} of excluded bots that do not count"
        if rated := [row.standing for row in standings.rated if row.standing]:
            remarks = {row.entered.version: _remark(row, standings) for row in standings.rated}
            parts += [cross_table(standings), standings_table(rated, remarks)]
        if unrated := [row for row in standings.unrated if row.entered not in failed]:
            rows = [[row.label, _remark(row, standings) or "has no match yet"] for row in unrated]
            parts.append(columns([["not rated", ""], *rows], "<"))
        if failed:
            logs = join_command("zsir", "bot", "logs", failed[0].name, "--dir", self._folder)
            rows = [["failed", ""], *([entered.name, entered.failure] for entered in failed)]
            parts += [columns(rows, "<"), f"See why: {logs}"]
        show("\n\n".join(parts))


def _take_in(store: Store, specs: Sequence[str], roster: Path | None, limit: int) -> list[Arrival]:
    keep, rows = store.registry.keep_snapshot, read_roster(roster) if roster else []
    arrivals = [from_spec(spec, limit, keep) for spec in specs]
    return arrivals + [from_roster(row, limit, keep) for row in rows]


def _plays(entered: Entered, all_versions: bool) -> bool:
    """One that failed before is tried again, since the cause may have been this machine."""
    old_but_wanted = all_versions and entered.kind == "hosted" and not entered.failure
    has_code = bool(entered.hash) and entered.kind != "remote"
    return has_code and entered.state == "active" and (entered.current or old_but_wanted)


def _find_runner(store: Store, field: Sequence[Entered], name: str) -> Entered:
    for entered in store.registry.find(name):
        if entered.current and entered in field:
            return entered
    raise UsageError(
        f"{name} is not playing, so it can run no gauntlet. For a round robin: --forget gauntlet"
    )


def _remark(row: Row, standings: Standings) -> str:
    """Parameters that tell versions apart are shown here, and not in labels, which are public."""
    entered = row.entered
    family = [other.entered for other in standings.families[entered.bot]]
    twins = [other.entry().params for other in family if other.hash == entered.hash]
    words = [
        f"{key}={value}"
        for key, value in entered.entry().params.items()
        if f",{key}=" in entered.origin or any(twin.get(key) != value for twin in twins)
    ]
    return " ".join(words if entered.status == "active" else [*words, entered.status])
