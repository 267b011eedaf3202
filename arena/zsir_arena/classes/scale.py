"""Turns a column of the grades into a share of the full points, as `--scale` describes."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from zsir_arena.common.errors import UsageError
from zsir_arena.common.labels import name_key

_END = r"(-?[0-9]+(?:[.,][0-9]+)?)\s*(%?)"
_SCALE = re.compile(rf"\s*(.+?)\s*=\s*{_END}\s*\.\.\s*{_END}\s*")
_LOWER_IS_BETTER = ("entrant_rank", "entrant_rank_best", "entrant_rank_worst", "rank", "forfeits")
_HIGHER_IS_BETTER = ("rating", "rating_low", "rating_high", "matches")
WIN_RATE = "vs_"
"""A column of win rates is called this, followed by the opponent's name."""


class Scale(NamedTuple):
    column: str
    low: float
    """This value of the column earns no points."""
    high: float
    """This value of the column earns full points."""

    def share(self, value: float) -> float:
        return min(1.0, max(0.0, (value - self.low) / (self.high - self.low)))


def read_scale(written: str, columns: Iterable[str]) -> Scale:
    """Read COLUMN=LOW..HIGH, in which the column is one of the grades' and holds numbers."""
    found = _SCALE.fullmatch(written)
    if not found:
        raise UsageError(
            "--scale is COLUMN=LOW..HIGH, such as vs_greedy=30..70 or entrant_rank=60..1, "
            f"not {written!r:.60}."
        )
    column = _column(found[1], columns)
    low, high = (float(found[at].replace(",", ".")) for at in (2, 4))
    has_per_cent = bool(found[3] or found[5])
    if low == high:
        raise UsageError(f"--scale needs two different ends, but both are {low:g}.")
    if (low > high) != (column in _LOWER_IS_BETTER):
        raise UsageError(
            f"--scale {written} would give the most points to the worst bots. The value that "
            f"earns no points comes first: {column}={high:g}..{low:g}"
        )
    if not column.startswith(WIN_RATE):
        if has_per_cent:
            raise UsageError(f"{column} is not in per cent, so its --scale takes no %.")
        return Scale(column, low, high)
    if high <= 1 and not has_per_cent:
        raise UsageError(
            f"--scale takes {column} in per cent: {column}={low * 100:g}..{high * 100:g}"
        )
    if high > 100:
        raise UsageError(f"{column} is in per cent, so nobody can reach {high:g}.")
    return Scale(column, low / 100, high / 100)


def _column(written: str, columns: Iterable[str]) -> str:
    usable = [
        column
        for column in columns
        if column.startswith(WIN_RATE) or column in (*_LOWER_IS_BETTER, *_HIGHER_IS_BETTER)
    ]
    for column in usable:
        if name_key(column) == name_key(written):
            return column
    raise UsageError(f"--scale cannot go by {written!r:.60}. Its columns are: {', '.join(usable)}.")
