"""Turns counts of who beat whom into a table of standings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from zsir.score import Z_95, Score
from zsir_arena.common.identity import ANCHOR, Entrant
from zsir_arena.common.labels import telling_labels
from zsir_arena.stats.arrays import Floats, Ints
from zsir_arena.stats.mixed_sides import MixedSides
from zsir_arena.stats.ratings import Fit, Outcomes, Pairs, fit

NOT_TOLD_APART = "these matches cannot tell such a bot's strength apart from its partners'"


class Standing(NamedTuple):
    """A standing is one row of ratings. Its fields are the keys of `zsir rate --json`."""

    name: str
    """The name includes whatever tells this version from others of that name."""
    version: str
    rank: int | None
    """The rank is within the group, and equal ratings share one. A replaced version has None."""
    rank_interval: tuple[int, int] | None
    rating: float
    """The rating and its interval are rounded to a tenth here, so that all views agree."""
    interval: tuple[float, float]
    matches: int
    wins: int
    forfeits: int
    group: int


class Results:
    """Holds who beat whom, and the ratings that follow."""

    def __init__(self, entrants: Sequence[Entrant], rows: Ints) -> None:
        """Each row has its winners and its losers, their matches, and each loser's forfeits.

        A side is one index in `entrants`, or two if sides are mixed.
        """
        bots = self.bots_in(rows)
        order = sorted(np.unique(rows[:, :bots]).tolist(), key=entrants.__getitem__)
        self.entrants = [entrants[at] for at in order]
        """Only the entrants that have played are kept."""
        self._places = {entrant: place for place, entrant in enumerate(self.entrants)}
        place, size = np.zeros(len(entrants), np.int64), len(order)
        place[order] = range(size)
        seated, wins = place[rows[:, :bots]], rows[:, bots]
        winners, losers = np.hsplit(seated, 2)
        self._mixed = MixedSides(size, seated, wins) if bots == 4 else None
        self.pairs = _opponents(size, winners, losers, wins)
        """These are the bots that were on opposite sides."""
        self.outcomes: Outcomes = self._mixed or self.pairs
        self.matches = int(wins.sum())
        self.paired_deals = defaultdict[tuple[Entrant, Entrant, int], float](float)
        """This counts pairs of matches on the same decks, by their sides and the first's wins."""
        self._forfeits = np.bincount(losers.ravel(), rows[:, bots + 1 :].ravel(), size)

    @staticmethod
    def bots_in(rows: Ints) -> int:
        return 2 if rows.shape[1] == 4 else 4

    @classmethod
    def of(cls, wins: Iterable[Sequence[Any]], mixed: bool = False) -> "Results":
        """Take such rows with entrants in the place of the indices."""
        places: dict[Entrant, int] = {}
        bots, columns = (4, 7) if mixed else (2, 4)
        rows = [
            (*(places.setdefault(entrant, len(places)) for entrant in row[:bots]), *row[bots:])
            for row in wins
        ]
        return cls(list(places), np.array(rows, np.int64).reshape(-1, columns))

    @cached_property
    def not_told_apart(self) -> set[Entrant]:
        """The matches cannot separate these from their partners, so they have no rating."""
        if not self._mixed:
            return set()
        group = self.fitted.group
        return {self.entrants[at] for at in np.flatnonzero(np.bincount(group)[group] == 1)}

    def partners(self, entrant: Entrant) -> dict[Entrant, Score]:
        """Return an entrant's wins and losses beside each other bot that was its partner."""
        if not self._mixed:
            return {}
        bots, place = self._mixed.bots, self._places.get(entrant, -1)
        beside = bots[:, [1, 0, 3, 2]]
        counts = np.zeros((2, len(self.entrants)), np.int64)
        for row, seat in zip(*np.nonzero(bots == place), strict=True):
            counts[seat // 2, beside[row, seat]] += int(self._mixed.won[row])
        return {
            self.entrants[at]: Score(*counts[:, at].tolist())
            for at in np.flatnonzero(counts.sum(axis=0))
        }

    def scores(self, entrant: Entrant) -> dict[Entrant, Score]:
        """Return an entrant's wins and losses against each opponent that it met."""
        _, later, earlier, later_won, earlier_won = self.pairs
        place, scores = self._places.get(entrant, -1), dict[Entrant, Score]()
        for own, other, won, lost in (
            (later == place, earlier, later_won, earlier_won),
            (earlier == place, later, earlier_won, later_won),
        ):
            rows = np.array([other[own], won[own], lost[own]], np.int64).T.tolist()
            scores |= {self.entrants[at]: Score(wins, losses) for at, wins, losses in rows}
        return scores

    @cached_property
    def fitted(self) -> Fit:
        entrants, matches = self.entrants, self.matches_by_entrant
        anchors = [at for at, entrant in enumerate(entrants) if entrant.name == ANCHOR]
        anchor = max(anchors, key=lambda at: matches[at], default=None)
        unranked = np.flatnonzero([not entrant.latest for entrant in entrants])
        ratios = self._variance_ratios() if self.paired_deals else None
        return fit(self.outcomes, anchor, unranked, ratios)

    def _variance_ratios(self) -> Floats:
        """Return, for each two that met, their wins' variance over that of independent matches."""
        players, later, earlier, later_won, earlier_won = self.pairs
        share, keys = later_won / (later_won + earlier_won), later * players + earlier
        covariances = np.zeros(len(keys))
        for (first, second, won), times in self.paired_deals.items():
            one, other = self._places[first], self._places[second]
            at = np.searchsorted(keys, max(one, other) * players + min(one, other))
            own = share[at] if one > other else 1 - share[at]
            covariances[at] += times * (own**2, -own * (1 - own), (1 - own) ** 2)[won]
        # As in Wilson's interval, the last term allows for a rare result that was not yet seen.
        return 1 + 2 * covariances / (later_won * (1 - share) + Z_95**2)

    @cached_property
    def matches_by_entrant(self) -> Floats:
        won, lost = self._won_and_lost
        return won + lost

    @cached_property
    def _won_and_lost(self) -> tuple[Floats, Floats]:
        if mixed := self._mixed:  # a bot that is on both sides neither wins nor loses
            matches = mixed.won[:, None]
            won, lost = matches * (mixed.shares > 0), matches * (mixed.shares < 0)
            return mixed.by_player(won), mixed.by_player(lost)
        _, _, _, later_won, earlier_won = self.pairs
        by_player = self.pairs.by_player
        return by_player(later_won, earlier_won), by_player(earlier_won, later_won)

    def standings(self, labels: Mapping[Entrant, str] | None = None) -> dict[Entrant, Standing]:
        """Return the rows group by group: the latest versions by rank, then the replaced ones."""
        entrants, fitted = self.entrants, self.fitted
        labels = labels or telling_labels(entrants)
        ranks = self.ranks(lambda entrant: entrant.latest)
        won, _ = self._won_and_lost
        rated = {at: e for at, e in enumerate(entrants) if e not in self.not_told_apart}
        groups = np.unique(fitted.group[list(rated)])  # numbered afresh, with no gaps
        table = {}
        for at, entrant in rated.items():
            rating, margin = float(fitted.rating[at]), float(fitted.margin[at])
            rank, rank_interval = ranks.get(entrant, (None, None))
            table[entrant] = Standing(
                labels[entrant],
                entrant.hash,
                rank,
                rank_interval,
                round(rating, 1),
                (round(rating - margin, 1), round(rating + margin, 1)),
                int(self.matches_by_entrant[at]),
                int(won[at]),
                int(self._forfeits[at]),
                int(np.searchsorted(groups, fitted.group[at])),
            )

        def place(entrant: Entrant) -> tuple[int, bool, float, str]:
            return table[entrant].group, not entrant.latest, -table[entrant].rating, labels[entrant]

        return {entrant: table[entrant] for entrant in sorted(table, key=place)}

    def ranks(
        self, is_ranked: Callable[[Entrant], bool]
    ) -> dict[Entrant, tuple[int, tuple[int, int]]]:
        """Return each ranked entrant's rank in its group, with the 95% range of that rank."""
        have_a_rank = [is_ranked(e) and e not in self.not_told_apart for e in self.entrants]
        fitted, chosen = self.fitted, np.flatnonzero(have_a_rank)
        ranges = dict(zip(chosen.tolist(), fitted.ranks(chosen).tolist(), strict=True))

        def place(at: int) -> tuple[int, float]:
            return int(fitted.group[at]), -round(float(fitted.rating[at]), 1)

        ranks, above = dict[Entrant, tuple[int, tuple[int, int]]](), Counter[int]()
        for (group, _), equal in groupby(sorted(ranges, key=place), place):
            # Ties share a range too, which sampling alone would make a little different.
            tied, rank = list(equal), above[group] + 1
            ends = [rank, *(end for at in tied for end in ranges[at])]
            ranks |= {self.entrants[at]: (rank, (min(ends), max(ends))) for at in tied}
            above[group] += len(tied)
        return ranks


def _opponents(players: int, winners: Ints, losers: Ints, wins: Ints) -> Pairs:
    """Count each winner's wins against each loser."""
    size = winners.shape[1]
    winner, loser = np.repeat(winners, size, axis=1).ravel(), np.tile(losers, size).ravel()
    differ = winner != loser
    return Pairs.of(players, winner[differ], loser[differ], np.repeat(wins, size**2)[differ])
