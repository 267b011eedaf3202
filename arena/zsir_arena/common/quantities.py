"""Reads times and sizes as people type them. Each needs its unit, as a guess could be far off."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from zsir_arena.common.errors import UsageError

MOST_MATCHES = 10**9
LARGEST_BOT = "250MB"
"""A bot may be this large, unless the organiser sets another limit."""
TIME_FORM = "a time with a unit, such as 250ms, 1.5s or 2m"
SIZE_FORM = "a size from 1MB to 1000GB with its unit, such as 250MB or 2GiB"

_SECONDS = {"ms": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_BYTES = {"mb": 1e6, "gb": 1e9, "m": 2**20, "mib": 2**20, "g": 2**30, "gib": 2**30}


def parse_seconds(text: str) -> float | None:
    return 0.0 if text.strip() == "0" else _parse(text, _SECONDS)


def parse_size(text: str) -> int | None:
    octets = _parse(text, _BYTES)
    return round(octets) if octets and 1e6 <= octets <= 1e12 else None


def read_seconds(option: str, text: str) -> float:
    if (seconds := parse_seconds(str(text))) is None:
        raise UsageError(f"{option} is {TIME_FORM}, not {text!r}.")
    return seconds


def read_size(option: str, text: str) -> int:
    if (octets := parse_size(str(text))) is None:
        raise UsageError(f"{option} is {SIZE_FORM}, not {text!r}.")
    return octets


def same_setting(one: object, other: object) -> bool:
    """Say whether two settings are equal, even if a time or a size is spelled differently."""
    if one != other and isinstance(one, str) and isinstance(other, str):
        pairs = ((parse(one), parse(other)) for parse in (parse_seconds, parse_size))
        return any(first is not None and first == second for first, second in pairs)
    return one == other


def _parse(text: str, units: Mapping[str, float]) -> float | None:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d*)?|\.\d+)\s?([a-z]+)", text.strip().lower())
    return float(found[1]) * units[found[2]] if found and found[2] in units else None


def read_time(option: str, text: str) -> datetime:
    """Parse a date with a time, which is in this machine's zone unless it has an offset.

    A date alone is refused, since it could mean the day's start or its end.
    """
    with suppress(ValueError, OverflowError):
        if ":" in text:
            return datetime.fromisoformat(text.strip().upper()).astimezone()
    raise UsageError(
        f"{option} is a date and a time, such as 2027-01-15T23:59+01:00, not {text!r}."
    )
