"""What a run of matches between two sides came to."""

from dataclasses import asdict, dataclass
from typing import Any

from zsir_arena.referee.match import MatchSettings
from zsir_arena.runs.run_files import RunFiles
from zsir_arena.stats.adjusted import Adjusted
from zsir_arena.stats.sprt import Sprt
from zsir_arena.stats.tally import Tally

PERCENTILES = (50, 90, 99)
AWARDS = (1, 2, 3)


@dataclass(frozen=True)
class MatchSummary:
    """Its fields are the keys of `zsir match --json`. A list of two goes by side."""

    names: list[str]
    matches: int
    players: int
    target: int
    wins: list[int]
    forfeits: list[int]
    win_share: float
    win_interval: list[float]
    elo: float
    elo_interval: list[float]
    led_first: list[int]
    wins_leading_first: list[int]
    deals_won: list[list[int]]
    think_seconds: dict[str, dict[str, float]]
    reserve: dict[str, dict[str, float]]
    moves: int
    seconds: float
    seed: str
    records: str
    logs: str
    adjusted: dict[str, Any] | None
    sprt: dict[str, Any] | None

    def as_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}


def summarise(
    tally: Tally,
    settings: MatchSettings,
    files: RunFiles,
    seconds: float,
    adjusted: Adjusted | None,
    sprt: Sprt | None,
) -> MatchSummary:
    score = tally.score
    return MatchSummary(
        tally.names,
        score.matches,
        settings.players,
        settings.target,
        tally.wins,
        tally.forfeits,
        score.share,
        list(score.interval),
        score.elo,
        list(score.elo_interval),
        tally.led_first,
        tally.wins_leading_first,
        [[deals[award] for award in AWARDS] for deals in tally.deals_won],
        {
            name: {f"p{p}": times.percentile(p) for p in PERCENTILES} | {"max": times.longest}
            for name, times in tally.think_times.items()
        },
        {
            name: {
                "matches": tally.matches_on_reserve[name],
                "most_seconds": tally.most_reserve_ms[name] / 1000,
            }
            for name in tally.seats
        },
        tally.moves,
        round(seconds, 3),
        settings.seed.text,
        str(files.records),
        str(files.logs),
        {"win_share": adjusted.share, "win_interval": list(adjusted.interval)}
        if adjusted
        else None,
        {"llr": sprt.llr(score), "bounds": list(sprt.bounds), "verdict": sprt.verdict(score)}
        if sprt
        else None,
    )
