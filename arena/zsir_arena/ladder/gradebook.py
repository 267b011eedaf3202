"""Standings as CSV for a spreadsheet, with a row for every entrant."""

import csv
from collections import Counter
from typing import TextIO

from zsir_arena.ladder.store import Store


def write_gradebook(store: Store, file: TextIO) -> None:
    versions = store.registry.versions()
    results = store.ledger.results(versions)
    standings = {standing.version: standing for standing in results.standings()}
    # A bot with no accepted version is shown by its last attempt.
    shown = {entered.bot: entered for entered in sorted(versions, key=lambda e: e.current)}
    built_ins = [e for e in shown.values() if e.kind == "built-in" and e.version in standings]
    # Ranks are among the rows: versions that were replaced take no place.
    ranked = [v for v in standings if v in {entered.version for entered in shown.values()}]
    order, placed = {version: place for place, version in enumerate(ranked)}, Counter[int]()

    writer = csv.writer(file, lineterminator="\n")
    texts = ["id", "name", "version", "status", "reason"]
    figures = ["rank", "rating", "rating_low", "rating_high", "matches", "forfeits"]
    writer.writerow([*texts, *figures, *(_as_text(f"vs_{e.name}") for e in built_ins)])
    for entered in sorted(shown.values(), key=lambda e: order.get(e.version, len(order))):
        words = entered.roster_id, entered.name, entered.hash, entered.status, entered.failure
        row: list[object] = [*map(_as_text, words), "", "", "", "", 0, 0]
        if standing := standings.get(entered.version):
            ratings = map(round, (standing.rating, *standing.interval))
            placed[standing.group] += 1
            row[len(texts) :] = (
                placed[standing.group],
                *ratings,
                standing.score.matches,
                standing.forfeits,
            )
        scores = [results.between(entered.version, other.version) for other in built_ins]
        writer.writerow([*row, *(f"{s.share:.3f}" if s.matches else "" for s in scores)])


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    cell = " ".join(cell.split())
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
