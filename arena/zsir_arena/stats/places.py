"""Works out a final's prize places from what has been shown head to head, and what is still open.

- The finalists are the bots that hold the prize places. Each must beat those in later places.
- Bots share a place if they are shown to be within the margin of their neighbours in it.
- Any other bot is out once it has lost to the holder of the last prize place.
- The nearest of those, the runners-up, must lose to every finalist, which brings circles to light.

So only a finalist's own matches put a bot out, and a match that is thrown harms only its loser.
Nothing is remembered: when a finalist goes, whoever it had put out is in again.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from zsir_arena.stats.head_to_head import HeadToHead, Pair, Shown


class Verdict(StrEnum):
    SETTLED = "settled"
    SHARED = "shared"
    CIRCLE = "circle"
    UNSETTLED = "unsettled"

    @property
    def is_settled(self) -> bool:
        return self in (Verdict.SETTLED, Verdict.SHARED)


class Place(NamedTuple):
    rank: int
    bots: Sequence[int]
    """They all have that rank, unless they form a circle. Then they follow one another."""
    is_level: bool
    """This is true of one bot, and of several that are linked by gaps within the margin."""


class Places:
    def __init__(self, shown: HeadToHead) -> None:
        self._shown = shown
        self.places: list[Place] = []
        self.finalists: list[int] = []
        others = dict.fromkeys(shown.seeded)
        while others and len(self.finalists) < shown.top:
            self.places.append(self._next_place(others))
            for bot in self.places[-1].bots:
                self.finalists.append(bot)
                del others[bot]
        self.last_holders = self._holders(self.places[-1]) if self.places else []
        """A bot that loses to these has `top` bots ahead of it."""
        self.challengers = [bot for bot in others if not self._loses_to(bot, self.last_holders)]
        """These have no prize place, and are not out."""
        self.runners_up: list[int] = []
        if others:
            hardest = max(others, key=lambda bot: shown.duel(self.last_holders[0], bot).matches)
            self.runners_up = list(dict.fromkeys([next(iter(others)), hardest]))

    def still_in(self) -> list[int]:
        return list(dict.fromkeys([*self.finalists, *self.runners_up, *self.challengers]))

    def open_among_the_best(self) -> Iterator[Pair]:
        for place in self.places:
            yield from self._open_for(place)

    def verdicts(self) -> list[Verdict]:
        """Give each place's verdict. None is settled while one before it is not."""
        verdicts: list[Verdict] = []
        for place in self.places:
            is_open = any(self._open_for(place)) or not self._is_ahead_of_the_others(place)
            if is_open or Verdict.UNSETTLED in verdicts:
                verdicts.append(Verdict.UNSETTLED)
            elif not place.is_level:
                verdicts.append(Verdict.CIRCLE)
            else:
                verdicts.append(Verdict.SHARED if len(place.bots) > 1 else Verdict.SETTLED)
        return verdicts

    def circle_in(self, bots: Collection[int]) -> list[int]:
        """Give some of these bots of which each beats the next, and the last the first, if any."""
        beaten_by = {bot: sorted(self._shown.beaten_by[bot].intersection(bots)) for bot in bots}
        try:
            TopologicalSorter(beaten_by).prepare()
        except CycleError as found:
            return list(found.args[1][:-1])
        return []

    def _next_place(self, left: Mapping[int, None]) -> Place:
        shown = self._shown
        # The best-rated bot leads, unless it has been beaten. Then one of those above it does.
        above = _reached(next(iter(left)), left, shown.beaten_by)
        leader = min(
            (bot for bot in left if bot in above),
            key=lambda bot: len(_reached(bot, left, shown.beaten_by)),
        )
        members = _reached(leader, left, shown.beaten_by, shown.level_with)
        bots = [bot for bot in left if bot in members]
        is_level = _reached(leader, left, shown.level_with) == members and not self.circle_in(bots)
        if is_level:  # one that has put others out stays in front, so that they stay out
            bots.sort(key=lambda bot: (-len(shown.beats[bot]), -len(shown.level_with[bot])))
        else:
            bots.sort(key=lambda bot: -self._mean_share(bot, members - {bot}))
        return Place(len(self.finalists) + 1, bots, is_level)

    def _mean_share(self, bot: int, rivals: Collection[int]) -> float:
        return fmean(self._shown.duel(bot, rival).adjusted()[0] for rival in rivals)

    def _holders(self, place: Place) -> list[int]:
        """Give as many of a place's bots as it has prizes. For a circle, give them all."""
        prizes = self._shown.top - place.rank + 1
        return list(place.bots[:prizes] if place.is_level else place.bots)

    def _loses_to(self, bot: int, holders: Collection[int]) -> bool:
        return self._shown.beaten_by[bot].issuperset(holders)

    def _behind(self, place: Place) -> list[int]:
        return [*self.finalists[place.rank - 1 + len(place.bots) :], *self.runners_up]

    def _open_for(self, place: Place) -> Iterator[Pair]:
        pairs = [(one, other) for one in self._holders(place) for other in self._behind(place)]
        if not place.is_level:
            pairs += combinations(place.bots, 2)
        return (pair for pair in pairs if self._shown.shown(*pair) == Shown.OPEN)

    def _is_ahead_of_the_others(self, place: Place) -> bool:
        """Say whether every challenger has lost to the place's holders or to a later finalist."""
        holders, later = self._holders(place), self.finalists[place.rank - 1 + len(place.bots) :]
        return all(
            self._loses_to(bot, holders) or self._shown.beaten_by[bot].intersection(later)
            for bot in self.challengers
        )


def _reached(start: int, among: Collection[int], *links: Mapping[int, set[int]]) -> set[int]:
    """Give the bots that these links lead to, in any number of steps, and the first one."""
    reached, to_follow = {start}, [start]
    while to_follow:
        bot = to_follow.pop()
        found = {other for link in links for other in link[bot] if other in among} - reached
        reached |= found
        to_follow += found
    return reached
