"""From who beat whom to a table of standings."""

from collections import Counter
from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np

from zsir.score import Score
from zsir_arena.identity import Entrant
from zsir_arena.labels import telling_labels
from zsir_arena.stats.arrays import Floats
from zsir_arena.stats.ratings import fit

ANCHOR = "greedy"


class Standing(NamedTuple):
    """One row of ratings. Its fields are the keys of `zsir rate --json`."""

    name: str
    """With whatever tells it from other versions of that name."""
    version: str
    rank: int | None
    """Within its group, and shared by equal ratings. None for a version that was replaced."""
    rank_interval: tuple[int, int] | None
    rating: float
    """To a tenth, as is its interval. Every view formats these figures, so that none differ."""
    interval: tuple[float, float]
    matches: int
    wins: int
    forfeits: int
    group: int


class Results:
    def __init__(self) -> None:
        self.wins: dict[tuple[Entrant, Entrant], int] = {}
        """By winner and loser."""
        self.forfeits = Counter[Entrant]()

    def add(self, winner: Entrant, loser: Entrant, wins: int = 1, forfeits: int = 0) -> None:
        pair = winner, loser
        self.wins[pair] = self.wins.get(pair, 0) + wins
        if forfeits:
            self.forfeits[loser] += forfeits

    def between(self, one: Entrant, other: Entrant) -> Score:
        return Score(self.wins.get((one, other), 0), self.wins.get((other, one), 0))

    def matrix(self) -> tuple[list[Entrant], Floats]:
        entrants = sorted({entrant for pair in self.wins for entrant in pair})
        place = {entrant: number for number, entrant in enumerate(entrants)}
        wins = np.zeros((len(entrants), len(entrants)))
        for (winner, loser), count in self.wins.items():
            wins[place[winner], place[loser]] = count
        return entrants, wins

    def standings(self, labels: Mapping[Entrant, str] | None = None) -> dict[Entrant, Standing]:
        """Group by group: the latest versions by rank, and then those that were replaced."""
        entrants, wins = self.matrix()
        labels, won, lost = labels or telling_labels(entrants), wins.sum(axis=1), wins.sum(axis=0)
        anchors = [at for at, entrant in enumerate(entrants) if entrant.name == ANCHOR]
        anchor = max(anchors, key=lambda at: won[at] + lost[at], default=None)
        fitted = fit(wins, anchor, [at for at, e in enumerate(entrants) if not e.latest])
        table = {}
        for at, entrant in enumerate(entrants):
            rating, margin = float(fitted.rating[at]), float(fitted.margin[at])
            table[entrant] = Standing(
                labels[entrant],
                entrant.hash,
                None,
                None,
                round(rating, 1),
                (round(rating - margin, 1), round(rating + margin, 1)),
                int(won[at] + lost[at]),
                int(won[at]),
                self.forfeits[entrant],
                int(fitted.group[at]),
            )

        def place(entrant: Entrant) -> tuple[int, bool, float]:
            return table[entrant].group, not entrant.latest, -table[entrant].rating

        order = sorted(entrants, key=lambda entrant: (place(entrant), labels[entrant]))
        ranges, above = dict(zip(entrants, fitted.ranks.tolist(), strict=True)), Counter[int]()
        for (group, _, _), equal in groupby((e for e in order if e.latest), place):
            # Ties share a range too, which sampling alone would make a little different.
            tied, rank = list(equal), above[group] + 1
            ends = [rank, *(end for entrant in tied for end in ranges[entrant])]
            shared = min(ends), max(ends)
            table |= {e: table[e]._replace(rank=rank, rank_interval=shared) for e in tied}
            above[group] += len(tied)
        return {entrant: table[entrant] for entrant in order}
