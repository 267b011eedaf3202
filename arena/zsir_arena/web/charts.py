"""Works out the geometry of the pages' charts, which the templates draw."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from zsir_arena.common.text import duration
from zsir_arena.stats.think_times import ThinkTimes
from zsir_arena.store.history import Point


class Scale(NamedTuple):
    """Turns a value into a percentage of the way across a chart."""

    low: float
    high: float

    def __call__(self, value: float) -> float:
        return round(min(100, max(0, 100 * (value - self.low) / (self.high - self.low))), 2)

    @classmethod
    def around(cls, intervals: Sequence[tuple[float, float]]) -> "Scale":
        """Fit a scale to these. One wild interval runs off the edge, and squeezes no other."""
        middles = [(low + high) / 2 for low, high in intervals] or [1500]
        margins = sorted((high - low) / 2 for low, high in intervals) or [0]
        room = max(20, 1.5 * margins[len(margins) // 2], 0.06 * (max(middles) - min(middles)))
        return cls(min(middles) - room, max(middles) + room)

    def ticks(self) -> list[int]:
        span = self.high - self.low
        step = next((s for s in (10, 20, 50, 100, 200, 500) if span / s <= 5), 1000)
        inner = range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)
        return [tick for tick in inner if 4 < self(tick) < 96]


class RatingChart(NamedTuple):
    line: str
    """The points of an SVG polyline."""
    band: str
    """The points of an SVG polygon around the interval."""
    ticks: list[tuple[int, float]]
    """Each is a rating and its distance from the top."""
    ends: list[tuple[int, str]]
    """The number of matches and the time, at the first point and at the last."""


class Bar(NamedTuple):
    x: float
    height: float
    moves: int


class ThinkChart(NamedTuple):
    width: float
    bars: list[Bar]
    ticks: list[str]
    percentiles: dict[int, str]
    batched: bool


def rating_chart(history: Sequence[Point]) -> RatingChart | None:
    """Chart a rating against the logarithm of the matches played, since that is how it settles."""
    if len(history) < 2:
        return None
    first, last = history[0], history[-1]
    across = Scale(math.log(first.matches), math.log(last.matches))
    up = Scale.around([(at.rating - at.margin, at.rating + at.margin) for at in history])

    def point(matches: int, rating: float) -> str:
        return f"{across(math.log(matches))},{100 - up(rating):.2f}"

    upper = [point(at.matches, at.rating + at.margin) for at in history]
    lower = [point(at.matches, at.rating - at.margin) for at in reversed(history)]
    return RatingChart(
        line=" ".join(point(at.matches, at.rating) for at in history),
        band=" ".join(upper + lower),
        ticks=[(tick, round(100 - up(tick), 2)) for tick in up.ticks()],
        ends=[(at.matches, stamp(at.time)) for at in (first, last)],
    )


def think_chart(times: ThinkTimes) -> ThinkChart | None:
    """Chart how many moves took how long, with four bars to each power of ten."""
    bars = Counter[int]()
    for think_us, moves in times.moves.items():
        bars[int(4 * math.log10(max(think_us, 1)))] += moves
    if not bars:
        return None
    first, last = min(bars) // 4 * 4, max(bars) // 4 * 4 + 4
    width, tallest = 100 / (last - first), max(bars.values())
    return ThinkChart(
        width=width,
        bars=[Bar((at - first) * width, max(1, 100 * n / tallest), n) for at, n in bars.items()],
        ticks=[duration(10 ** (at / 4) / 1e6) for at in range(first, last + 1, 4)],
        percentiles={p: duration(times.percentile(p)) for p in (50, 90, 99)},
        batched=times.batched,
    )


def stamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M")
