"""Keeps each division's latest search for copies, and the organiser's wish for a new one."""

import time
from typing import NamedTuple

from zsir_arena.copies.report import CopiesReport
from zsir_arena.store.store import Store

_ASKED = "copies_asked"


class SavedSearch(NamedTuple):
    time: float
    report: CopiesReport


def ask_for_search(store: Store) -> None:
    with store.database.writing():
        store.database.set(_ASKED, sorted({*asked_for(store), store.division.id}))


def asked_for(store: Store) -> list[int]:
    """Give the ids of the divisions that the ladder is to search."""
    return list(store.database.setting(_ASKED) or [])


def end_search(store: Store, report: CopiesReport | None) -> None:
    """Keep a search's report. One that failed has none, and leaves the earlier one."""
    with store.database.writing():
        store.database.set(_ASKED, sorted(set(asked_for(store)) - {store.division.id}))
        if report:
            store.database.set(_key(store), [time.time(), report.as_dict()])


def last_search(store: Store) -> SavedSearch | None:
    if not (kept := store.database.setting(_key(store))):
        return None
    return SavedSearch(kept[0], CopiesReport.from_dict(kept[1]))


def _key(store: Store) -> str:
    return f"copies_{store.division.id}"
