"""Standings as CSV for a spreadsheet, with a row for every entrant."""

import csv
import io

from zsir_arena.ladder.standings import Standings


def gradebook(standings: Standings) -> str:
    """Replaced versions have no row, so that a look-up by id or name finds the one that counts."""
    ranked = [row for row in standings.rated if row.entered.latest]
    built_ins = [row for row in ranked if row.entered.kind == "built-in"]
    built_ins.sort(key=lambda row: row.entered.bot)

    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    texts = ["id", "name", "version", "status", "reason"]
    figures = ["rank", "rating", "rating_low", "rating_high", "matches", "forfeits"]
    against = [_as_text(f"vs_{row.entered.name}") for row in built_ins]
    writer.writerow([*texts, *figures, *against, "group", "kind"])
    for row in (*ranked, *standings.unrated):
        entered, standing = row.entered, row.standing
        words = entered.roster_id, entered.name, entered.hash, entered.status, entered.failure
        numbers: list[object] = ["", "", "", "", 0, 0]
        if standing:
            ratings = map(round, (standing.rating, *standing.interval))
            numbers = [standing.rank, *ratings, standing.score.matches, standing.forfeits]
        scores = [standings.between(row, other) for other in built_ins]
        shares = [f"{score.share:.3f}" if score.matches else "" for score in scores]
        group = standing.group if standing else ""
        writer.writerow([*map(_as_text, words), *numbers, *shares, group, entered.kind])
    return file.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    cell = " ".join(cell.split())
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
