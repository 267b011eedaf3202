"""Chooses who plays next on a ladder: the least known, against whoever would teach the most."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import compress
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zsir.score import Z_95
from zsir_arena.stats.arrays import Floats, Ints
from zsir_arena.stats.ratings import CENTRE, ELO, Fit, Outcomes, Pairs, fit

_UNKNOWN = 400.0**2  # the variance of a gap that no match has measured
# Bots whose time at the tables is within this of each other's have had an equal share.
_SLACK_SECONDS = 10.0
_REMEMBERED_SECONDS = 600.0  # of all bots' time together


class Knowledge(NamedTuple):
    """This is what the matches so far say, by a version's place in `places`."""

    places: dict[int, int]
    rating: Floats
    covariance: Floats
    group: Ints
    matches: Floats
    precision: Floats
    """This is one over the variance that a rating would have if all others were known."""

    @classmethod
    def of(
        cls, versions: Mapping[int, int], outcomes: Outcomes, fitted: Fit, matches: Floats
    ) -> "Knowledge":
        """`versions` are those that may play, each with its number in the fit, in that order.

        The last place is for any version that has not played.
        """
        chosen = np.array([*versions.values()], int)
        taught = (outcomes.won + outcomes.lost) * _closeness(outcomes.lead(fitted.rating))
        return cls(
            {version: place for place, version in enumerate(versions)},
            np.append(fitted.rating[chosen], CENTRE),
            np.pad(ELO**2 * fitted.covariance.among(chosen), (0, 1)),
            np.append(fitted.group[chosen], -1),
            np.append(matches[chosen], 0),
            np.append(outcomes.curvature(taught, 0.0).diagonal[chosen], 0),
        )

    @classmethod
    def of_matrix(cls, versions: Sequence[int], wins: Floats) -> "Knowledge":
        pairs = Pairs.of_matrix(wins)
        places = {version: at for at, version in enumerate(versions)}
        return cls.of(places, pairs, fit(pairs), wins.sum(axis=0) + wins.sum(axis=1))


def _closeness(gap: Floats) -> Floats:
    """Give what one match at this gap adds to the precision of each rating."""
    share: Floats = 1 / (1 + np.exp(gap / ELO))
    return share * (1 - share) / ELO**2


class Matchmaker:
    def __init__(self, settled_within: float, most_matches: int, rng: Random) -> None:
        self.knowledge = Knowledge.of_matrix([], np.zeros((0, 0)))
        self._settled_precision = (Z_95 / settled_within) ** 2
        self._most_matches = most_matches
        self._rng = rng
        self._paired = Counter[int]()
        self._table_seconds: dict[int, float] = {}

    def learn(self, knowledge: Knowledge) -> None:
        self.knowledge, self._paired = knowledge, Counter()

    def charge(self, version: int, seconds: float) -> None:
        """Note a version's time at a table. Those who have had less go first. The past fades."""
        kept = math.exp(-seconds / _REMEMBERED_SECONDS)
        held = self._table_seconds = {
            other: time * kept for other, time in self._table_seconds.items() if time > 0.001
        }
        held[version] = held.get(version, 0.0) + seconds

    def settled(self, versions: Collection[int]) -> set[int]:
        """Give those of these versions that need no more matches of their own."""
        return set(compress(versions, ~self._are_unsettled(self._places(versions))))

    def _places(self, versions: Collection[int]) -> Ints:
        return np.array([self.knowledge.places.get(version, -1) for version in versions], int)

    def _are_unsettled(self, places: Ints) -> NDArray[np.bool_]:
        is_uncertain = self.knowledge.precision[places] < self._settled_precision
        return is_uncertain & (self.knowledge.matches[places] < self._most_matches)

    def table(
        self, free: Collection[int], may_join: Callable[[list[int], int], bool], bots: int = 2
    ) -> list[int] | None:
        """Choose a table's versions, or None if every rating that could be improved has settled.

        `may_join` is given those that are chosen so far, and another.
        """
        known, versions = self.knowledge, list(free)
        places = self._places(versions)
        precision, unsettled = known.precision[places], self._are_unsettled(places)
        # Those with no rating go first. Nobody has all the tables while the next fit is awaited.
        paired = np.array([self._paired[version] for version in versions])
        luck = np.random.default_rng(self._rng.getrandbits(64)).uniform(1, 4, len(versions))
        held = np.array([self._table_seconds.get(version, 0.0) for version in versions])
        for at in np.lexsort((precision * luck, paired, held // _SLACK_SECONDS)):
            table = [versions[at]]
            while unsettled[at] and len(table) < bots:
                others = [
                    n for n, v in enumerate(versions) if v not in table and may_join(table, v)
                ]
                if not others:
                    break
                most = max(held[at], held[others].min()) + _SLACK_SECONDS
                others = [n for n in others if held[n] <= most]
                # In mixed sides every partner is as likely, so that no bot's luck in them lasts.
                worth = self._worth(places[at], places[others]).tolist() if bots == 2 else None
                table.append(versions[self._rng.choices(others, worth)[0]])
            if len(table) == bots:
                self._paired.update(table)
                return table
        return None

    def _worth(self, one: int, others: Ints) -> Floats:
        """A match against another is worth most if it is close, and their gap is uncertain."""
        known = self.knowledge
        spread = known.covariance
        doubt = spread[one, one] + spread.diagonal()[others] - 2 * spread[one, others]
        doubt = np.where(known.group[others] == known.group[one], doubt, _UNKNOWN).clip(1, _UNKNOWN)
        closeness = _closeness(known.rating[others] - known.rating[one])
        worth: Floats = (closeness / closeness.max()) ** 6 * doubt
        return worth
