"""Plans a final's next round from its results so far.

The opening rounds give every bot a rating. Later ones play only the duels that a prize place
depends on. No choice here can make a result wrong: it can only make it take longer.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from zsir_arena.stats.duel import boundary, share_of
from zsir_arena.stats.head_to_head import Evidence, HeadToHead, Pair, Shown, ordered
from zsir_arena.stats.places import Places

OPENING_RIVALS = 6
OPENING_MATCHES = 24
_RIVALS_BY_LOT = 2  # later ones are neighbours by rating
_LEAST_STEP = 32  # as starting two bots costs about as much
_LEAST_GROWTH, _MOST_GROWTH = 1.1, 1.5
_LONGEST_FIRST_STEP = 80
_MATCHES_TO_PUT_OUT = 60  # roughly, for a bot that is far behind
_LOPSIDED = 0.9
_FINEST_SHARE_OF_MARGIN = 0.2


class Round(NamedTuple):
    matches: dict[Pair, int]
    """Each of these pairs is to play this many more. A final that is over has none."""
    still_in: Sequence[int]
    is_opening: bool
    by_rating: Sequence[int]


def next_round(evidence: Evidence) -> Round:
    shown = HeadToHead(evidence)
    if opening := _opening(shown):
        return Round(opening, shown.seeded, True, shown.seeded)
    places = Places(shown)
    among_the_best = _steps(shown, places.open_among_the_best())
    challenges = [_challenge(shown, places, bot) for bot in places.challengers]
    close = _steps(shown, _worth_playing_first(shown, places, challenges))
    matches = among_the_best | (close or _steps(shown, challenges))
    return Round(matches, places.still_in(), False, shown.seeded)


def _opening(shown: HeadToHead) -> dict[Pair, int]:
    """Give one more rival to each bot that is furthest from having had enough of them."""
    rivals = {
        bot: {other for other, duel in duels.items() if duel.matches >= OPENING_MATCHES}
        for bot, duels in shown.duels.items()
    }
    order = list(shown.seeded)
    for had in range(OPENING_RIVALS):
        waiting = {bot for bot in order if len(rivals[bot]) == had}
        lined_up = order
        if had < _RIVALS_BY_LOT:
            lined_up = Random(had).sample(sorted(order), len(order))
        if pairs := _pair_off(shown, lined_up, waiting, rivals):
            return {pair: OPENING_MATCHES - shown.duel(*pair).matches for pair in pairs}
    return {}


def _pair_off(
    shown: HeadToHead, order: Sequence[int], waiting: set[int], rivals: dict[int, set[int]]
) -> list[Pair]:
    """Pair each waiting bot with the next that waits too, or else with the nearest of any."""
    pairs, queue = [], [bot for bot in order if bot in waiting]
    while queue:
        bot = queue.pop(0)
        rival = _first_new(shown, bot, queue, rivals[bot])
        if rival is None:
            at = order.index(bot)
            nearest = (order[n] for n in sorted(range(len(order)), key=lambda n: abs(n - at)))
            rival = _first_new(shown, bot, nearest, rivals[bot])
        else:
            queue.remove(rival)
        if rival is not None:
            pairs.append(ordered(bot, rival))
    return pairs


def _first_new(shown: HeadToHead, bot: int, others: Iterable[int], met: set[int]) -> int | None:
    return next((o for o in others if o not in met and shown.may_meet(bot, o)), None)


def _challenge(shown: HeadToHead, places: Places, bot: int) -> Pair:
    """Pair a challenger with the first holder of the last prize place that has yet to beat it."""
    return next(h for h in places.last_holders if shown.shown(h, bot) == Shown.OPEN), bot


def _worth_playing_first(
    shown: HeadToHead, places: Places, challenges: Sequence[Pair]
) -> Iterator[Pair]:
    """Give the challenges that may well succeed, as a new holder has to put everybody out again.

    The others wait only until the holder has played as much as putting them out would take.
    """
    for holder in places.last_holders:
        played = sum(duel.matches for duel in shown.duels[holder].values())
        if played < _MATCHES_TO_PUT_OUT * len(shown.seeded):
            for bot in (bot for its_holder, bot in challenges if its_holder == holder):
                doubt = math.hypot(shown.rating_margin[holder], shown.rating_margin[bot])
                if shown.rating[holder] - shown.rating[bot] < doubt:
                    yield holder, bot


def _steps(shown: HeadToHead, pairs: Iterable[Pair]) -> dict[Pair, int]:
    steps = {}
    for one, other in pairs:
        if shown.may_meet(one, other):
            steps[ordered(one, other)] = _step(shown, one, other)
        else:
            steps |= _steps_by_a_common_rival(shown, one, other)
    return steps


def _step(shown: HeadToHead, one: int, other: int) -> int:
    """Give the matches that would end a duel if it went on as it has, within limits."""
    duel = shown.duel(one, other)
    played, (share, variance) = duel.matches, duel.adjusted()
    most = played * _MOST_GROWTH + _LEAST_STEP
    if played <= OPENING_MATCHES:
        share, most = share_of(shown.rating[one] - shown.rating[other]), _LONGEST_FIRST_STEP
    each = variance / played if played else 1 / 4
    lead = abs(share - 0.5)
    room = max(lead, share_of(shown.margin) - 0.5 - lead)
    goal = max(played * _LEAST_GROWTH, played + _LEAST_STEP)
    while goal < most and boundary(each * goal, shown.error) > room * goal:
        goal *= _LEAST_GROWTH
    return _whole_turns(goal - played)


def _steps_by_a_common_rival(shown: HeadToHead, one: int, other: int) -> dict[Pair, int]:
    """Give no matches if the rival cannot tell the two apart, which leaves a place unsettled."""
    rival = shown.common_rival(one, other)
    if rival is None:
        return {}
    duels = {ordered(bot, rival): shown.duel(bot, rival) for bot in (one, other)}
    lows, highs = zip(*(duel.interval(shown.error) for duel in duels.values()), strict=True)
    if min(lows) > _LOPSIDED or max(highs) < 1 - _LOPSIDED:
        return {}
    played = min(duel.matches for duel in duels.values())
    finest = _FINEST_SHARE_OF_MARGIN * (share_of(shown.margin) - 0.5)
    if boundary(played / 4, shown.error) < finest * played:
        return {}
    goal = played + max(_LEAST_STEP, played // 2)
    return {pair: _whole_turns(goal - d.matches) for pair, d in duels.items() if d.matches < goal}


def _whole_turns(matches: float) -> int:
    """Round up to a multiple of four, so that every seat leads equally often."""
    return 4 * math.ceil(matches / 4)
