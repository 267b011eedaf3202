"""The outcome of a version's last SPRT, as it is kept and as `zsir versions --json` gives it."""

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12


class LastTest(TypedDict):
    verdict: str | None
    elo: list[float]
    against: str
    settings: list[str]
    matches: int
