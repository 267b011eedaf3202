"""Answers "is this the same bot?", for stores, ratings, reviews and debugging alike.

Two entrants are the same by a clue if both have that clue and it is equal. A caller gives the clues
that it may go by, the surest first.
"""

from collections.abc import Callable, Hashable, Iterable

from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import name_key

Clue = Callable[[Entrant], Hashable]
"""Gives something empty if the entrant has no such clue."""


def as_rated(entrant: Entrant) -> Hashable:
    """Two owners who hand in the same files are rated apart."""
    return entrant.identity, entrant.owner


def by_files_and_params(entrant: Entrant) -> Hashable:
    return (by_files(entrant), entrant.params) if entrant.hash else None


def by_files(entrant: Entrant) -> str:
    """A ladder marks a connected bot's hash with ~, as it has only its author's word for it."""
    return entrant.hash.removeprefix("~")


def by_roster_id(entrant: Entrant) -> str:
    return entrant.roster_id


def by_origin(entrant: Entrant) -> str:
    return entrant.origin


def by_name(entrant: Entrant) -> str:
    return name_key(entrant.name)


def by_short_name(entrant: Entrant) -> str:
    """A label may begin with the folders that told it from a namesake, as old/bot does."""
    return by_name(entrant).rpartition("/")[2]


def is_same(one: Entrant, other: Entrant, *clues: Clue) -> bool:
    """Whether they are the same by any of these clues."""
    return any(clue(one) and clue(one) == clue(other) for clue in clues)


def find_same(wanted: Entrant, entrants: Iterable[Entrant], *clues: Clue) -> list[Entrant]:
    """Give those that are the same by the first clue that finds any."""
    entrants = list(entrants)
    for clue in clues:
        if found := [entrant for entrant in entrants if is_same(wanted, entrant, clue)]:
            return found
    return []


def find_named(name: str, entrants: Iterable[Entrant]) -> list[Entrant]:
    """Give the versions of the bot that a person means by this name, or else by this roster id."""
    return find_same(Entrant(name, roster_id=name), entrants, by_name, by_roster_id)


def find_version(text: str, versions: Iterable[Entrant]) -> list[Entrant]:
    """Give those whose hash begins so. A label, or #2 after a hash, picks one of them."""
    _, at, rest = text.lower().rpartition("@")
    start, _, place = rest.partition("#")
    found = [e for e in versions if e.hash.startswith(start) or by_files(e).startswith(start)]
    if at or place:
        return [entrant for number, entrant in enumerate(found, 1) if str(number) == (place or "1")]
    return found
