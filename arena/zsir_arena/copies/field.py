"""Says which versions are compared, and whose each one is."""

from collections.abc import Iterable

from zsir_arena.bots.built_in import built_in
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import name_key
from zsir_arena.store.store import Store


def accounts_of(store: Store, versions: Iterable[Entrant]) -> dict[int, int]:
    """Give a number for each version's account, by its id. A bot with no account is its own."""
    on_a_ladder = store.bots.accounts()
    numbers: dict[str | int, int] = {}
    accounts = {}
    for version in versions:
        account = version.owner or on_a_ladder.get(version.id) or version.roster_id or version.bot
        accounts[version.id] = numbers.setdefault(account, len(numbers))
    return accounts


def entrants_among(versions: Iterable[Entrant]) -> list[Entrant]:
    """Give the current version of each bot that was handed in and is not excluded."""
    return [v for v in versions if v.current and v.hash and v.kind != "built-in" and not v.excluded]


def built_in_among(versions: list[Entrant], which: str) -> Entrant:
    """Give a built-in as the store has it, or else under a name that no bot there has."""
    present = built_in(which).entrant
    for version in versions:
        if version.kind == "built-in" and version.identity == present.identity and version.current:
            return version
    is_taken = any(name_key(version.name) == which for version in versions)
    return present._replace(name=f"{which} (built-in)") if is_taken else present
