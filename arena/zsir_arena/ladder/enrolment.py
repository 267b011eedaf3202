"""Decides which arrivals are new versions of known bots, and names the rest apart."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import count

from zsir_arena.errors import UsageError
from zsir_arena.hosting.finding import BUILT_IN, built_in
from zsir_arena.hosting.names import LONGEST_NAME, name_key, tidy_name
from zsir_arena.ladder.intake import Arrival
from zsir_arena.ladder.registry import Entered
from zsir_arena.ladder.store import Store


def enrol(store: Store, arrivals: Sequence[Arrival]) -> list[Entered]:
    """Each arrival's version, which is now its bot's current one."""
    listed, registry = {a.origin for a in arrivals if a.roster_id}, store.registry
    distinct = [a for a in dict.fromkeys(arrivals) if a.named or a.origin not in listed]
    given = Counter(name_key(a.names[0]) for a in distinct if a.named and not a.roster_id)
    if twice := [name for name, times in given.items() if times > 1]:
        raise UsageError(f"two bots are given the name {twice[0]}.")

    with store.database.writing():
        known = {version.bot: version for version in registry.versions() if version.current}
        taken = {name_key(version.name) for version in registry.versions()}
        matched = {}
        for arrival in sorted(distinct, key=lambda arrival: not arrival.named):
            if same := next((old for old in known.values() if _is_same(arrival, old)), None):
                matched[arrival] = known.pop(same.bot)
        new = [arrival for arrival in distinct if arrival not in matched]
        wanted = Counter(key for arrival in new for key in set(map(name_key, arrival.names)))

        versions = {}
        for arrival in sorted(distinct, key=lambda arrival: not arrival.named):
            if (old := matched.get(arrival)) and arrival.missing and old.hash:
                versions[arrival] = old.id
                continue
            if old:
                bot = old.bot
                registry.describe_bot(bot, arrival.roster_id or old.roster_id, arrival.origin)
                if arrival.roster_id and _is_free(arrival.names[0], arrival, taken):
                    registry.rename(bot, _name(arrival, taken, wanted))
            else:
                name = _name(arrival, taken, wanted)
                bot = registry.add_bot(name, arrival.roster_id, arrival.origin)
            versions[arrival] = registry.add_version(
                bot, arrival.kind, arrival.hash, arrival.params, arrival.failure
            )
            registry.make_current(versions[arrival])
        return [registry.version(versions[arrival]) for arrival in distinct]


def _is_same(arrival: Arrival, old: Entered) -> bool:
    """A name that a bot gave itself proves nothing: forty students may all have a my-bot."""
    if (arrival.kind == "built-in") != (old.kind == "built-in"):
        return False
    if old.owner:
        return False
    if arrival.kind == "built-in":
        return (arrival.origin, name_key(arrival.names[0])) == (old.origin, name_key(old.name))
    if arrival.roster_id:
        if old.roster_id:
            return arrival.roster_id == old.roster_id
        return arrival.origin == old.origin
    if arrival.named:
        return name_key(arrival.names[0]) == name_key(old.name)
    moved = old.hash and old.hash == arrival.hash and not os.path.exists(old.origin)
    return arrival.origin == old.origin or bool(moved and old.name in map(tidy_name, arrival.names))


def _name(arrival: Arrival, taken: set[str], wanted: Counter[str]) -> str:
    own = [name for name in arrival.names if arrival.named or wanted[name_key(name)] == 1]
    numbered = (f"{tidy_name(arrival.names[0])[: LONGEST_NAME - 6]}-{n}" for n in count(2))
    for choices in (own, arrival.names[:1], numbered):
        if name := next((tidy_name(n) for n in choices if _is_free(n, arrival, taken)), None):
            break
    assert name
    taken.add(name_key(name))
    return name


def _is_free(name: str, arrival: Arrival, taken: set[str]) -> bool:
    key = name_key(name)
    reserved = key in BUILT_IN and (arrival.kind, arrival.origin) != ("built-in", key)
    return key not in taken and not reserved


def refresh_built_ins(store: Store) -> None:
    """After an upgrade that changed one, it plays as a new version."""
    for entered in store.registry.versions():
        if entered.kind == "built-in" and entered.current:
            hash = built_in(entered.origin).version
            if hash != entered.hash:
                with store.database.writing():
                    version = store.registry.add_version(entered.bot, "built-in", hash)
                    store.registry.make_current(version)
