"""A bot's parameters on the command line: depth=4."""

import json
import math
from collections.abc import Sequence
from typing import Any

from zsir_arena.errors import UsageError


def read_params(settings: Sequence[str]) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not key or not equals:
            raise UsageError(f"a parameter is KEY=VALUE, such as depth=4, not {setting!r}.")
        if key in params:
            raise UsageError(f"the parameter {key} is given twice.")
        params[key] = _guess(text)
    return params


def _guess(text: str) -> Any:
    """A number or a truth value if it reads as one, and otherwise text."""
    if text.lower() in ("true", "false"):
        return json.loads(text.lower())
    for kind in (int, float):
        try:
            number = kind(text)
        except ValueError:
            continue
        if kind is int or math.isfinite(number):
            return number
    return text
