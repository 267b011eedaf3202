"""Defines a row of `zsir bot list`, which comes from a store or from a ladder's client."""

from typing import NotRequired, TypedDict


class ListedVersion(TypedDict):
    """The keys are those of `--json`. `VersionInfo` in ladder.proto describes each."""

    name: str
    version: str
    kind: str
    entered: str
    status: str
    reason: str
    matches: int
    rating: NotRequired[float]
    place: int
    differing: list[str]
