"""What a run of matches between two sides came to."""

from dataclasses import asdict, dataclass
from typing import Any

from zsir.score import Score
from zsir_arena.referee.match import MatchSettings
from zsir_arena.stats.comparison import Comparison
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
    batched: bool
    """If so, a think time is an equal share of its batch's."""
    reserve: dict[str, dict[str, float]]
    moves: int
    seconds: float
    seed: str
    records: str
    logs: str
    adjusted: dict[str, Any] | None
    sprt: dict[str, Any] | None
    pairs: dict[str, Any] | None
    extended: bool
    changed_data: list[str]
    """The files that changed during the run, which a bot could read and no hash names."""

    def as_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}


def summarise(
    tally: Tally, comparison: Comparison, settings: MatchSettings, **of_the_run: Any
) -> MatchSummary:
    score, adjusted, sprt, pairs = tally.score, comparison.adjusted, comparison.sprt, comparison.raw
    if by_pairs := comparison.paired and pairs.count > 0:  # without a last one that is half played
        wins = round(2 * pairs.count * pairs.share)
        score = Score(wins, 2 * pairs.count - wins)
    measured = pairs if by_pairs else score
    think_seconds = {
        name: {f"p{p}": times.percentile(p) for p in PERCENTILES} | {"max": times.longest}
        for name, times in tally.think_times.items()
    }
    on_reserve, most_ms = tally.matches_on_reserve, tally.most_reserve_ms
    reserve = {
        n: {"matches": on_reserve[n], "most_seconds": most_ms[n] / 1000} for n in tally.seats
    }
    share = test = None
    if adjusted and adjusted.count:
        share = {"win_share": adjusted.share, "win_interval": list(adjusted.interval)}
    if sprt:
        test = {
            "llr": comparison.llr,
            "bounds": list(sprt.bounds),
            "verdict": comparison.verdict,
            "over": comparison.is_over,
            "elo": [sprt.elo0, sprt.elo1],
        }
    return MatchSummary(
        names=tally.names,
        matches=tally.score.matches,
        players=settings.players,
        target=settings.target,
        wins=tally.wins,
        forfeits=tally.forfeits,
        win_share=score.share,
        win_interval=list(measured.interval),
        elo=score.elo,
        elo_interval=list(measured.elo_interval),
        led_first=tally.led_first,
        wins_leading_first=tally.wins_leading_first,
        deals_won=[[deals[award] for award in AWARDS] for deals in tally.deals_won],
        think_seconds=think_seconds,
        reserve=reserve,
        moves=tally.moves,
        seed=settings.seed.text,
        adjusted=share,
        sprt=test,
        **of_the_run,
    )
