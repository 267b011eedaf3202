"""The geometry of the pages' charts. The templates draw them."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from zsir_arena.common.text import duration
from zsir_arena.stats.think_times import ThinkTimes


class Scale(NamedTuple):
    """From a value to a percentage of the way across."""

    low: float
    high: float

    def __call__(self, value: float) -> float:
        return round(min(100, max(0, 100 * (value - self.low) / (self.high - self.low))), 2)

    @classmethod
    def around(cls, intervals: Sequence[tuple[float, float]]) -> "Scale":
        """One wild interval runs off the edge, rather than squeeze all the others."""
        middles = [(low + high) / 2 for low, high in intervals] or [1500]
        margins = sorted((high - low) / 2 for low, high in intervals) or [0]
        room = max(20, 1.5 * margins[len(margins) // 2], 0.06 * (max(middles) - min(middles)))
        return cls(min(middles) - room, max(middles) + room)

    def ticks(self) -> list[int]:
        span = self.high - self.low
        step = next((s for s in (10, 20, 50, 100, 200, 500) if span / s <= 5), 1000)
        inner = range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)
        return [tick for tick in inner if 4 < self(tick) < 96]


def rating_chart(history: Sequence[tuple[float, int, float, float]]) -> dict[str, Any] | None:
    """Across go the matches played, by ratio, since that is how a rating settles."""
    if len(history) < 2:
        return None
    across = Scale(math.log(history[0][1]), math.log(history[-1][1]))
    up = Scale.around([(rating - margin, rating + margin) for *_, rating, margin in history])

    def line(sign: int) -> list[str]:
        return [f"{across(math.log(n))},{100 - up(r + sign * m):.2f}" for _, n, r, m in history]

    return {
        "line": " ".join(line(0)),
        "band": " ".join(line(1) + line(-1)[::-1]),
        "ticks": [(tick, round(100 - up(tick), 2)) for tick in up.ticks()],
        "ends": [(matches, stamp(time)) for time, matches, *_ in (history[0], history[-1])],
    }


def think_chart(times: ThinkTimes) -> dict[str, Any] | None:
    """Four bars to each power of ten."""
    bars = Counter[int]()
    for think_us, moves in times.moves.items():
        bars[int(4 * math.log10(max(think_us, 1)))] += moves
    if not bars:
        return None
    first, last = min(bars) // 4 * 4, max(bars) // 4 * 4 + 4
    width, tallest = 100 / (last - first), max(bars.values())
    return {
        "width": width,
        "bars": [((at - first) * width, max(1, 100 * n / tallest), n) for at, n in bars.items()],
        "ticks": [duration(10 ** (at / 4) / 1e6) for at in range(first, last + 1, 4)],
        "percentiles": {p: duration(times.percentile(p)) for p in (50, 90, 99)},
        "batched": times.batched,
    }


def stamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M")
