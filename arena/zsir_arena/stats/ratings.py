"""Fits Bradley-Terry ratings to all results at once, so that their order does not matter."""

from math import log
from typing import NamedTuple, Protocol

import numpy as np

from zsir.score import Z_95
from zsir_arena.stats.arrays import Floats, Ints
from zsir_arena.stats.curvature import Covariance, Curvature

CENTRE = 1500.0
ELO = 400 / log(10)  # in one unit of log-odds
_PRIOR = (ELO / 800) ** 2  # a spread of 800: enough to keep an unbeaten bot finite, and little more
_RANK_SAMPLES = 1000
_SAMPLES_AT_ONCE = 200


class Outcomes(Protocol):
    """This is what a fit needs to know. Each entry is two sides, and how often each won."""

    @property
    def players(self) -> int: ...

    @property
    def won(self) -> Floats: ...

    @property
    def lost(self) -> Floats: ...

    def lead(self, strength: Floats) -> Floats:
        """Give how much stronger each entry's first side is."""

    def slope(self, pull: Floats) -> Floats:
        """Share out a pull on each entry's lead among the players."""

    def curvature(self, weight: Floats, prior: float) -> Curvature: ...

    def first_of_group(self) -> Ints:
        """Give, for each player, the first of those that it can be compared with."""


class Pairs(NamedTuple):
    """Each array has an entry for each two players that met, in sorted order.

    Players are numbered from 0, and `later` is the one with the higher number.
    """

    players: int
    later: Ints
    earlier: Ints
    later_won: Floats
    earlier_won: Floats

    @classmethod
    def of(cls, players: int, winner: Ints, loser: Ints, wins: Ints) -> "Pairs":
        """Sum the wins by pair of players. The same winner and loser may come several times."""
        keys = np.maximum(winner, loser) * players + np.minimum(winner, loser)
        keys, pair = np.unique(keys, return_inverse=True)
        later, earlier = np.divmod(keys, max(1, players))
        later_won, earlier_won = (
            np.bincount(pair, wins * own, len(keys)).astype(np.float64)
            for own in (winner > loser, winner < loser)
        )
        return cls(players, later, earlier, later_won, earlier_won)

    @classmethod
    def of_matrix(cls, wins: Floats) -> "Pairs":
        """`wins[i, j]` is how often i beat j."""
        winner, loser = np.nonzero(wins)
        return cls.of(len(wins), winner, loser, wins[winner, loser].astype(np.int64))

    def by_player(self, for_later: Floats, for_earlier: Floats) -> Floats:
        sums = np.zeros(self.players)
        sums += np.bincount(self.later, for_later, self.players)
        sums += np.bincount(self.earlier, for_earlier, self.players)
        return sums

    # The rest makes it an `Outcomes`.

    @property
    def won(self) -> Floats:
        return self.later_won

    @property
    def lost(self) -> Floats:
        return self.earlier_won

    def lead(self, strength: Floats) -> Floats:
        return strength[self.later] - strength[self.earlier]

    def slope(self, pull: Floats) -> Floats:
        return self.by_player(pull, -pull)

    def curvature(self, weight: Floats, prior: float) -> Curvature:
        return Curvature(self.later, self.earlier, weight, prior + self.by_player(weight, weight))

    def first_of_group(self) -> Ints:
        first = np.arange(self.players)
        while (first[self.later] != first[self.earlier]).any():
            ends = first[self.later], first[self.earlier]
            np.minimum.at(first, np.maximum(*ends), np.minimum(*ends))
            while (first != first[first]).any():
                first = first[first]
        return first


class Fit(NamedTuple):
    """Each array has an entry for each player. Ratings compare only within a group."""

    rating: Floats
    margin: Floats
    """The margin is half the 95% interval of the rating, measured against the group's anchor."""
    group: Ints
    """Players that met, however indirectly, share a group.

    Group 0 is the anchor's, or else the largest.
    """
    covariance: Covariance
    """This is the covariance of the strengths, in log-odds.

    It has a meaning only for differences within a group.
    """

    def ranks(self, chosen: Ints) -> Ints:
        """Return each chosen player's best and worst rank at 95%, among the chosen of its group.

        `chosen` must be sorted.
        """
        rng, group = np.random.default_rng(0), self.group[chosen]
        ahead = np.searchsorted(np.sort(group), group)  # those of earlier groups
        ranks = np.zeros((_RANK_SAMPLES, len(chosen)), np.int32)
        for part in np.split(ranks, _RANK_SAMPLES // _SAMPLES_AT_ONCE):
            ratings = self.rating[chosen] + ELO * self.covariance.samples(chosen, len(part), rng)
            order = (group * 1e6 - ratings).argsort(axis=1)
            np.put_along_axis(part, order, np.arange(1, len(chosen) + 1, dtype=np.int32), axis=1)
        ranks.sort(axis=0)
        ends = [round(share * (_RANK_SAMPLES - 1)) for share in (0.025, 0.975)]
        return np.asarray((ranks[ends] - ahead).T, np.int64)


def fit(
    outcomes: Outcomes,
    anchor: int | None = None,
    unranked: Ints | None = None,
    variance_ratios: Floats | None = None,
) -> Fit:
    """Fit the ratings. The `anchor` is pinned at 1500, as is the mean of each group without it.

    `variance_ratios` compare the variance of each entry's wins with that of independent matches.
    They change the intervals, and not the ratings.
    """
    strength, curvature = _maximise(outcomes)
    group, covariance = _groups(outcomes, anchor, unranked), Covariance(curvature)
    if variance_ratios is not None:
        noise = _weight(outcomes, _share(outcomes, strength)) * variance_ratios
        covariance.allow_for(outcomes.curvature(noise, _PRIOR))
    weight = 1 / np.bincount(group)[group]
    if anchor is not None:
        weight[group == group[anchor]], weight[anchor] = 0, 1

    def pinned(values: Floats) -> Floats:
        return np.asarray(np.bincount(group, weight * values)[group], np.float64)

    shared = covariance.times(weight)
    variance = covariance.diagonal() - 2 * shared + pinned(shared)
    margin = Z_95 * ELO * np.sqrt(variance.clip(0))
    return Fit(CENTRE + ELO * (strength - pinned(strength)), margin, group, covariance)


def _groups(outcomes: Outcomes, anchor: int | None, unranked: Ints | None) -> Ints:
    """Return each player's group, numbered so that groups with ranked players come first."""
    first = outcomes.first_of_group()
    ranked = np.bincount(np.delete(first, [] if unranked is None else unranked), None, len(first))
    pinned = -1 if anchor is None else first[anchor]
    order = sorted(np.unique(first), key=lambda at: (not ranked[at], at != pinned, -ranked[at]))
    numbers = np.zeros(outcomes.players, np.int64)
    numbers[order] = range(len(order))
    return numbers[first]


def _share(outcomes: Outcomes, strength: Floats) -> Floats:
    return np.asarray((1 + np.tanh(outcomes.lead(strength) / 2)) / 2, np.float64)


def _weight(outcomes: Outcomes, share: Floats) -> Floats:
    return (outcomes.won + outcomes.lost) * share * (1 - share)


def _maximise(outcomes: Outcomes) -> tuple[Floats, Curvature]:
    """Find the likeliest strengths in log-odds by Newton's method, and the curvature there."""
    won, lost = outcomes.won, outcomes.lost

    def cost(strength: Floats) -> float:
        lead = outcomes.lead(strength)
        surprise = (won + lost) @ np.logaddexp(0, lead) - won @ lead
        return float(surprise + _PRIOR * strength @ strength / 2)

    strength = np.zeros(outcomes.players)
    while True:
        share = _share(outcomes, strength)
        pull = won * (1 - share) - lost * share
        curvature = outcomes.curvature(_weight(outcomes, share), _PRIOR)
        step = curvature.solve(outcomes.slope(pull) - _PRIOR * strength, tolerance=1e-3)
        if np.abs(step).max(initial=0) < 1e-6:
            return strength + step, curvature
        # A long step can overshoot on lopsided results.
        while np.abs(step).max() > 0.5 and cost(strength + step) > cost(strength):
            step /= 2
        strength = strength + step
