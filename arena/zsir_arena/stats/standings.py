"""From who beat whom to a table of standings."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from zsir.score import Score
from zsir_arena.stats.arrays import Floats
from zsir_arena.stats.ratings import fit

ANCHOR = "greedy"


class Version(NamedTuple):
    """What is rated."""

    name: str
    hash: str = ""
    params: str = "{}"
    """As `canonical` writes them."""

    @property
    def stamped(self) -> str:
        return f"{self.name}@{self.hash[:8]}" if self.hash else self.name


def canonical(params: dict[str, Any]) -> str:
    return json.dumps(params, sort_keys=True, separators=(",", ":"))


class Standing(NamedTuple):
    version: Version
    label: str
    """Its name, with whatever tells it from other versions of that name."""
    rank: int | None
    """Within its group, and shared by equal ratings. None for a version that was replaced."""
    ranks: tuple[int, int] | None
    rating: float
    """To a tenth, as is its interval. Every view formats these figures, so that none differ."""
    interval: tuple[float, float]
    score: Score
    forfeits: int
    group: int

    def as_dict(self) -> dict[str, Any]:
        return {
            "name": self.label,
            "version": self.version.hash,
            "rank": self.rank,
            "rank_interval": self.ranks,
            "rating": self.rating,
            "interval": self.interval,
            "matches": self.score.matches,
            "wins": self.score.wins,
            "forfeits": self.forfeits,
            "group": self.group,
        }


class Results:
    def __init__(self) -> None:
        self.wins: dict[tuple[Version, Version], int] = {}
        """By winner and loser."""
        self.forfeits = Counter[Version]()

    def add(self, winner: Version, loser: Version, wins: int = 1, forfeits: int = 0) -> None:
        pair = winner, loser
        self.wins[pair] = self.wins.get(pair, 0) + wins
        if forfeits:
            self.forfeits[loser] += forfeits

    def between(self, one: Version, other: Version) -> Score:
        return Score(self.wins.get((one, other), 0), self.wins.get((other, one), 0))

    def matrix(self) -> tuple[list[Version], Floats]:
        versions = sorted({version for pair in self.wins for version in pair})
        place = {version: number for number, version in enumerate(versions)}
        wins = np.zeros((len(versions), len(versions)))
        for (winner, loser), count in self.wins.items():
            wins[place[winner], place[loser]] = count
        return versions, wins

    def standings(
        self, named: Mapping[Version, str] | None = None, unranked: Collection[Version] = ()
    ) -> list[Standing]:
        """Group by group: the ranked, best first, and then the `unranked`."""
        versions, wins = self.matrix()
        named, won, lost = named or telling_labels(versions), wins.sum(axis=1), wins.sum(axis=0)
        anchors = [number for number, version in enumerate(versions) if version.name == ANCHOR]
        anchor = max(anchors, key=lambda at: won[at] + lost[at], default=None)
        fitted = fit(wins, anchor, [at for at, v in enumerate(versions) if v in unranked])
        table = []
        for at, version in enumerate(versions):
            rating, margin = float(fitted.rating[at]), float(fitted.margin[at])
            best, worst = fitted.ranks[at].tolist()
            table.append(
                Standing(
                    version,
                    named[version],
                    None,
                    None if version in unranked else (best, worst),
                    round(rating, 1),
                    (round(rating - margin, 1), round(rating + margin, 1)),
                    Score(int(won[at]), int(lost[at])),
                    self.forfeits[version],
                    int(fitted.group[at]),
                )
            )
        table.sort(key=lambda row: (row.group, not row.ranks, -row.rating, row.label))
        return [row for _, group in groupby(table, attrgetter("group")) for row in _rank(group)]


def _rank(group: Iterable[Standing]) -> list[Standing]:
    """Ties share a rank, and also a range, which sampling alone would make a little different."""
    table: list[Standing] = []
    for _, equal in groupby(group, lambda row: (row.rating, not row.ranks)):
        tied, rank = list(equal), len(table) + 1
        if ends := [end for row in tied for end in row.ranks or ()]:
            ranks = min(rank, *ends), max(rank, *ends)
            tied = [row._replace(rank=rank, ranks=ranks) for row in tied]
        table += tied
    return table


def telling_labels(versions: Iterable[Version]) -> dict[Version, str]:
    """For their author's eyes: names, with the hashes and parameters that tell them apart."""
    namesakes = defaultdict(list)
    for version in versions:
        namesakes[version.name].append(version)
    named = {}
    for family in namesakes.values():
        params = {version: json.loads(version.params) for version in family}
        for version in family:
            twins = [other for other in family if other.hash == version.hash]
            label = version.name if twins == family else version.stamped
            for key, value in params[version].items():
                if any(params[twin].get(key) != value for twin in twins):
                    label += f",{key}={value}"
            named[version] = label
    return named


def public_labels(versions: Iterable[Version]) -> dict[Version, str]:
    """`name@hash`, then `name@hash#2`, in the order of entry: so no later one changes a label."""
    named, entered = {}, Counter[str]()
    for version in versions:
        entered[stamped := version.stamped] += 1
        named[version] = stamped if entered[stamped] == 1 else f"{stamped}#{entered[stamped]}"
    return named
