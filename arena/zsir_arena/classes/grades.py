"""A row for each entrant of a store, for its organiser: who it is, how it did, and how surely."""

from collections.abc import Callable

from zsir_arena.common.identity import Entrant
from zsir_arena.common.same_bot import find_named
from zsir_arena.common.text import iso_time
from zsir_arena.store.standings import Standings
from zsir_arena.store.store import Store

Cell = str | int | float | None
Row = dict[str, Cell]


def grades(store: Store, standings: Standings, deadline: float | None = None) -> dict[Entrant, Row]:
    """Replaced versions have no row, so that a look-up by id or name finds the one that counts."""
    ranked = [entrant for entrant in standings.rated if entrant.latest]
    built_ins = sorted((e for e in ranked if e.kind == "built-in"), key=lambda e: e.bot)
    against = {f"vs_{other.name}": standings.results.scores(other) for other in built_ins}
    ranks = standings.results.ranks(is_graded)
    is_complete = _completeness(store, standings)
    rows = {}
    for entrant in (*ranked, *standings.unrated):
        standing, handed_in = standings.rated.get(entrant), store.bots.handed_in(entrant)
        ratings = map(round, (standing.rating, *standing.interval)) if standing else [None] * 3
        rank, (best, worst) = ranks.get(entrant, (None, (None, None)))
        late = handed_in.late
        if deadline and handed_in.time and not late:
            late = handed_in.time > deadline
        rows[entrant] = {
            "id": entrant.roster_id,
            "name": entrant.name,
            "version": entrant.hash,
            "status": entrant.status,
            "reason": entrant.held or entrant.failure,
            "rank": standing and standing.rank,
            **dict(zip(("rating", "rating_low", "rating_high"), ratings, strict=True)),
            "matches": standing.matches if standing else 0,
            "forfeits": standing.forfeits if standing else 0,
            **{
                column: round(1 - scores[entrant].share, 3) if entrant in scores else None
                for column, scores in against.items()
            },
            "group": standing and standing.group,
            "kind": entrant.kind,
            "owner": handed_in.owner,
            "source": handed_in.source,
            "submitted": iso_time(handed_in.time) if handed_in.time else None,
            "late": _yes_or_no(late),
            "entrant_rank": rank,
            "entrant_rank_best": best,
            "entrant_rank_worst": worst,
            "complete": _yes_or_no(is_complete(entrant)),
            "remark": entrant.remark,
        }
    return rows


def is_graded(entrant: Entrant) -> bool:
    """A retired bot's results still count, but it takes nobody's place."""
    return entrant.latest and entrant.kind != "built-in" and entrant.state == "active"


def _completeness(store: Store, standings: Standings) -> Callable[[Entrant], bool | None]:
    """Make a test of whether an entrant has played all its matches against those who still play."""
    if store.kind != "tournament":
        return lambda _: None
    matches, gauntlet = store.options.get("matches", 1), store.options.get("gauntlet")
    playing = [e for e in standings.entrants.values() if e.current and e.status == "active"]
    runner = next(iter(find_named(gauntlet or "", playing)), None)
    accounts = store.bots.accounts()

    def is_complete(entrant: Entrant) -> bool:
        scores = standings.results.scores(entrant)
        rivals = [runner] if runner and runner != entrant else playing
        own = accounts.get(entrant.id, entrant.id)  # bots of one account never meet
        rivals = [rival for rival in rivals if accounts.get(rival.id, rival.id) != own]
        met = (rival in scores and scores[rival].matches >= matches for rival in rivals)
        return entrant.status == "active" and bool(scores) and all(met)

    return is_complete


def _yes_or_no(truth: bool | None) -> str | None:
    return None if truth is None else "yes" if truth else "no"
