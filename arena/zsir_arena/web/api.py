"""The shapes of the JSON API's answers, from which the pages are drawn too."""

from collections.abc import Iterator, Mapping
from typing import NotRequired, TypedDict

from zsir import Ending
from zsir.score import Score
from zsir_arena.store.as_partner import AsPartner
from zsir_arena.store.final_json import FinalJson


class Named(TypedDict):
    id: int
    name: str


class BotSummary(Named):
    online: bool
    version: str
    kind: str
    status: str
    failure: NotRequired[str]
    params: NotRequired[Mapping[str, object]]
    """Only the visitor's own records show these."""
    not_told_apart: NotRequired[bool]
    # Only a rated version has the rest.
    rank: NotRequired[int | None]
    rank_interval: NotRequired[tuple[int, int] | None]
    rating: NotRequired[float]
    interval: NotRequired[tuple[float, float]]
    matches: NotRequired[int]
    wins: NotRequired[int]
    forfeits: NotRequired[int]
    group: NotRequired[int]
    provisional: NotRequired[bool]
    """Only a ladder says whether a rating is from few matches."""


class Summary(TypedDict):
    """The answer of /api/standings."""

    matches: int
    uncounted: int
    ratings: list[BotSummary]
    unrated: list[BotSummary]
    players: int | None
    target: int | None
    mixed: bool
    division: str
    divisions: list[str]
    season: Mapping[str, object] | None
    final: NotRequired[FinalJson]


class HeadToHead(TypedDict):
    """The answer of /api/head-to-head."""

    rows: list[Named]
    columns: list[Named]
    scores: Iterator[list[Score]]
    """They are made a row at a time, since thousands of versions have millions."""


class BotVersion(BotSummary):
    entered: str
    place: int | None


class Opponent(Named):
    wins: int
    losses: int


class PastRating(TypedDict):
    time: str
    matches: int
    rating: float
    margin: float


class BotDetails(BotSummary):
    """The answer of /api/bots/ID."""

    versions: list[BotVersion]
    opponents: list[Opponent]
    history: list[PastRating]
    think_seconds: dict[str, float]
    batched: bool
    as_partner: AsPartner | None


class ListedMatch(TypedDict):
    id: int
    label: str
    page: str
    opponent: Named
    partner: NotRequired[Named]
    """Only mixed sides have this and the next."""
    other_opponent: NotRequired[Named]
    result: str
    rated: bool
    ending: Ending
    forfeited_by: NotRequired[Named]
    """Only mixed sides have this, since there the result does not say who it was."""
    points: list[int]
    time: str


class MatchList(TypedDict):
    """The answer of /api/bots/ID/matches."""

    matches: list[ListedMatch]
    next: int | None
