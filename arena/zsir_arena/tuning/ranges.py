"""The parameters to tune, each with its range, as in `depth=1..8`."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from zsir_arena.common.errors import UsageError

MOST_PARAMETERS = 100
_NUMBER = r"[+-]?(?:\d{1,12}(?:\.\d+)?|\.\d+)(?:e[+-]?\d{1,2})?"
_RANGE = re.compile(rf"({_NUMBER}) *\.\. *(?!\.)({_NUMBER})", re.ASCII | re.IGNORECASE)
_BEFORE_A_NAME = re.compile(r",(?=[^,=]+=)")  # as between a bot's parameters
_FORM = "NAME=LOW..HIGH, such as depth=1..8 or greed=0.0..1.0"


class Range(NamedTuple):
    name: str
    low: float
    high: float
    whole: bool

    def place_of(self, value: float) -> float:
        """Give a value's place in the range, from 0 at the low end to 1 at the high end."""
        return min(1.0, max(0.0, (value - self.low) / (self.high - self.low)))

    def value_at(self, place: float) -> float:
        value = self.low + min(1.0, max(0.0, place)) * (self.high - self.low)
        if self.whole:
            return round(value)
        digits = 3 - math.floor(math.log10(self.high - self.low))
        return float(min(self.high, max(self.low, round(value, digits))))

    @property
    def step(self) -> float:
        """A step is the distance between the places of two whole values. Real values have none."""
        return 1 / (self.high - self.low) if self.whole else 0.0


def read_ranges(texts: Sequence[str], defaults: Mapping[str, Any], declared: bool) -> list[Range]:
    """Read the ranges as typed.

    If the defaults are `declared` in a bot.toml, only they can be tuned, and they keep their types.
    """
    if not 0 < len(texts) <= MOST_PARAMETERS:
        raise UsageError(f"give 1 to {MOST_PARAMETERS} parameters to tune, each as {_FORM}.")
    ranges: dict[str, Range] = {}
    for text in (part for typed in texts for part in _BEFORE_A_NAME.split(typed)):
        name, _, span = (part.strip() for part in text.strip(", ").partition("="))
        found = _RANGE.fullmatch(span)
        if not name or not found:
            raise UsageError(f"a parameter to tune is {_FORM}, not {text!r:.80}.")
        if name in ranges:
            raise UsageError(f"the parameter {name} is given twice.")
        if declared and name not in defaults:
            known = f"It has {', '.join(defaults)}." if defaults else "Give it a default there."
            raise UsageError(f'the bot.toml has no parameter "{name}" under [params]. {known}')
        low, high = float(found[1]), float(found[2])
        if low >= high:
            raise UsageError(f"the range of {name} goes from low to high, so not {span}.")
        whole = not re.search("[.eE]", found[1] + found[2])
        kind = type(defaults.get(name, 0))
        if kind not in (int, float):
            raise UsageError(f"only numbers can be tuned, and {name} is {defaults[name]!r:.40}.")
        if declared and kind is int and not whole:
            raise UsageError(
                f"{name} is a whole number in the bot.toml, so its range cannot be {span}. "
                f"For a real one, write {name} = {defaults[name]}.0 there."
            )
        ranges[name] = Range(name, low, high, whole and kind is int)
    return list(ranges.values())
