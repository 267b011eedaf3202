"""From who beat whom to a table of standings."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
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
        return f"{self.name}@{self.hash[:8]}"


def canonical(params: dict[str, Any]) -> str:
    return json.dumps(params, sort_keys=True, separators=(",", ":"))


class Standing(NamedTuple):
    version: Version
    label: str
    """Its name, with whatever tells it from other versions of that name."""
    rank: int
    ranks: tuple[int, int]
    rating: float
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
            "rating": round(self.rating, 1),
            "interval": [round(end, 1) for end in self.interval],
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

    def standings(self, private_params: bool = False) -> list[Standing]:
        """Best first, group by group."""
        versions, wins = self.matrix()
        won, lost = wins.sum(axis=1), wins.sum(axis=0)
        anchors = [number for number, version in enumerate(versions) if version.name == ANCHOR]
        fitted = fit(wins, max(anchors, key=lambda at: won[at] + lost[at], default=None))
        named, placed, table = labels(versions, private_params), Counter[int](), []
        for at in np.lexsort((-fitted.rating.round(6), fitted.group)):
            rating, margin = float(fitted.rating[at]), float(fitted.margin[at])
            group, (best, worst) = int(fitted.group[at]), fitted.ranks[at].tolist()
            placed[group] += 1
            version, rank = versions[at], placed[group]
            table.append(
                Standing(
                    version,
                    named[version],
                    rank,
                    (min(best, rank), max(worst, rank)),
                    rating,
                    (rating - margin, rating + margin),
                    Score(int(won[at]), int(lost[at])),
                    self.forfeits[version],
                    group,
                )
            )
        return table


def labels(versions: Iterable[Version], private_params: bool = False) -> dict[Version, str]:
    namesakes = defaultdict(list)
    for version in sorted(versions):
        namesakes[version.name].append(version)
    named = {}
    for family in namesakes.values():
        params = {version: json.loads(version.params) for version in family}
        for version in family:
            twins = [other for other in family if other.hash == version.hash]
            label = version.name if twins == family else version.stamped
            if private_params and twins[1:]:
                label += f"#{twins.index(version) + 1}"
            else:
                for key, value in params[version].items():
                    if any(params[twin].get(key) != value for twin in twins):
                        label += f",{key}={value}"
            named[version] = label
    return named
