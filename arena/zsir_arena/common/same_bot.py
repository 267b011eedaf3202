"""Answers "is this the same bot?", for stores, ratings, reviews and debugging alike.

Two entrants are the same by a clue if both have that clue and it is equal. A caller gives the clues
that it may go by, the surest first.
"""

from collections.abc import Callable, Hashable, Iterable

from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import name_key

Clue = Callable[[Entrant], Hashable]
"""A clue returns something to compare entrants by, or an empty value if the entrant has none."""


def as_rated(entrant: Entrant) -> Hashable:
    """Return the key that ratings go by. Two owners who hand in the same files are rated apart."""
    return entrant.identity, entrant.owner


def by_files_and_params(entrant: Entrant) -> Hashable:
    return (by_files(entrant), entrant.params) if entrant.hash else None


def by_files(entrant: Entrant) -> str:
    """Return the hash, without the ~ by which a ladder marks a connected bot's as unchecked."""
    return entrant.hash.removeprefix("~")


def by_roster_id(entrant: Entrant) -> str:
    return entrant.roster_id


def by_origin(entrant: Entrant) -> str:
    return entrant.origin


def by_name(entrant: Entrant) -> str:
    return name_key(entrant.name)


def by_short_name(entrant: Entrant) -> str:
    """Return the name without any folders that told it from a namesake, as in old/bot."""
    return by_name(entrant).rpartition("/")[2]


def is_same(one: Entrant, other: Entrant, *clues: Clue) -> bool:
    """Say whether two entrants are the same by any of these clues."""
    return any(clue(one) and clue(one) == clue(other) for clue in clues)


def find_same(wanted: Entrant, entrants: Iterable[Entrant], *clues: Clue) -> list[Entrant]:
    """Return the entrants that are the same as `wanted`, by the first clue that finds any."""
    entrants = list(entrants)
    for clue in clues:
        if found := [entrant for entrant in entrants if is_same(wanted, entrant, clue)]:
            return found
    return []


def find_named(name: str, entrants: Iterable[Entrant]) -> list[Entrant]:
    """Give the versions of the bot that a person means by this name, or else by this roster id."""
    return find_same(Entrant(name, roster_id=name), entrants, by_name, by_roster_id)


def find_version(text: str, versions: Iterable[Entrant]) -> list[Entrant]:
    """Return the versions whose hash begins with `text`.

    A whole label, or #2 after a hash, picks one of them.
    """
    _, at, rest = text.lower().rpartition("@")
    start, _, place = rest.partition("#")
    found = [e for e in versions if e.hash.startswith(start) or by_files(e).startswith(start)]
    if at or place:
        return [entrant for number, entrant in enumerate(found, 1) if str(number) == (place or "1")]
    return found
