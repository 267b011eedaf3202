"""Defines the report of a search for copies, and merges findings into its ranked pairs."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple, Self

from pydantic import TypeAdapter

from zsir_arena.common.identity import Entrant

EvidenceKind = Literal["same-files", "similar-source", "same-play", "results"]


@dataclass(frozen=True)
class Evidence:
    kind: EvidenceKind
    strength: float
    """This is from 0 to 1. It orders the pairs, and is no probability."""
    figures: dict[str, int | float]
    sentence: str


@dataclass(frozen=True)
class Pair:
    bots: tuple[str, str]
    versions: tuple[int, int]
    """These are the versions' ids in the store. A built-in that is not in the field has 0."""
    strength: float
    evidence: list[Evidence]


@dataclass(frozen=True)
class NotCompared:
    bot: str
    what: Literal["source", "play"]
    reason: str


@dataclass(frozen=True)
class CopiesReport:
    pairs: list[Pair]
    """The most suspicious pair comes first."""
    bots: int
    """This many entrants were looked at."""
    starters: list[str]
    """These bots are a starter with little or no change, or play as the built-in random does."""
    crowds: list[list[str]]
    """The bots of each crowd play alike, and are too many for that to single out a pair."""
    not_compared: list[NotCompared]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: object) -> Self:
        """Read what `as_dict` gave, even after it has been through JSON."""
        return TypeAdapter(cls).validate_python(data)


class Finding(NamedTuple):
    first: Entrant
    second: Entrant
    evidence: Evidence


def ranked_pairs(findings: Iterable[Finding]) -> list[Pair]:
    """Gather the findings about each two bots, and put the most suspicious pair first."""
    by_bots = defaultdict[frozenset[str], list[Finding]](list)
    for finding in sorted(findings, key=lambda finding: -finding.evidence.strength):
        by_bots[frozenset((finding.first.name, finding.second.name))].append(finding)
    pairs = []
    for found in by_bots.values():
        first, second, _ = found[0]
        evidence = [finding.evidence for finding in found]
        strength = round(1 - math.prod(1 - each.strength for each in evidence), 4)
        pairs.append(Pair((first.name, second.name), (first.id, second.id), strength, evidence))
    return sorted(pairs, key=lambda pair: (-pair.strength, pair.bots))
