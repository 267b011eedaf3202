"""Chooses the results by which a ladder's division is graded: its final's, once it has one."""

from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.notices import say
from zsir_arena.common.system import join_command
from zsir_arena.ladder.season import season_of
from zsir_arena.store.store import Store


def graded_results(store: Store) -> Store:
    season = season_of(store)
    if not season.final:
        return store
    state = {"final": ", which has not ended", "final ended": ", which is not published"}
    say(f"These are the results of the final {season.final}{state.get(season.phase, '')}.")
    return store.of(store.divisions.find(season.final))


def require_a_named_division(store: Store) -> None:
    """Ask which division is meant if there are several, as the first open one is a new season."""
    names = [division.name for division in store.divisions.all() if not division.final_of]
    if len(names) > 1:
        raise UsageError(
            f"which division is graded? Give --division with one of these: {', '.join(names)}."
        )


def require_an_ended_season(store: Store) -> None:
    """Refuse a division with a deadline whose result can still change by play."""
    store = store.before_its_final()
    division, final = store.division, store.divisions.final_of(store.division)
    if not division.closes or not (division.is_listed or final):
        return
    season = season_of(store)
    if season.phase in ("to come", "open"):
        raise ArenaError(
            f"the division {division.name} closes at {season.closes}. Its marks come from the "
            "final, which is played after that."
        )
    if season.phase not in ("final ended", "published"):
        serve = join_command("zsir", "serve", store.folder)
        raise ArenaError(
            f"the final of {division.name} has not ended, so there are no marks yet. It is played "
            "after the last extension and the last build, and again in part after an exclusion, "
            f"while the ladder runs: {serve}"
        )
