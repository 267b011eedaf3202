"""Sums up a run of matches between two sides.

The library promises dicts for the parts of a summary, so those are TypedDicts.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NotRequired, TypedDict

from zsir.score import Score
from zsir_arena.common.format import Format
from zsir_arena.launch.resource_use import ResourceUse
from zsir_arena.match.pool_summary import Opponent, TradeOff
from zsir_arena.records.format import Record
from zsir_arena.referee.match import MatchSettings
from zsir_arena.stats.comparison import Comparison
from zsir_arena.stats.tally import Tally
from zsir_arena.transport.session import READY_SECONDS

PERCENTILES = (50, 90, 99)
AWARDS = (1, 2, 3)


class WinShare(TypedDict):
    win_share: float
    win_interval: list[float]
    difference: NotRequired[float]
    """Only a run against a pool has this and its interval."""
    difference_interval: NotRequired[list[float]]


class ReserveUse(TypedDict):
    matches: int
    most_seconds: float


class SprtSummary(TypedDict):
    llr: float
    bounds: list[float]
    verdict: str | None
    over: bool
    elo: list[float]


class TurnedPair(TypedDict):
    """This is a `stats.pairs.Turned`, as JSON holds it."""

    matches: list[str]
    winner: int
    move: int
    moves: list[str]
    by_partner: NotRequired[bool]
    by_opponent: NotRequired[bool]


class PairsSummary(TypedDict):
    pairs: int
    same_moves: int
    won_both: list[int]
    turned: list[TurnedPair]
    all_turned: str | None


class SandboxLimits(TypedDict):
    memory: int
    start_seconds: float


class SandboxReport(TypedDict):
    """These are keys of the JSON of both `zsir match` and `zsir check`. Each bot is by its name."""

    peak_memory: dict[str, int]
    start_seconds: dict[str, float]
    limits: SandboxLimits


def sandbox_report(uses: Mapping[str, ResourceUse], memory_limit: int) -> SandboxReport:
    return SandboxReport(
        peak_memory={name: use.memory for name, use in uses.items()},
        start_seconds={name: round(use.start_seconds, 4) for name, use in uses.items()},
        limits=SandboxLimits(memory=memory_limit, start_seconds=READY_SECONDS),
    )


@dataclass(frozen=True)
class MatchSummary:
    """Its fields are the keys of `zsir match --json`. A list of two goes by side.

    Against a pool, it goes by the two bots that are compared. `elo` is then the gap between their
    leads over the pool, and `win_share` is what that gap would win in matches between the two.
    """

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
    """If this is true, a think time is an equal share of its batch's time."""
    reserve: dict[str, ReserveUse]
    moves: int
    seconds: float
    seed: str | None
    """A challenge has none, since a ladder never tells its seeds."""
    records: str
    logs: str
    adjusted: WinShare | None
    sprt: SprtSummary | None
    pairs: PairsSummary | None
    extended: bool
    changed_data: list[str]
    """These files changed during the run. A bot could read them, and no hash names them."""
    partner: str | None = None
    """This bot sat beside each of the two that are named. Elo is still that between the sides."""
    partner_forfeits: list[int] | None = None
    """The partner forfeited this many matches on each side. They are not among the `forfeits`."""
    peak_memory: dict[str, int] | None = None
    """Only a sandboxed run has this and the next two."""
    start_seconds: dict[str, float] | None = None
    limits: SandboxLimits | None = None
    against: list[Opponent] | None = None
    """Only a run against a pool has this and the rest."""
    win_shares: list[float] | None = None
    difference: float | None = None
    difference_interval: list[float] | None = None
    trade_off: TradeOff | None = None

    def as_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}


def summarise(
    tally: Tally,
    comparison: Comparison,
    settings: MatchSettings | Format,
    *,
    batched: bool,
    seconds: float,
    records: str,
    logs: str,
    extended: bool,
    changed_data: list[str],
    pairs: PairsSummary | None,
) -> MatchSummary:
    score, whole_pairs = tally.score, comparison.raw
    by_pairs = comparison.paired and whole_pairs.count > 0
    if by_pairs:  # a last pair that is half played does not count
        wins = round(2 * whole_pairs.count * whole_pairs.share)
        score = Score(wins, 2 * whole_pairs.count - wins)
    measured = whole_pairs if by_pairs else score
    think_seconds = {
        name: {f"p{p}": times.percentile(p) for p in PERCENTILES} | {"max": times.longest}
        for name, times in tally.think_times.items()
    }
    reserve = {
        name: ReserveUse(
            matches=tally.matches_on_reserve[name], most_seconds=tally.most_reserve_ms[name] / 1000
        )
        for name in think_seconds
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
        deals_won=deals_won(tally),
        think_seconds=think_seconds,
        reserve=reserve,
        moves=tally.moves,
        seed=settings.seed.text if isinstance(settings, MatchSettings) else None,
        adjusted=_adjusted(comparison),
        sprt=_sprt(comparison),
        batched=batched,
        seconds=seconds,
        records=records,
        logs=logs,
        extended=extended,
        changed_data=changed_data,
        pairs=pairs,
        partner=tally.partner,
        partner_forfeits=tally.partner_forfeits if tally.has_partner else None,
    )


def deals_won(tally: Tally) -> list[list[int]]:
    return [[deals[award] for award in AWARDS] for deals in tally.deals_won]


def summarise_records(
    matches: Iterable[tuple[Record, Sequence[int]]],
    seconds: float,
    records: str = "",
    logs: str = "",
    has_partner: bool = False,
) -> MatchSummary:
    """Sum up unpaired, unbatched matches, each given with the seat that made each of its moves."""
    tally, played = Tally(has_partner), Format()
    for record, movers in matches:
        tally.add(record, movers)
        played = Format(record["players"], record["target"])
    return summarise(
        tally,
        Comparison(paired=False, adjust=False),
        played,
        batched=False,
        seconds=seconds,
        records=records,
        logs=logs,
        extended=False,
        changed_data=[],
        pairs=None,
    )


def _adjusted(comparison: Comparison) -> WinShare | None:
    adjusted = comparison.adjusted
    if not adjusted or not adjusted.count:
        return None
    return WinShare(win_share=adjusted.share, win_interval=list(adjusted.interval))


def _sprt(comparison: Comparison) -> SprtSummary | None:
    sprt = comparison.sprt
    if not sprt:
        return None
    return SprtSummary(
        llr=comparison.llr,
        bounds=list(sprt.bounds),
        verdict=comparison.verdict,
        over=comparison.is_over,
        elo=[sprt.elo0, sprt.elo1],
    )
