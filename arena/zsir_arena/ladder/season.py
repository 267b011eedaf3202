"""Says where a division stands in its calendar, in terms that anybody may see."""

from typing import Literal, NamedTuple

from zsir_arena.common.text import iso_time
from zsir_arena.ladder.finalists import is_up_to_date
from zsir_arena.store.activity import has_ended
from zsir_arena.store.store import Store

Phase = Literal["to come", "open", "closed", "final", "final ended", "published"]
"""In "closed", extensions or builds may still hold up the final."""


class Season(NamedTuple):
    """Its fields are the keys of `season` in /api/standings."""

    phase: Phase
    opens: str | None
    closes: str | None
    final: str | None = None
    """This is the name of the division that is its final, once that has begun."""
    final_matches: int = 0


def season_of(store: Store) -> Season:
    division, divisions = store.division, store.divisions
    if division.final_of:
        return season_of(store.before_its_final())
    opens, closes = (iso_time(at) if at else None for at in (division.opens, division.closes))
    final = divisions.final_of(division)
    state = divisions.state_of(final) if final else None
    if final and state and (state.published or has_ended(store)):
        phase: Phase = "final"
        if state.published:
            phase = "published"
        elif state.ended and is_up_to_date(store, store.of(final), state):
            phase = "final ended"
        return Season(phase, opens, closes, final.name, store.of(final).matches.count())
    if division.is_to_come:
        return Season("to come", opens, closes)
    return Season("open" if division.is_open else "closed", opens, closes)
