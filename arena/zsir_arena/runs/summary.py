"""What a run of matches between two sides came to."""

from dataclasses import asdict, dataclass
from typing import Any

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

    def as_dict(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}
