"""Wording that messages share."""

from collections.abc import Sequence
from datetime import UTC, datetime


def printable(text: str) -> str:
    """Spell out control characters, so that a stranger's text cannot drive a terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def duration(seconds: float) -> str:
    if seconds >= 120:
        hours, minutes = divmod(round(seconds / 60), 60)
        return f"{hours} h {minutes} min" if hours else f"{minutes} min"
    if seconds >= 1 or seconds == 0:
        return f"{round(seconds, 2):g} s"
    return f"{seconds * 1000:.3g} ms"


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    plural = "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{plural}"


def listed(names: Sequence[str], most: int = 5) -> str:
    """Give the first few, and say how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def abridged(text: str, limit: int) -> str:
    """Keep both ends, since some languages put an error's cause first and others last."""
    return text if len(text) <= limit else f"{text[: limit // 2]}\n...\n{text[-limit // 2 :]}"


def size(octets: int) -> str:
    if octets < 1e6:
        return f"{octets / 1e3:,.1f} kB"
    return f"{octets / 1e6:,.1f} MB".replace(".0 ", " ")
