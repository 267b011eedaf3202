"""Defines a row of `zsir bot list`, which comes from a store or from a ladder's client."""

from typing import NotRequired, TypedDict

PAUSE_ADVICE = " (it is rested and tried again)"
"""This ends the failure of a version that is paused."""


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
    activity: str
    provisional: bool
    id: int
    in_final: bool


class ListedVersions(TypedDict):
    versions: list[ListedVersion]
    division: str
    other_divisions: list[str]


def remark_on(version: ListedVersion) -> str:
    """Say what a version is doing and why it failed. A pause gives its own reason."""
    activity, reason = version["activity"], version["reason"]
    if reason.removesuffix(PAUSE_ADVICE) in activity:
        return activity
    return f"{activity}; {reason}" if activity else reason
