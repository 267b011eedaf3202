"""Holds the results of sides of two different bots, for the same fit as all other ratings.

A side's strength is the mean of its two bots'.
"""

from itertools import combinations

import numpy as np

from zsir_arena.stats.arrays import Floats, Ints
from zsir_arena.stats.curvature import Curvature

_ONE, _OTHER = np.array(list(combinations(range(4), 2))).T
_TRIALS = 3
_TINY_PRIOR = 1e-10
_SAME = 1e-4


class MixedSides:
    """This is an `Outcomes`, whose first side is always the one that won."""

    def __init__(self, players: int, bots: Ints, wins: Ints) -> None:
        """Each row of `bots` has the two winners and then the two losers."""
        self.players = players
        self.won, self.lost = wins.astype(np.float64), np.zeros(len(wins))
        self.bots = bots
        on_both_sides = (bots[:, :, None] == bots[:, None, :]).sum(axis=2) > 1
        self.shares = np.where(on_both_sides, 0.0, [0.5, 0.5, -0.5, -0.5])
        """This is how much each bot's strength adds to the winners' lead."""
        one, other = bots[:, _ONE], bots[:, _OTHER]
        self._differ = one != other
        keys = (np.maximum(one, other) * players + np.minimum(one, other))[self._differ]
        keys, self._pair = np.unique(keys, return_inverse=True)
        self._later, self._earlier = np.divmod(keys, max(1, players))

    def by_player(self, values: Floats) -> Floats:
        """Sum a value for each place in `bots`."""
        return np.bincount(self.bots.ravel(), values.ravel(), self.players).astype(np.float64)

    def lead(self, strength: Floats) -> Floats:
        return np.asarray((strength[self.bots] * self.shares).sum(axis=1), np.float64)

    def slope(self, pull: Floats) -> Floats:
        return self.by_player(self.shares * pull[:, None])

    def curvature(self, weight: Floats, prior: float) -> Curvature:
        opposed = -self.shares[:, _ONE] * self.shares[:, _OTHER] * weight[:, None]
        by_pair = np.bincount(self._pair, opposed[self._differ], len(self._later))
        diagonal = prior + self.by_player(self.shares**2 * weight[:, None])
        return Curvature(self._later, self._earlier, by_pair.astype(np.float64), diagonal)

    def first_of_group(self) -> Ints:
        """Two bots can be compared unless their gap could be changed with no effect on any lead.

        So this makes up changes that have no such effect, and groups the bots that they move alike.
        """
        seen = self.curvature(np.ones(len(self.won)), 0.0)
        solvable = seen._replace(diagonal=seen.diagonal + _TINY_PRIOR)
        rng, group = np.random.default_rng(0), np.zeros(self.players, np.int64)
        for _ in range(_TRIALS):
            change = rng.standard_normal(self.players)
            unseen = change - solvable.solve(seen.times(change), tolerance=1e-10)
            order = np.lexsort((unseen, group))
            is_apart = (np.diff(group[order]) > 0) | (np.diff(unseen[order]) > _SAME)
            group[order[1:]], group[order[:1]] = np.cumsum(is_apart), 0
        _, first, place = np.unique(group, return_index=True, return_inverse=True)
        return np.asarray(first[place], np.int64)
