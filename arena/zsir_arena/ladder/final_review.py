"""Gives the organiser a final as it stands, with what to look at before it is published."""

from typing import NamedTuple

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.quantities import parse_seconds
from zsir_arena.common.text import iso_time, listed
from zsir_arena.copies.report import Pair
from zsir_arena.copies.results import odd_results
from zsir_arena.copies.saved import SavedSearch, last_search
from zsir_arena.ladder.config import config_of
from zsir_arena.ladder.finalists import seat_final
from zsir_arena.ladder.season import Season, season_of
from zsir_arena.store.activity import has_ended
from zsir_arena.store.divisions import Final
from zsir_arena.store.standings import Standings
from zsir_arena.store.store import Store


class FinalReview(NamedTuple):
    season: Season
    standings: Standings
    pairs: list[Pair]
    """Each of these has a bot of the last round, and odd results or signs of a copy."""
    doubts: list[str]
    """Each of these sentences is a reason not to publish a final that has ended."""


def review_final(division: Store) -> FinalReview:
    """The final first takes in any exclusion, since the ladder may not be running to do that."""
    _check_it_has_begun(division)
    final, state = seat_final(division)
    season = season_of(division)  # first, so that a final that has ended has all its matches below
    standings, search = Standings(final), last_search(division)
    last_round = standings.final.last_round if standings.final else ()
    names = {standings.entrants[version].name for version in last_round}
    suspects = [*odd_results(final), *(search.report.pairs if search else ())]
    out = {version.name for version in division.bots.versions() if version.excluded}
    pairs = [p for p in suspects if not names.isdisjoint(p.bots) and out.isdisjoint(p.bots)]
    doubts = []
    if state.ended and not state.published:
        doubts = _doubts(division, state, standings, pairs, search)
    return FinalReview(season, standings, pairs, doubts)


def _check_it_has_begun(division: Store) -> None:
    name, closes = division.division.name, division.division.closes
    if not closes:
        raise ArenaError(f"{name} has no final, as ladder.toml does not say when it closes.")
    final = division.divisions.final_of(division.division)
    if not (final and final.is_public) and not has_ended(division):
        raise ArenaError(
            f"the final of {name} has not begun. It waits for the deadline ({iso_time(closes)}), "
            "for any extensions, and for the last builds."
        )


def _doubts(
    division: Store,
    state: Final,
    standings: Standings,
    pairs: list[Pair],
    search: SavedSearch | None,
) -> list[str]:
    doubts = []
    if pairs:
        doubts.append(f"These deserve a look: {listed([' and '.join(p.bots) for p in pairs])}.")
    if not search or search.time < state.began:
        doubts.append("The search for copies failed. zsir copies tries it again.")
    if (result := standings.describe_final()) and result["places"] and not result["settled"]:
        doubts.append("Not all the places are settled.")
        budget = parse_seconds(config_of(division.division).final_budget)
        if budget and state.seconds_played >= budget:
            doubts.append(
                "The budget ended. To play on, raise final_budget and restart the ladder."
            )
    return doubts
