"""Writes a page for each student, which needs no other file and holds nothing private of others."""

import json
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from zsir_arena.classes.grades import Row, grades
from zsir_arena.common.causes import without_folders
from zsir_arena.common.errors import trying_to
from zsir_arena.common.identity import Entrant
from zsir_arena.common.interrupts import run_to_end
from zsir_arena.common.labels import tell_apart, telling_labels
from zsir_arena.common.output import FEEDBACK_MARK, claim_folder
from zsir_arena.common.progress import Progress, showing_progress
from zsir_arena.common.system import cores
from zsir_arena.common.text import printable
from zsir_arena.records.format import Record
from zsir_arena.records.privacy import as_seen_by
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.records.transcript import transcript
from zsir_arena.records.writer import encode
from zsir_arena.review.judge import JUDGE, Judge, open_judge
from zsir_arena.review.report import Costs
from zsir_arena.review.run import add_costs
from zsir_arena.stats.luck import luck_of_matches
from zsir_arena.store.matches import FORFEITED, LOST, WON
from zsir_arena.store.standings import Standings
from zsir_arena.store.store import Store
from zsir_arena.web import charts
from zsir_arena.web.pages import TEMPLATES

_LOSSES = 3
_LOG_CHARACTERS = 20_000
# The SDK logs this of another seat's forfeit. A bot's own forfeit has a line of its own.
_ANOTHERS_FORFEIT = re.compile(r"zsir: match \S+: seat \d forfeited \(\w+\)\n")


def write_feedback(store: Store, out: Path, deals: int) -> int:
    """Into a new folder, or over earlier feedback. Gives how many pages."""
    standings, students = Standings(store), defaultdict[str, dict[Entrant, Row]](dict)
    rows = grades(store, standings)
    for entrant, row in rows.items():
        if entrant.kind != "built-in":
            students[_student(entrant, row)][entrant] = row
    stems = tell_apart({name: re.sub(r"^[.-]|[^\w .,+-]", "_", name)[:60] for name in students})
    graded = sum(row["entrant_rank"] is not None for row in rows.values())
    style = (Path(__file__).with_name("static") / "site.css").read_text(encoding="utf-8")
    _clear(out)
    written = 0

    async def work() -> None:
        nonlocal written
        async with (
            open_judge(JUDGE, cores()) as judge,
            showing_progress(lambda: Progress(written, len(students), ""), "pages"),
        ):
            for name, own in students.items():
                bots = [
                    await _describe(store, standings, judge, entrant, own[entrant], deals)
                    | {"label": label}
                    for entrant, label in telling_labels(own).items()
                ]
                page = TEMPLATES.get_template("feedback.html").render(
                    student=name, bots=bots, graded=graded, format=standings.format, style=style
                )
                with trying_to(f"write in {out}"), (out / FEEDBACK_MARK).open("ab") as listed:
                    listed.write(f"{stems[name]}.html\n".encode())
                    (out / f"{stems[name]}.html").write_text(page, "utf-8", "replace")
                written += 1

    run_to_end(work)
    return written


def _student(entrant: Entrant, row: Row) -> str:
    """An account's bots share a page."""
    return entrant.roster_id or str(row["owner"]) or entrant.name


def _clear(out: Path) -> None:
    """Of the pages that its mark lists, and of nothing else."""
    with trying_to(f"write in {out}"):
        mark = out / FEEDBACK_MARK
        claim_folder(out, FEEDBACK_MARK)
        for name in mark.read_text("utf-8").splitlines():
            (out / Path(name).name).unlink(missing_ok=True)
        mark.write_text("")


async def _describe(
    store: Store, standings: Standings, judge: Judge, entrant: Entrant, row: Row, deals: int
) -> dict[str, Any]:
    results, costs = store.matches.results_by_match(entrant.id), Costs()
    counted = {
        n: result
        for n, (other, result) in results.items()
        if not standings.entrants[other].excluded
    }
    played_out = [number for number, result in counted.items() if result in (WON, LOST)]
    matches = -(-deals // (standings.format.target if standings.format else 1))
    reviewed = [_own(store, entrant, number) for number in _spread(played_out, matches)]
    await add_costs(judge, reviewed, costs)

    forfeits = [number for number, result in counted.items() if result == FORFEITED]
    losses = [number for number, result in counted.items() if result == LOST]
    # The lost matches with its worst decisions teach the most.
    worst = [match.line for match, _ in costs.worst if counted[match.line] == LOST]
    chosen = [*dict.fromkeys([*worst, *_spread(losses, _LOSSES)])][:_LOSSES]
    shown = [_own(store, entrant, number)[0] for number in (*forfeits[-1:], *chosen)]
    records = "".join(f"{encode(match.record)}\n" for match in shown)
    scores = standings.results.scores(entrant)
    log = store.bots.log(entrant.id).decode(errors="replace").replace("\r\n", "\n")
    log = without_folders(_ANOTHERS_FORFEIT.sub("", log))[-_LOG_CHARACTERS:]
    return {
        "row": row,
        "reason": without_folders(entrant.failure),
        "standing": standings.rated.get(entrant),
        "opponents": [
            (standings.labels[e], scores[e]) for e in standings.rated if e.latest and e in scores
        ],
        "think": charts.think_chart(store.matches.think_times(entrant.id)),
        "review": costs.review(entrant.name, judge.name),
        "lost": [
            {
                "record": match.record,
                "transcript": _transcript(match.record),
                "mistakes": [decision for own, decision in costs.worst if own.line == match.line],
            }
            for match in shown
        ],
        "records": b64encode(records.encode()).decode(),
        "log": printable(log),
    }


def _transcript(record: Record) -> str:
    (luck,) = luck_of_matches([record])
    return printable("\n".join(transcript(record, luck)))


def _own(store: Store, entrant: Entrant, number: int) -> tuple[RecordedMatch, list[int]]:
    """A match as this entrant may see it, with its seats."""
    stored = store.matches.match(number)
    assert stored
    side = stored.sides.index(entrant.id)
    match = RecordedMatch(as_seen_by(json.loads(stored.line), side), store.database.path, number)
    return match, list(range(side, match.players, 2))


def _spread(numbers: Sequence[int], most: int) -> list[int]:
    """Evenly over all, and so over its opponents."""
    return (
        [numbers[at * len(numbers) // most] for at in range(most)]
        if len(numbers) > most
        else [*numbers]
    )
