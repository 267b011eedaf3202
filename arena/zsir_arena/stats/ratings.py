"""Bradley-Terry ratings, fitted to all results at once so that their order does not matter."""

from collections.abc import Collection
from math import log
from typing import NamedTuple

import numpy as np

from zsir.score import Z_95
from zsir_arena.stats.arrays import Floats, Ints

CENTRE = 1500.0
ELO = 400 / log(10)  # in one unit of log-odds
_PRIOR_ELO = 800  # its spread: enough to keep an unbeaten bot finite, and little more
_RANK_SAMPLES = 1000


class Fit(NamedTuple):
    """By player. Ratings and ranks mean something only within a group."""

    rating: Floats
    margin: Floats
    """Half the 95% interval, against the group's anchor."""
    ranks: Ints
    """The best and the worst rank, at 95%. Zeros for those that are not ranked."""
    group: Ints
    """Players that met, however indirectly, share one. The anchor's, or else the largest, is 0."""
    covariance: Floats


def fit(wins: Floats, anchor: int | None = None, unranked: Collection[int] = ()) -> Fit:
    """`wins[i, j]` is how often i beat j. `anchor` is pinned at 1500, or else the mean is."""
    size = len(wins)
    rating, ranks = np.zeros(size), np.zeros((size, 2), np.int64)
    group, covariance = np.zeros(size, np.int64), np.zeros((size, size))
    ranked = ~np.isin(np.arange(size), list(unranked))
    groups = sorted(
        _groups(wins),
        key=lambda members: (
            not ranked[members].any(),
            anchor not in members,
            -ranked[members].sum(),
        ),
    )
    for number, members in enumerate(groups):
        among = np.ix_(members, members)
        strength, spread = _maximise(wins[among])
        weight = (members == anchor) * 1.0 if anchor in members else np.ones(len(members))
        weight /= weight.sum()
        shared = spread @ weight
        rating[members] = CENTRE + ELO * (strength - weight @ strength)
        covariance[among] = ELO**2 * (spread - shared - shared[:, None] + weight @ shared)
        group[members] = number
        if (rivals := ranked[members]).any():
            ranks[members[rivals]] = _ranks(strength[rivals], spread[np.ix_(rivals, rivals)])
    margin = Z_95 * np.sqrt(covariance.diagonal().clip(0))
    return Fit(rating, margin, ranks, group, covariance)


def _groups(wins: Floats) -> list[Ints]:
    met, groups = (wins + wins.T) > 0, []
    unplaced = np.ones(len(wins), bool)
    while unplaced.any():
        members = np.zeros(len(wins), bool)
        reached = np.arange(len(wins)) == unplaced.argmax()
        while reached.any():
            members |= reached
            reached = met[reached].any(axis=0) & ~members
        unplaced &= ~members
        groups.append(np.flatnonzero(members))
    return groups


def _maximise(wins: Floats) -> tuple[Floats, Floats]:
    """The likeliest strengths in log-odds, and their covariance, by Newton's method."""
    size, prior = len(wins), (ELO / _PRIOR_ELO) ** 2
    winner, loser = np.nonzero(wins)
    count = wins[winner, loser]

    def cost(strength: Floats) -> float:
        surprise = count @ np.logaddexp(0, strength[loser] - strength[winner])
        return float(surprise + prior * strength @ strength / 2)

    strength = np.zeros(size)
    while True:
        upset = (1 - np.tanh((strength[winner] - strength[loser]) / 2)) / 2
        pull = count * upset
        slope = np.bincount(winner, pull, size) - np.bincount(loser, pull, size) - prior * strength
        curvature = np.zeros((size, size))
        curvature[winner, loser] = -pull * (1 - upset)
        curvature += curvature.T
        np.fill_diagonal(curvature, prior - curvature.sum(axis=1))
        step = np.linalg.solve(curvature, slope)
        if np.abs(step).max() < 1e-6:
            return strength + step, np.linalg.inv(curvature).astype(float)
        # A long step can overshoot on lopsided results.
        while np.abs(step).max() > 0.5 and cost(strength + step) > cost(strength):
            step /= 2
        strength = strength + step


def _ranks(strength: Floats, spread: Floats) -> Ints:
    noise = np.random.default_rng(0).standard_normal((_RANK_SAMPLES, len(strength)))
    samples = strength + noise @ np.linalg.cholesky(spread).T
    ranks = (-samples).argsort(axis=1).argsort(axis=1) + 1
    return np.quantile(ranks, [0.025, 0.975], axis=0, method="nearest").T.astype(np.int64)
