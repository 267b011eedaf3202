"""What `zsir match` prints at the end."""

from typing import Any

from zsir_arena.cli.match_run import MatchRun
from zsir_arena.cli.terminal import columns
from zsir_arena.stats.head_to_head import ELO_LIMIT, Score
from zsir_arena.text import count, duration


def as_dict(run: MatchRun) -> dict[str, Any]:
    tally, score = run.tally, run.tally.score
    return {
        "names": tally.names,
        "matches": score.matches,
        "wins": tally.wins,
        "forfeits": tally.forfeits,
        "win_share": score.share,
        "win_interval": score.interval,
        "elo": score.elo,
        "elo_interval": score.elo_interval,
        "moves": tally.moves,
        "seconds": round(run.seconds, 3),
        "seed": run.terms.seed.text,
        "records": str(run.files.records),
        "logs": str(run.files.logs),
    }


def as_text(run: MatchRun) -> str:
    tally, terms, score = run.tally, run.terms, run.tally.score
    heading = (
        f"{count(score.matches, 'match')} of {terms.players} players to "
        f"{count(terms.target, 'game point')}: {count(tally.moves, 'move')} in "
        f"{duration(run.seconds)}"
    )
    sides = [
        ["", *tally.names],
        ["wins", *(f"{wins:,}" for wins in tally.wins)],
        ["forfeits", *(f"{forfeits:,}" for forfeits in tally.forfeits)],
    ]
    kept = [
        ["Records", str(run.files.records)],
        ["Logs", str(run.files.logs)],
        ["Seed", terms.seed.text],
    ]
    parts = [heading, columns(sides, "<>"), _verdict(score, tally.names), columns(kept, "<")]
    return "\n\n".join(parts)


def _verdict(score: Score, names: list[str]) -> str:
    ahead = int(score.losses > score.wins)
    view = Score(score.losses, score.wins) if ahead else score
    (low, high), (elo_low, elo_high) = view.interval, view.elo_interval
    figures = (
        f"won {view.share:.1%} (95% interval {low:.1%} to {high:.1%}), "
        f"or {_elo(view.elo)} Elo ({_elo(elo_low)} to {_elo(elo_high)})."
    )
    if score.stronger is None:
        return f"It is too early to say which is stronger.\n{names[ahead]} {figures}"
    return f"{names[ahead]} is stronger than {names[1 - ahead]}.\nIt {figures}"


def _elo(elo: float) -> str:
    return "no limit" if abs(elo) >= ELO_LIMIT else f"{round(elo):+}"
