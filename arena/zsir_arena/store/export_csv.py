"""Writes a store's standings as CSV."""

import csv
import io

from zsir_arena.store.standings import Standings


def standings_csv(standings: Standings) -> str:
    """Replaced versions have no row, so that a look-up by id or name finds the one that counts."""
    ranked = [entrant for entrant in standings.rated if entrant.latest]
    built_ins = sorted((e for e in ranked if e.kind == "built-in"), key=lambda e: e.bot)

    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    texts = ["id", "name", "version", "status", "reason"]
    figures = ["rank", "rating", "rating_low", "rating_high", "matches", "forfeits"]
    against = [_as_text(f"vs_{entrant.name}") for entrant in built_ins]
    writer.writerow([*texts, *figures, *against, "group", "kind"])
    for entrant in (*ranked, *standings.unrated):
        words = entrant.roster_id, entrant.name, entrant.hash, entrant.status, entrant.failure
        numbers: list[object] = ["", "", "", "", 0, 0]
        if standing := standings.rated.get(entrant):
            ratings = map(round, (standing.rating, *standing.interval))
            numbers = [standing.rank, *ratings, standing.matches, standing.forfeits]
        scores = [standings.between(entrant, other) for other in built_ins]
        shares = [f"{score.share:.3f}" if score.matches else "" for score in scores]
        group = standing.group if standing else ""
        writer.writerow([*map(_as_text, words), *numbers, *shares, group, entrant.kind])
    return file.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    cell = " ".join(cell.split())
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
