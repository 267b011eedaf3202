"""Says what a final's matches have shown about any two of its bots.

The error is divided among all pairs of the field, met or not. So everything that is shown holds at
once, whichever pairs were chosen to play, and whether or not strength is transitive.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from zsir_arena.stats.accounts import account_of
from zsir_arena.stats.duel import Duel, elo_of
from zsir_arena.stats.ratings import Pairs, fit

CONFIDENCE = 0.95
_LONG_DUEL = 200

Pair = tuple[int, int]


class Evidence(NamedTuple):
    """This is all that a final is judged by. A bot is known by its version's id."""

    bots: Sequence[int]
    duels: Mapping[Pair, Duel]
    """Each pair is here once, with the lower id first."""
    top: int
    margin: float
    accounts: Mapping[int, str] = {}
    """Bots of one account never meet, since one could lose on purpose."""
    mixed: bool = False
    """In a mixed duel each bot is half its side, so a gap between them shows as half of it."""


class Shown(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    WITHIN_MARGIN = "within_margin"
    OPEN = "open"


def ordered(one: int, other: int) -> Pair:
    return min(one, other), max(one, other)


class HeadToHead:
    def __init__(self, evidence: Evidence) -> None:
        bots, self.top = evidence.bots, evidence.top
        self.margin = evidence.margin / 2 if evidence.mixed else evidence.margin
        self.error = (1 - CONFIDENCE) / max(1, len(bots) * (len(bots) - 1) // 2)
        self._accounts = evidence.accounts
        self.duels: dict[int, dict[int, Duel]] = {bot: {} for bot in bots}
        for (one, other), duel in evidence.duels.items():
            if one in self.duels and other in self.duels and self.may_meet(one, other):
                self.duels[one][other], self.duels[other][one] = duel, duel.reversed()
        self.rating, self.rating_margin = self._fit(bots)
        """The ratings only guide who plays whom, so inflating one gains a bot nothing."""
        self.seeded = sorted(bots, key=lambda bot: (-self.rating[bot], bot))

        self.beaten_by: dict[int, set[int]] = {bot: set() for bot in bots}
        self.beats: dict[int, set[int]] = {bot: set() for bot in bots}
        self.level_with: dict[int, set[int]] = {bot: set() for bot in bots}
        for one, rivals in self.duels.items():
            for other, duel in rivals.items():
                if one < other:
                    self._note(one, other, *map(elo_of, duel.interval(self.error)))
        self._compare_within_accounts()

    def may_meet(self, one: int, other: int) -> bool:
        return account_of(one, self._accounts) != account_of(other, self._accounts)

    def duel(self, one: int, other: int) -> Duel:
        return self.duels[one].get(other, Duel())

    def shown(self, one: int, other: int) -> Shown:
        if other in self.beats[one]:
            return Shown.BETTER
        if other in self.beaten_by[one]:
            return Shown.WORSE
        return Shown.WITHIN_MARGIN if other in self.level_with[one] else Shown.OPEN

    def common_rival(self, one: int, other: int) -> int | None:
        """Give the bot by which two of one account are compared: one near them in strength."""
        between = (self.rating[one] + self.rating[other]) / 2

        def fitness(rival: int) -> tuple[int, float]:
            matches = min(self.duel(one, rival).matches, self.duel(other, rival).matches)
            return max(matches, _LONG_DUEL), -abs(self.rating[rival] - between)

        met = {*self.duels[one], *self.duels[other]}
        return max(sorted(met), key=fitness, default=None)

    def _compare_within_accounts(self) -> None:
        by_account = defaultdict(list)
        for bot in self.seeded:
            if bot in self._accounts:
                by_account[self._accounts[bot]].append(bot)
        for own in by_account.values():
            for at, one in enumerate(own):
                for other in own[at + 1 :]:
                    if (rival := self.common_rival(one, other)) is not None:
                        low, high = map(elo_of, self.duel(one, rival).interval(self.error))
                        least, most = map(elo_of, self.duel(other, rival).interval(self.error))
                        self._note(one, other, low - most, high - least)

    def _note(self, one: int, other: int, low: float, high: float) -> None:
        """Note what follows if `one` is from `low` to `high` Elo ahead of `other`."""
        if -self.margin <= low and high <= self.margin:
            self.level_with[one].add(other)
            self.level_with[other].add(one)
        elif low > 0 or high < 0:
            winner, loser = (one, other) if low > 0 else (other, one)
            self.beats[winner].add(loser)
            self.beaten_by[loser].add(winner)

    def _fit(self, bots: Sequence[int]) -> tuple[dict[int, float], dict[int, float]]:
        if not bots:
            return {}, {}
        places = {bot: place for place, bot in enumerate(bots)}
        wins = [
            (places[one], places[other], duel.wins)
            for one, rivals in self.duels.items()
            for other, duel in rivals.items()
            if duel.wins
        ]
        fitted = fit(Pairs.of(len(bots), *np.array(wins, np.int64).reshape(-1, 3).T))
        # Rounded, so that every machine puts the bots in the same order.
        rating, margin = fitted.rating.round(1).tolist(), fitted.margin.round(1).tolist()
        return dict(zip(bots, rating, strict=True)), dict(zip(bots, margin, strict=True))
