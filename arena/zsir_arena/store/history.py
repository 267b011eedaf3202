"""Keeps each version's rating over time, for its chart."""

import json
import time
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from zsir_arena.common.identity import Entrant
from zsir_arena.records.format import time_of
from zsir_arena.stats.standings import Results, Standing
from zsir_arena.store.store import Store
from zsir_arena.store.wins import results_of

_GROWTH = 1.1
_STEPS_REDRAWN = 30


class Point(NamedTuple):
    time: float
    matches: int
    rating: float
    margin: float

    @classmethod
    def of(cls, standing: Standing, at: float) -> "Point":
        margin = round(standing.interval[1] - standing.rating, 1)
        return cls(at, standing.matches, standing.rating, margin)


def history_of(store: Store, version: int, now: Standing | None) -> list[Point]:
    """Return the points of a version's chart, ending with its present standing."""
    if not now:
        return []
    query = """
        SELECT time, matches, rating, margin FROM rating_history
        WHERE version = ? AND matches < ? ORDER BY matches
    """
    earlier = map(Point._make, store.database.rows(query, version, now.matches))
    last = store.database.value("SELECT max(match) FROM sides WHERE version = ?", version)
    return [*earlier, Point.of(now, _time_of_match(store, last))]


def note_ratings(store: Store, at: float | None = None) -> Results:
    """Fit the ratings, add them to the history, and return the results that were fitted."""
    with store.database.reading():
        versions, wins = store.bots.versions(), store.matches.wins.rows()
    results = results_of(wins, versions)
    _note(store, results, versions, at or time.time())
    return results


def redraw_history(store: Store, first: int | None) -> None:
    """Fit the history again from the match `first` on, after a change in which matches count."""
    if not first:
        return
    versions, last = store.bots.versions(), store.matches.last()
    since = _time_of_match(store, first)
    drop = "DELETE FROM rating_history WHERE version = ? AND time >= ?"
    store.database.run_many(drop, [(version.id, since) for version in versions])
    wins, reached = store.matches.wins.rows_between(0, 0), 0
    for step in range(1, _STEPS_REDRAWN + 1):
        # Closer together at first, where ratings move the most.
        upto = first + (last - first) * step**2 // _STEPS_REDRAWN**2
        if upto > reached:
            wins = np.vstack([wins, store.matches.wins.rows_between(reached, upto)])
            at = max(since, _time_of_match(store, upto))  # tables finish out of order
            _note(store, results_of(wins, versions), versions, at)
            reached = upto


def _note(store: Store, results: Results, versions: Collection[Entrant], at: float) -> None:
    """Add a point to the history of each version whose matches have grown by a tenth."""
    db = store.database
    noted = dict(db.rows("SELECT version, max(matches) FROM rating_history GROUP BY version"))
    figures = zip(results.entrants, results.matches_by_entrant, *results.fitted[:2], strict=True)
    rows = [
        (entrant.id, at, int(matches), round(float(rating), 1), round(float(margin), 1))
        for entrant, matches, rating, margin in figures
        if matches >= noted.get(entrant.id, 0) * _GROWTH and entrant not in results.not_told_apart
    ]
    excluded = "SELECT id FROM bots WHERE state = 'excluded' AND division = ?"
    if rows:
        with db.writing():
            # A fit that an exclusion has overtaken would bring the excluded matches back.
            now = set(db.numbers(excluded, store.division.id))
            if now == {e.bot for e in versions if e.excluded}:
                db.run_many("REPLACE INTO rating_history VALUES (?, ?, ?, ?, ?)", rows)


def _time_of_match(store: Store, number: int) -> float:
    line = store.database.value("SELECT record FROM matches WHERE id = ?", number)
    return time_of(json.loads(line))
