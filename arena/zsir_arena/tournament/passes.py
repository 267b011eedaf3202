"""The passes of a round robin, in each of which every pair plays some more of its matches."""

from bisect import bisect_right
from collections.abc import Iterator

# Multiples of four, so that every seat leads equally often.
_FIRST_STEP = 20
_USUAL_STEP = 200
_SHORT_SECONDS = 2.0


class Passes:
    def __init__(self, matches: int) -> None:
        self._targets = list(targets(matches))

    def next_target(self, played: int) -> int:
        return self._targets[bisect_right(self._targets, played)]

    def goal(self, played: int, match_seconds: float) -> int:
        """Say how far a pair plays in one go. After the first, quick bots join several passes."""
        goal = self.next_target(played)
        if played and match_seconds:
            within = bisect_right(self._targets, played + _SHORT_SECONDS / match_seconds)
            goal = max([goal, *self._targets[within - 1 : within]])
        return goal


def targets(matches: int) -> Iterator[int]:
    """Give the number of matches that every pairing has after each pass.

    Short passes come first, for an early picture. Longer ones spend less on starting bots.
    """
    reached, longest = 0, max(_USUAL_STEP, matches // 64 * 4)
    while reached < matches:
        reached = min(matches, reached + min(max(_FIRST_STEP, 2 * reached), longest))
        yield reached
