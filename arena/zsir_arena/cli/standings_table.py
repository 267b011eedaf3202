"""Standings and cross tables, for a terminal."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from zsir_arena.cli.terminal import columns
from zsir_arena.ladder.standings import Standings
from zsir_arena.stats.standings import ANCHOR, Standing, Version

_CROSS_COLUMNS = 20
_LARGEST_CROSS_TABLE = 100


def standings_table(standings: Sequence[Standing], remarks: Mapping[Version, str] = {}) -> str:
    parts = []
    for group, members in groupby(standings, lambda standing: standing.group):
        rows = [
            ["rank", "range", "bot", "rating", "95% interval", "matches", "won", "forfeits", ""]
        ]
        for standing in members:
            (best, worst), (low, high) = standing.ranks or (0, 0), standing.interval
            rows.append(
                [
                    str(standing.rank or "-"),
                    f"{best}-{worst}" if best < worst else "",
                    standing.label,
                    f"{standing.rating:.0f}",
                    f"{low:.0f} to {high:.0f}" if high - low > 1e-3 else f"({ANCHOR} is pinned)",
                    f"{standing.score.matches:,}",
                    f"{standing.score.share:.1%}",
                    f"{standing.forfeits:,}",
                    remarks.get(standing.version, ""),
                ]
            )
        if group:
            parts.append("These never met the bots above, so their ratings do not compare:")
        parts.append(columns(rows, "><<>>>>><"))
    return "\n\n".join(parts)


def cross_table(standings: Standings) -> str:
    if len(standings.rated) > _LARGEST_CROSS_TABLE:
        return "There are too many bots for a cross table here: zsir view shows one."
    numbered, blocks = list(enumerate(standings.rated, 1)), []
    for start in range(0, len(numbered), _CROSS_COLUMNS):
        against = numbered[start : start + _CROSS_COLUMNS]
        rows = [["", "% won against", *(str(number) for number, _ in against)]]
        for number, row in numbered:
            scores = [standings.between(row, other) for _, other in against]
            shares = [f"{100 * score.share:.0f}" if score.matches else "." for score in scores]
            rows.append([str(number), row.label, *shares])
        blocks.append(columns(rows, "><>"))
    return "\n\n".join(blocks)
