"""Estimates one bot's share of wins against another, in an interval that may be watched.

The interval is a confidence sequence, with Robbins's normal mixture as its boundary: the chance
that it ever misses the true share is at most the error that it is given. So it does not matter how
often it is looked at, or what made the two bots play on or stop.
"""

import math
from typing import NamedTuple

from zsir_arena.stats.ratings import ELO

_CAUTION = 1.0  # the squared luck of about ten matches; in a short duel, luck counts less
_UNSEEN_VARIANCE = 12.0  # that of 48 matches, added in case the duel so far was unusually even
_MIXTURE_VARIANCE = 2.0  # small, so that a lopsided duel ends soon; a long one loses little by it


class Duel(NamedTuple):
    """A duel is all the matches between two bots, as the first of them sees it.

    A forfeit is a loss, and keeps the luck of the cards drawn until then. Luck then has a mean of
    zero whenever a bot gives up. If it were left out, a bot could forfeit its good luck away.
    """

    matches: int = 0
    wins: int = 0
    luck: float = 0.0
    luck_in_wins: float = 0.0
    luck_squared: float = 0.0

    def plus(self, other: "Duel") -> "Duel":
        return Duel._make(own + its for own, its in zip(self, other, strict=True))

    def cut_to(self, most: int) -> "Duel":
        """Give a duel with the same shares, and no more than this many matches."""
        if self.matches <= most:
            return self
        kept = most / self.matches
        return Duel(most, round(self.wins * kept), *(kept * each for each in self[2:]))

    def reversed(self) -> "Duel":
        """Give the duel as the other bot sees it."""
        losses, luck_in_losses = self.matches - self.wins, self.luck - self.luck_in_wins
        return Duel(self.matches, losses, -self.luck, -luck_in_losses, self.luck_squared)

    def adjusted(self) -> tuple[float, float]:
        """Give the share of wins with the luck taken out, and the variance of the wins' sum."""
        matches, wins, luck, luck_in_wins, luck_squared = self
        if not matches:
            return 0.5, 0.0
        together = luck_in_wins - wins * luck / matches
        of_luck = max(0.0, luck_squared - luck**2 / matches)
        # Between unequal bots the cards decide less, and taking all their luck out would add noise.
        counts = min(1.0, max(0.0, together / (of_luck + _CAUTION)))
        squares = wins - wins**2 / matches - 2 * counts * together + counts**2 * of_luck
        share = min(1.0, max(0.0, (wins - counts * luck) / matches))
        return share, min(matches / 4, squares + _UNSEEN_VARIANCE)

    def interval(self, error: float) -> tuple[float, float]:
        """Give the least and the most that the true share of wins can be."""
        if not self.matches:
            return 0.0, 1.0
        share, variance = self.adjusted()
        reach = boundary(variance, error) / self.matches
        return max(0.0, share - reach), min(1.0, share + reach)


def boundary(variance: float, error: float) -> float:
    """Give how far a sum with this variance strays from its mean, except with this chance."""
    mixed = variance + _MIXTURE_VARIANCE
    return math.sqrt(mixed * math.log(mixed / _MIXTURE_VARIANCE / error**2))


def elo_of(share: float) -> float:
    if 0 < share < 1:
        return ELO * math.log(share / (1 - share))
    return math.copysign(math.inf, share - 0.5)


def share_of(elo: float) -> float:
    return (1 + math.tanh(elo / ELO / 2)) / 2
