"""Orders a round robin's pairings so that stopping at any point leaves it balanced."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

_Bot = TypeVar("_Bot")
# Multiples of four, so that every seat leads equally often.
_FIRST_STEP = 20
_USUAL_STEP = 200


def targets(matches: int) -> Iterator[int]:
    """How many matches every pairing has after each pass.

    Short passes come first, for an early picture. Longer ones spend less on starting bots.
    """
    reached, longest = 0, max(_USUAL_STEP, matches // 64 * 4)
    while reached < matches:
        reached = min(matches, reached + min(max(_FIRST_STEP, 2 * reached), longest))
        yield reached


def pairings(bots: Sequence[_Bot]) -> Iterator[tuple[_Bot, _Bot]]:
    """Every pair once, in rounds in which nobody plays twice: the circle method."""
    seats = len(bots) + len(bots) % 2
    circle = list(range(seats))
    for _ in range(seats - 1):
        for one, other in zip(circle[: seats // 2], reversed(circle), strict=False):
            if max(one, other) < len(bots):
                yield bots[min(one, other)], bots[max(one, other)]
        circle.insert(1, circle.pop())
