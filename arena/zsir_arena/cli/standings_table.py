"""Prints standings and cross tables in a terminal."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

from zsir_arena.cli.terminal import columns, show, show_json
from zsir_arena.common.identity import ANCHOR, Entrant
from zsir_arena.common.labels import telling_params, with_id
from zsir_arena.common.system import join_command
from zsir_arena.common.text import count
from zsir_arena.stats.standings import NOT_TOLD_APART, Standing
from zsir_arena.store.final_json import AgainstJson, FinalJson, remarks_on
from zsir_arena.store.standings import Standings

_CROSS_COLUMNS = 20
_LARGEST_CROSS_TABLE = 100


def standings_table(
    standings: Sequence[Standing], remarks: Mapping[str, str] = {}, by_group: bool = True
) -> str:
    parts = []
    for group, members in groupby(standings, lambda standing: by_group and standing.group):
        rows = [
            ["rank", "range", "bot", "rating", "95% interval", "matches", "won", "forfeits", ""]
        ]
        for standing in members:
            (best, worst), (low, high) = standing.rank_interval or (0, 0), standing.interval
            rows.append(
                [
                    str(standing.rank or "-"),
                    f"{best}-{worst}" if best < worst else "",
                    standing.name,
                    f"{standing.rating:.0f}",
                    f"{low:.0f} to {high:.0f}" if high - low > 1e-3 else f"({ANCHOR} is pinned)",
                    f"{standing.matches:,}",
                    f"{standing.wins / standing.matches:.1%}",
                    f"{standing.forfeits:,}",
                    remarks.get(standing.name, ""),
                ]
            )
        if group:
            parts.append("These never met the bots above, so their ratings do not compare:")
        parts.append(columns(rows, "><<>>>>><"))
    return "\n\n".join(parts)


def _cross_table(standings: Standings) -> str:
    if len(standings.rated) > _LARGEST_CROSS_TABLE:
        return "There are too many bots for a cross table here: zsir view shows one."
    numbered, blocks = list(enumerate(standings.rated, 1)), []
    for start in range(0, len(numbered), _CROSS_COLUMNS):
        against = numbered[start : start + _CROSS_COLUMNS]
        rows = [["", "% won against", *(str(number) for number, _ in against)]]
        for number, entrant in numbered:
            met = standings.results.scores(entrant)
            shares = [
                f"{100 * met[other].share:.0f}" if other in met else "." for _, other in against
            ]
            rows.append([str(number), standings.labels[entrant], *shares])
        blocks.append(columns(rows, "><>"))
    return "\n\n".join(blocks)


def _final_parts(final: FinalJson) -> list[str]:
    rows = [["place", "bot", "", "against", "matches", "won", "without luck", "range", "shown"]]
    for place in final["places"]:
        own = [str(place["rank"]), place["name"], place["verdict"]]
        for result in place["against"]:
            rows.append([*own, *_against_cells(result)])
            own = ["", "", ""]
    remarks = "\n".join(remarks_on(final))
    return [columns(rows, "><<<>>>><"), remarks] if rows[1:] else [remarks]


def _against_cells(result: AgainstJson) -> list[str]:
    figures = ["", "", ""]
    if interval := result["interval"]:
        won, (low, high) = result["wins"] / result["matches"], interval
        figures = [f"{won:.1%}", f"{result['adjusted']:.1%}", f"{low:.1%} to {high:.1%}"]
    shown = result["shown"].replace("_", " ")
    return [result["name"], f"{result['matches']:,}", *figures, shown]


def show_tournament(folder: Path, as_json: bool, standings: Standings, division: str = "") -> None:
    """A `division` is named for the final of a ladder."""
    failed = [e for e in standings.entrants.values() if e.latest and e.status == "failed"]
    held = [entrant for entrant in standings.entrants.values() if entrant.status == "held"]
    if as_json:
        failures = [{"name": entrant.name, "reason": entrant.failure} for entrant in failed]
        waiting = [{"name": entrant.name, "reason": entrant.held} for entrant in held]
        show_json(standings.as_dict() | {"failed": failures, "held": waiting})
        return
    parts, labels = [f"{count(standings.matches, 'match')} of {standings.format}"], standings.labels
    if standings.void:
        parts[0] += f", and {standings.void:,} that are void"
    if excluded := standings.stored - standings.matches - standings.void:
        parts[0] += f", and {excluded:,} of excluded bots that do not count"
    alike = defaultdict[str, list[Entrant]](list)
    for entrant in standings.entrants.values():
        alike[entrant.hash].append(entrant)
    if standings.rated:
        remarks = {
            labels[entrant]: _remark(entrant, alike[entrant.hash]) for entrant in standings.rated
        }
        table = standings_table(list(standings.rated.values()), remarks, not standings.final)
        parts += [table] if standings.final else [_cross_table(standings), table]
    if final := standings.describe_final():
        parts += _final_parts(final)
    if unrated := [entrant for entrant in standings.unrated if entrant not in failed + held]:
        why = dict.fromkeys(standings.results.not_told_apart, NOT_TOLD_APART)
        rows = [
            [labels[e], _remark(e, alike[e.hash]) or why.get(e, "has no match yet")]
            for e in unrated
        ]
        parts.append(columns([["not rated", ""], *rows], "<"))
    if failed:
        where = ["--division", division] if division else []
        logs = join_command("zsir", "bot", "logs", failed[0].name, "--dir", folder, *where)
        rows = [["failed", ""], *([with_id(entrant), entrant.failure] for entrant in failed)]
        parts += [columns(rows, "<"), f"See why: {logs}"]
    if held:
        rows = [["held", ""], *([with_id(entrant), entrant.held] for entrant in held)]
        again = join_command("zsir", "tournament", "--dir", folder)
        then = "The ladder keeps trying them." if division else f"Once it is mended: {again}"
        parts += [columns(rows, "<"), f"That is no fault of theirs. {then}"]
    show("\n\n".join(parts))


def _remark(entrant: Entrant, alike: list[Entrant]) -> str:
    """Parameters that tell bots apart are shown here, and not in labels, which are public."""
    words = telling_params(entrant, alike) if entrant.values else []
    return " ".join(words if entrant.status == "active" else [*words, entrant.status])
