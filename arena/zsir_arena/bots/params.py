"""Reads the parameters that follow a bot, as in `my-bot,depth=4`."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from zsir_arena.common.errors import UsageError

_TYPES = {bool: "true or false", int: "a whole number", float: "a number"}


def read_params(
    settings: Sequence[str], defaults: Mapping[str, Any] = {}, manifest: Path | None = None
) -> dict[str, Any]:
    """Lay values over the defaults. With a `manifest`, each needs a default and keeps its type.

    Without one, a value is a number or a truth value if it reads as one, and is not in quotes.
    """
    params = dict(defaults)
    for key, written in _split(settings).items():
        quoted = re.fullmatch('"([^"]*)"', written)
        text = quoted[1] if quoted else written.replace("\\,", ",")
        if not manifest:
            params[key] = text if quoted else _guess(text)
            continue
        if key not in defaults:
            known = f"It has {', '.join(defaults)}." if defaults else "Give it a default there."
            raise UsageError(f'{manifest} has no parameter "{key}" under [params]. {known}')
        kind, value = type(defaults[key]), _guess(text)
        if kind is str:
            value = text
        elif kind is float and type(value) is int:
            value = float(text)
        elif kind not in _TYPES:
            raise UsageError(f'{manifest}: "{key}" is a list or a table, so set it in that file.')
        if type(value) is not kind or value in (math.inf, -math.inf):
            raise UsageError(f'{manifest}: the parameter "{key}" is {_TYPES[kind]}, not {text!r}.')
        params[key] = value
    return params


def _split(settings: Sequence[str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not key or not equals:
            hint = " For a comma in a value, write 'my-bot,layers=64\\,64'." if texts else ""
            raise UsageError(f"a parameter is KEY=VALUE, such as depth=4, not {setting!r}.{hint}")
        if re.search("[\ud800-\udfff]", setting):  # as Python reads such bytes
            raise UsageError(f"the parameter {setting!r} is not UTF-8 text.")
        if key in texts:
            raise UsageError(f"the parameter {key} is given twice.")
        texts[key] = text
    return texts


def _guess(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for kind in (int, float):
        with suppress(ValueError):
            if kind is int or math.isfinite(float(text)):
                return kind(text)
    return text
