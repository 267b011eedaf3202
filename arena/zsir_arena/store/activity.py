"""Keeps what a running ladder is doing in its store, where its pages and commands can read it."""

import json
import time
from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple

import psutil

from zsir_arena.common.identity import Entrant
from zsir_arena.common.text import iso_time
from zsir_arena.store.listed_version import PAUSE_ADVICE
from zsir_arena.store.store import Store

_STORING_SECONDS = 2.0  # for an upload that ended just in time to reach the queue

Doing = Literal[
    "playing", "waiting for a table", "settled", "no opponent", "being built", "not ready"
]


class Stage(NamedTuple):
    """A stage says how far an upload has got."""

    words: str
    output: str = ""
    """This is the last line that its build printed."""


class Activity(NamedTuple):
    doing: dict[int, Doing]
    """This has each version that may play, by its id."""
    paused_until: dict[int, float]
    stages: dict[int, Stage]
    """This has each upload that is no longer just waiting, by its id."""
    is_running: bool = True

    def publish(self, store: Store) -> None:
        process = psutil.Process()
        tables = self.doing, self.paused_until, self.stages
        store.database.set("activity", [process.pid, process.create_time(), *tables])

    @staticmethod
    def of(store: Store) -> "Activity":
        """Give what was last published, if the ladder that did so is still running."""
        if published := store.database.setting_as_json("activity"):
            pid, started, activity = _parse(published)
            if _is_alive(pid, started):
                return activity
        return Activity({}, {}, {}, is_running=False)

    def in_words(self, version: Entrant, has_closed: bool) -> str:
        """Say that a version is playing, or why it is not. One that is out of play gets ""."""
        if not version.latest or version.state != "active":
            return ""
        if has_closed:
            return "its division has closed"
        if not self.is_running:
            return "the ladder is stopped"
        if until := self.paused_until.get(version.id):
            why = version.failure.removesuffix(PAUSE_ADVICE)
            return f"paused until {iso_time(until)}: it {why}"
        # A hosted version that has only just been accepted is not yet known to the schedule.
        unknown = {"remote": "not connected", "built-in": "not among the built_ins"}
        return self.doing.get(version.id) or unknown.get(version.kind, "waiting for a table")


def has_ended(store: Store) -> bool:
    """Say whether a division's last deadline and last build are past, so that its final is due."""
    if time.time() < store.calendar.last_deadline() + _STORING_SECONDS:
        return False
    return not any(upload.division == store.division.id for upload in store.uploads.waiting())


@lru_cache(1)  # every visit to My page reads it, and it has an entry for every bot
def _parse(published: str) -> tuple[int, float, Activity]:
    pid, started, doing, paused_until, stages = json.loads(published)
    activity = Activity(
        {int(number): words for number, words in doing.items()},
        {int(number): until for number, until in paused_until.items()},
        {int(number): Stage(*stage) for number, stage in stages.items()},
    )
    return pid, started, activity


def _is_alive(pid: int, started: float) -> bool:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        # A start time moves a little when the system's clock is set.
        return abs(process.create_time() - started) < 60 and process.status() != "zombie"
    return False
