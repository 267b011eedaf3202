"""Voids matches after an organiser's mistake, and undoes that. They stay in the store."""

import json
from datetime import UTC, datetime

from zsir_arena.records.replay import replay
from zsir_arena.store.history import redraw_history
from zsir_arena.store.store import Store
from zsir_arena.store.wins import Finished

_AT_ONCE = 2000


def void_matches(store: Store, bot: int | None, since: datetime | None, undo: bool) -> int:
    """Void the matches of `bot` that ended `since` a time, or with `undo` let them count again.

    Either may be None, for no such limit. Return how many matches were changed.
    """
    db = store.database
    query = f"""
        SELECT id FROM matches
        WHERE division = ?3 AND id {"" if undo else "NOT"} IN (SELECT match FROM void)
            AND (?1 IS NULL OR id IN (
                SELECT match FROM sides JOIN versions ON versions.id = version WHERE bot = ?1
            ))
            AND (?2 IS NULL OR json_extract(record, '$.time') >= ?2) ORDER BY id
    """
    start = since.astimezone(UTC).isoformat(timespec="milliseconds") if since else None
    numbers, changed = db.numbers(query, bot, start, store.division.id), 0
    change = "INSERT OR IGNORE INTO void VALUES (?, ?) RETURNING 1"
    if undo:
        change = "DELETE FROM void WHERE match = ? AND division = ? RETURNING 1"
    # In parts, so that a ladder that is playing does not wait long to store its results.
    for first in range(0, len(numbers), _AT_ONCE):
        finished = {number: _read(store, number) for number in numbers[first : first + _AT_ONCE]}
        with db.writing():
            done = [f for n, f in finished.items() if db.rows(change, n, store.division.id)]
            store.matches.tally(done, 1 if undo else -1)
        changed += len(done)
    redraw_history(store, numbers[0] if numbers else None)
    return changed


def _read(store: Store, number: int) -> Finished:
    stored = store.matches.match(number)
    assert stored
    record = json.loads(stored.line)
    movers = [step.seat for step in replay(record)]
    return Finished(stored.lineup, record, movers, luck=store.matches.luck(number))
