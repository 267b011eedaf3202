"""A final's result: its prize places, and why each one stands or does not."""

from collections.abc import Sequence
from typing import NamedTuple

from zsir_arena.stats.head_to_head import CONFIDENCE, Evidence, HeadToHead, Shown
from zsir_arena.stats.places import Places, Verdict

_MOST_RIVALS = 20  # for each finalist, as hundreds of equal bots can share a place


class Against(NamedTuple):
    """These are a finalist's results against one rival."""

    rival: int
    matches: int
    wins: int
    adjusted: float
    """This is its share of the wins with the luck taken out."""
    interval: tuple[float, float]
    """The true share is in this range. All of a final's ranges hold at once."""
    shown: Shown


class PrizePlace(NamedTuple):
    """There is one for each finalist. Bots are given by their versions' ids."""

    rank: int
    bot: int
    verdict: Verdict
    against: Sequence[Against]

    @property
    def matches(self) -> int:
        return sum(result.matches for result in self.against)

    @property
    def confidence(self) -> float | None:
        return CONFIDENCE if self.verdict.is_settled else None


class FinalResult(NamedTuple):
    top: int
    margin: float
    places: Sequence[PrizePlace]
    circles: Sequence[Sequence[int]]
    """In each, every bot beats the next, and the last beats the first."""
    last_round: Sequence[int]
    """These are the finalists and the runners-up, and any bot that is not out yet."""
    challengers: Sequence[int]
    """These have no prize place, and are not out."""

    @property
    def unsettled(self) -> list[int]:
        """These are the numbers of the prize places that are not settled."""
        prizes = enumerate(self.places[: self.top], 1)
        return [number for number, place in prizes if not place.verdict.is_settled]


def judge(evidence: Evidence) -> FinalResult:
    shown = HeadToHead(evidence)
    places = Places(shown)
    best = [*places.finalists, *places.runners_up]
    prizes = []
    for place, verdict in zip(places.places, places.verdicts(), strict=True):
        for at, bot in enumerate(place.bots):
            rank = place.rank if place.is_level else place.rank + at
            prizes.append(PrizePlace(rank, bot, verdict, _against(shown, bot, best)))
    circles = [circle for place in places.places if (circle := places.circle_in(place.bots))]
    return FinalResult(
        evidence.top, evidence.margin, prizes, circles, places.still_in(), places.challengers
    )


def _against(shown: HeadToHead, bot: int, best: Sequence[int]) -> list[Against]:
    known = [r for r in best if r in shown.duels[bot] or shown.shown(bot, r) != Shown.OPEN]
    longest = set(sorted(known, key=lambda rival: -shown.duel(bot, rival).matches)[:_MOST_RIVALS])
    results = []
    for rival in filter(longest.__contains__, known):
        duel = shown.duel(bot, rival)
        figures = duel.matches, duel.wins, duel.adjusted()[0], duel.interval(shown.error)
        results.append(Against(rival, *figures, shown.shown(bot, rival)))
    return results
