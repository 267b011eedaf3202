"""Small pieces of wording that messages share."""

from pathlib import Path


def printable(text: str) -> str:
    """A stranger's text with control characters spelled out, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def duration(seconds: float) -> str:
    if seconds >= 1 or seconds == 0:
        return f"{round(seconds, 2):g} s"
    return f"{seconds * 1000:.3g} ms"


def count(number: int, noun: str) -> str:
    plural = "" if number == 1 else "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{plural}"


def short_path(path: Path) -> str:
    """Relative to the current folder, if it is inside."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
