"""Keeps what a division's final is played for, and gathers the evidence that it is judged by."""

import json
from collections.abc import Collection
from typing import NamedTuple

from zsir_arena.stats.head_to_head import Evidence
from zsir_arena.store.store import Store


class FinalRules(NamedTuple):
    top: int
    margin: float
    field: list[int]
    """These are the ids of the versions that play for the places."""
    references: list[int]
    """Each of the field also plays these versions, which take no place."""
    reference_matches: int


def rules_of(store: Store) -> FinalRules | None:
    query = "SELECT rules FROM final_rules WHERE division = ?"
    kept = store.database.value(query, store.division.id)
    return FinalRules(**json.loads(kept)) if kept else None


def keep_rules(store: Store, rules: FinalRules | None) -> None:
    """With None, the division is ranked by its ratings again."""
    if rules:
        query = "REPLACE INTO final_rules VALUES (?, ?)"
        store.database.run(query, store.division.id, json.dumps(rules._asdict()))
    else:
        store.database.run("DELETE FROM final_rules WHERE division = ?", store.division.id)


def evidence_of(store: Store, rules: FinalRules, also: Collection[str] = ()) -> Evidence:
    """Its bots are those of the field that are active, or have `also` one of these statuses."""
    with store.database.reading():
        versions, accounts = store.bots.versions(), store.bots.accounts()
        duels = store.matches.wins.duels({version.id for version in versions if version.excluded})
    field, statuses = set(rules.field), {"active", *also}
    playing = [v for v in versions if v.id in field and v.current and v.status in statuses]
    bots, is_mixed = [version.id for version in playing], store.matches.wins.are_mixed()
    return Evidence(bots, duels, rules.top, rules.margin, accounts, is_mixed)
