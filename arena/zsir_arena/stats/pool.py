"""Compares two bots by how they do against a pool of opponents, which all weigh the same.

A *pair* is the two bots' results against one opponent on the same deal, and a *round* is a pair for
each opponent. A pair's score is (1 + the first bot's result - the second's) / 2. That is even at a
half, like the score of two sides that exchange their cards, so the same intervals and test apply.
"""

from collections import deque
from collections.abc import Sequence
from math import copysign, log, sqrt, tanh
from statistics import NormalDist
from typing import NamedTuple

from zsir.score import ELO_LIMIT, MeanScore, elo
from zsir_arena.stats.comparison import Comparison
from zsir_arena.stats.luck_adjusted import Adjusted
from zsir_arena.stats.sprt import Sprt

_FALSE_TRADE_OFFS = 0.05
# Where both bots win or lose nearly always, an Elo point is worth next to nothing, and a test would
# never end. So the test takes their mean share of wins to be at least this far from either end.
_LEAST_SHARE = 0.02


class Pair(NamedTuple):
    first: float
    second: float
    luck: float = 0.0
    """The cards favoured the first bot by this much more than the second, in wins."""


class Difference(NamedTuple):
    """This is the first bot's share of wins less the second's, with its 95% interval."""

    value: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, scores: MeanScore) -> "Difference":
        low, high = scores.interval
        return cls(2 * scores.share - 1, (2 * low - 1, 2 * high - 1))


class TradeOff(NamedTuple):
    """The first bot is shown to do better against some opponents, and worse against others."""

    gains: list[int]
    losses: list[int]


class PairTotals:
    """Adds up the pairs against one opponent, or against all."""

    def __init__(self) -> None:
        self._bots = MeanScore(), MeanScore()
        self._raw, self._adjusted = MeanScore(), MeanScore()

    def add(self, pair: Pair, adjusted_score: float) -> None:
        self._bots[0].add(pair.first)
        self._bots[1].add(pair.second)
        self._raw.add(_score(pair))
        self._adjusted.add(adjusted_score)

    @property
    def pairs(self) -> int:
        return self._raw.count

    @property
    def win_shares(self) -> list[float]:
        return [bot.share for bot in self._bots]

    @property
    def mean_share(self) -> float:
        return sum(self.win_shares) / 2

    @property
    def raw(self) -> Difference:
        return Difference.of(self._raw)

    @property
    def adjusted(self) -> Difference:
        return Difference.of(self._adjusted)

    def in_elo(self, difference: Difference) -> tuple[float, tuple[float, float]]:
        """Give the gap between the two bots' Elo leads over their opponents, and its interval."""
        least = 0.5 / max(1, self.pairs)  # a bot with no wins is lent half of one, as in a `Score`
        first, second = (min(1 - least, max(least, s)) for s in self._shares_at(difference.value))
        low, high = map(self._elo_at_an_end, difference.interval)
        gap = elo(first) - elo(second)
        return gap, (min(low, gap), max(high, gap))

    def _elo_at_an_end(self, difference: float) -> float:
        first, second = self._shares_at(difference)
        if min(first, second) <= 0 or max(first, second) >= 1:
            return copysign(ELO_LIMIT, difference)
        return max(-ELO_LIMIT, min(ELO_LIMIT, elo(first) - elo(second)))

    def _shares_at(self, difference: float) -> tuple[float, float]:
        return self.mean_share + difference / 2, self.mean_share - difference / 2

    def lead_in_errors(self) -> float:
        """Give the adjusted difference in standard errors, reckoned as for its interval."""
        scores = self._adjusted
        return (scores.share - 0.5) * scores.count / sqrt(scores.variance * scores.count + 1)


class WholeRounds:
    """Gathers pairs into rounds, so that an opponent with void pairs weighs no less."""

    def __init__(self, opponents: int) -> None:
        self._waiting = [deque[Pair]() for _ in range(opponents)]

    def add(self, opponent: int, pair: Pair) -> list[Pair]:
        """Give the round that this pair makes whole, or else nothing."""
        self._waiting[opponent].append(pair)
        return [waiting.popleft() for waiting in self._waiting] if all(self._waiting) else []


class PoolComparison:
    """Takes each opponent's pairs in order. A pair counts once its round is whole."""

    def __init__(self, opponents: int, sprt: Sprt | None = None) -> None:
        self.overall = PairTotals()
        self.against = [PairTotals() for _ in range(opponents)]
        self.test = Comparison(paired=True, adjust=False, sprt=sprt)
        self._rounds = WholeRounds(opponents)
        # The cards decide less against some opponents than against others.
        self._without_luck = [Adjusted(paired=True) for _ in range(opponents)]

    def add(self, opponent: int, pair: Pair) -> None:
        if pairs := self._rounds.add(opponent, pair):
            self.add_round(pairs)

    def add_round(self, pairs: Sequence[Pair]) -> None:
        scores = []
        for pair, totals, adjusted in zip(pairs, self.against, self._without_luck, strict=True):
            scores.append(adjusted.add_with_luck(_score(pair), pair.luck / 2))
            totals.add(pair, scores[-1])
            self.overall.add(pair, scores[-1])
        if sprt := self.test.sprt:
            share = min(1 - _LEAST_SHARE, max(_LEAST_SHARE, self.overall.mean_share))
            zero, one = ((1 + difference_at(gap, share)) / 2 for gap in (sprt.elo0, sprt.elo1))
            self.test.add_together(scores, (zero, one))

    @property
    def trade_off(self) -> TradeOff | None:
        """The chance of a false one is divided among the opponents."""
        clear = NormalDist().inv_cdf(1 - _FALSE_TRADE_OFFS / 2 / len(self.against))
        leads = [totals.lead_in_errors() for totals in self.against]
        gains = [opponent for opponent, lead in enumerate(leads) if lead > clear]
        losses = [opponent for opponent, lead in enumerate(leads) if lead < -clear]
        return TradeOff(gains, losses) if gains and losses else None


def difference_at(elo_gap: float, mean_share: float) -> float:
    """Give the difference between two shares of wins that have this mean and this gap in Elo."""
    tilt, spread = tanh(elo_gap * log(10) / 800), mean_share * (1 - mean_share)
    return 4 * tilt * spread / (1 + sqrt(1 - 4 * tilt**2 * spread))


def _score(pair: Pair) -> float:
    return (1 + pair.first - pair.second) / 2
