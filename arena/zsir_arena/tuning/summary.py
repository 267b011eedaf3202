"""Sums up a tuning, finished or not."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from zsir_arena.match.pool_summary import Opponent, TradeOff, opponents_of, trade_off_of
from zsir_arena.tuning.state import FailedSetting, Gain, Tuning

_POINTS_OF_A_PATH = 40


@dataclass(frozen=True)
class TuningSummary:
    """Its fields are the keys of `zsir tune --json`. Each dict goes by a parameter's name."""

    name: str
    against: str | None
    """This names the opponents, with commas between them."""
    opponents: list[Opponent]
    """This has how the best values and the defaults did against each, in the last test."""
    trade_off: TradeOff | None
    partner: str | None
    partner_forfeits: int
    best: dict[str, float]
    gain: Gain | None
    defaults: dict[str, float | None]
    ranges: dict[str, tuple[float, float]]
    paths: dict[str, list[float]]
    mattered: bool
    failures: list[FailedSetting]
    changed_data: list[str]
    written: str | None
    folder: str
    seed: str

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def summarise(tuning: Tuning, folder: Path, changed_data: list[str]) -> TuningSummary:
    spsa = tuning.search().spsa
    last = len(spsa.path) - 1
    points = min(_POINTS_OF_A_PATH, last)
    path = [tuning.values_at(spsa.path[n * last // points]) for n in range(points + 1)]
    names = [opponent.name for opponent in tuning.against]
    opponents, trade_off = [], None
    if names and (comparison := tuning.last_test()):
        void_pairs = [tuning.void_pairs.get(name, 0) for name in names]
        forfeits = [tuning.opponents_forfeits.get(name, 0) for name in names]
        opponents = opponents_of(comparison, names, void_pairs, forfeits)
        trade_off = trade_off_of(comparison, names)
    return TuningSummary(
        name=tuning.bot.name,
        against=", ".join(names) or None,
        opponents=opponents,
        trade_off=trade_off,
        partner=tuning.partner.name if tuning.partner else None,
        partner_forfeits=tuning.partner_forfeits,
        best=tuning.values_at(spsa.best),
        gain=tuning.gain(),
        defaults={r.name: tuning.defaults.get(r.name) for r in tuning.ranges},
        ranges={r.name: (r.value_at(0), r.value_at(1)) for r in tuning.ranges},
        paths={r.name: [values[r.name] for values in path] for r in tuning.ranges},
        mattered=any(lead for _, lead in tuning.leads),
        failures=tuning.failures,
        changed_data=changed_data,
        written=None,
        folder=str(folder),
        seed=tuning.seed,
    )
