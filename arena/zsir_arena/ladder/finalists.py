"""Seats a closed division's final: one hosted bot for each account, and the built-ins.

The final has copies of their versions, so the division's own standings stay as they ended. Until
it is published, the copies follow each exclusion, ban and extension in the division.
"""

import hashlib
import time

from zsir_arena.common.identity import Entrant
from zsir_arena.ladder.config import config_of
from zsir_arena.store.divisions import Final
from zsir_arena.store.store import Store


def seat_final(division: Store) -> tuple[Store, Final]:
    """Bring the final into line with its division, and give it with its state.

    If its field, its settings or the matches that count have changed, it is no longer ended.
    """
    divisions = division.divisions
    with division.database.writing():
        kept = divisions.final_of(division.division)
        state = divisions.state_of(kept) if kept else None
        if kept and state and state.published:
            return division.of(kept), state
        final = division.of(divisions.keep_final_of(division.division))
        played_for = _played_for(division, final, _copy_field(division, final))
        if not state or state.played_for != played_for:
            state = Final(played_for, time.time(), None, None)
            divisions.set_state(final.division, state)
    return final, state


def is_up_to_date(division: Store, final: Store, state: Final) -> bool:
    """Say whether `seat_final` would leave this final's state as it is. Nothing is written."""
    field = set()
    with division.database.reading():
        seated = _seated(final)
        for version in _wanted(division):
            copy = seated.get(version.name)
            if not copy or not _stands_for(copy, version):
                return False
            field.add(copy.id)
        return state.played_for == _played_for(division, final, field)


def _played_for(division: Store, final: Store, field: set[int]) -> str:
    config = config_of(division.division)
    options = config.final_places, config.final_margin, config.final_built_in_matches
    facts = sorted(field), options, config.final_budget, final.matches.void_count()
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def _seated(final: Store) -> dict[str, Entrant]:
    return {version.name: version for version in final.bots.versions() if version.current}


def _stands_for(copy: Entrant, version: Entrant) -> bool:
    return copy.identity == version.identity and copy.state == "active"


def _wanted(division: Store) -> list[Entrant]:
    """List the division's versions that are to play in its final."""
    built_ins, versions = config_of(division.division).built_ins, division.bots.versions()
    wanted = list(division.bots.for_the_final().values())
    wanted += [
        version
        for version in versions
        if version.kind == "built-in" and version.origin in built_ins
        if version.current and version.state == "active"
    ]
    return wanted


def _copy_field(division: Store, final: Store) -> set[int]:
    """Give the ids of the final's versions that are to play."""
    seated, wanted = _seated(final), _wanted(division)
    field = {_copy(version, seated.get(version.name), division, final) for version in wanted}
    names = {version.name for version in wanted}
    for name, copy in seated.items():
        if name not in names and not copy.excluded:
            final.bots.set_state(copy.bot, "excluded")  # so that its matches do not count
    return field


def _copy(version: Entrant, seated: Entrant | None, division: Store, final: Store) -> int:
    if seated and _stands_for(seated, version):
        return seated.id
    bot = seated.bot if seated else _copy_bot(version, division, final)
    number = final.bots.add_version(bot, version._replace(failure=""))
    final.bots.make_current(number)
    final.bots.set_state(bot, "active")
    return number


def _copy_bot(version: Entrant, division: Store, final: Store) -> int:
    hidden_name = division.bots.hidden_names().get(version.bot)
    bot = final.bots.add_bot(version._replace(name=hidden_name or version.name))
    if hidden_name:
        final.bots.hide_name(bot, version.name)
    return bot
