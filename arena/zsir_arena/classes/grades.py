"""A row for each entrant of a store, for its organiser: who it is, how it did, and how surely."""

from collections.abc import Callable

from zsir_arena.common.identity import Entrant, Student
from zsir_arena.common.same_bot import find_named
from zsir_arena.common.text import iso_time
from zsir_arena.stats.accounts import account_of
from zsir_arena.store.standings import Standings
from zsir_arena.store.store import Store
from zsir_arena.store.students import students_of

Cell = str | int | float | None
Row = dict[str, Cell]
NO_BOT = "no bot"


def grades(store: Store, standings: Standings, deadline: float | None = None) -> dict[Entrant, Row]:
    """Replaced versions have no row, so that a look-up by id or name finds the one that counts."""
    row_of = _row_maker(store, standings, deadline)
    ranked = [entrant for entrant in standings.rated if entrant.latest]
    return {entrant: row_of(entrant) for entrant in (*ranked, *standings.unrated)}


def grades_by_student(store: Store, standings: Standings, deadline: float | None) -> list[Row]:
    """Repeat a bot's row for each person from a roster who is behind it, and add those with no bot.

    A look-up by id finds a person's first row, so their best-ranked active bot comes first.
    """
    by_entrant, students = grades(store, standings, deadline), students_of(store)
    own_ids = {entrant.roster_id for entrant in by_entrant}
    if all(student.id in own_ids and not student.account for student in students.everybody):
        return list(by_entrant.values())  # there is no roster, or its rows are the entrants
    rows = []
    for entrant in sorted(by_entrant, key=_precedence):
        for student in students.by_bot.get(entrant.bot, [Student(entrant.roster_id)]):
            rows.append(by_entrant[entrant] | _columns_of(student))
    empty: Row = dict.fromkeys(_row_maker(store, standings, deadline)(Entrant("")))
    for student in students.without_bot:
        reason = _why_no_bot(store, student.account)
        why: Row = {"status": NO_BOT, "reason": reason, "owner": student.account}
        rows.append(empty | why | _columns_of(student))
    return rows


def _why_no_bot(store: Store, account: str) -> str:
    """Say why a student has no bot. For a final, the reason lies in the division that it ends."""
    if not account:
        return "they have no account"
    division = store.divisions.get(store.division.final_of or store.division.id)
    versions = store.of(division).bots.owned_by(account)
    if not versions:
        return "their account has no bot here"
    if all(version.failure for version in versions):
        return f"all their uploads failed, the last with: {versions[-1].failure}"
    bots = [
        f"{bot.name} is {bot.kind if bot.status == 'active' else bot.status}"
        for bot in versions
        if bot.latest
    ]
    return f"they have no bot in the final: {', '.join(bots) or 'none was accepted'}"


def _precedence(entrant: Entrant) -> tuple[bool, bool, bool]:
    return (
        entrant.status != "active",
        not (entrant.latest and entrant.state == "active"),
        entrant.excluded,
    )


def _columns_of(student: Student) -> Row:
    return {"id": student.id, "student": student.name, "email": student.email}


def _row_maker(
    store: Store, standings: Standings, deadline: float | None
) -> Callable[[Entrant], Row]:
    built_ins = [e for e in standings.rated if e.latest and e.kind == "built-in"]
    built_ins.sort(key=lambda e: e.bot)
    against = {f"vs_{other.name}": standings.scores(other) for other in built_ins}
    ranks = standings.ranks(is_graded)
    is_complete = _completeness(store, standings)

    def row_of(entrant: Entrant) -> Row:
        standing, handed_in = standings.rated.get(entrant), store.bots.handed_in(entrant)
        ratings = map(round, (standing.rating, *standing.interval)) if standing else [None] * 3
        rank, (best, worst) = ranks.get(entrant, (None, (None, None)))
        late = handed_in.late
        if deadline and handed_in.time and not late:
            late = handed_in.time > deadline
        return {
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

    return row_of


def is_graded(entrant: Entrant) -> bool:
    """A retired bot's results still count, but it takes nobody's place."""
    return entrant.latest and entrant.kind != "built-in" and entrant.state == "active"


def _completeness(store: Store, standings: Standings) -> Callable[[Entrant], bool | None]:
    """Make a test of whether an entrant has played all its matches against those who still play."""
    if standings.final:
        return standings.has_finished_the_final
    if store.kind != "tournament":
        return lambda _: None
    options = store.tournament_options
    playing = [e for e in standings.entrants.values() if e.current and e.status == "active"]
    runner = next(iter(find_named(options.gauntlet or "", playing)), None)
    accounts = store.bots.accounts()

    def is_complete(entrant: Entrant) -> bool:
        if options.mixed:
            standing = standings.rated.get(entrant)
            played = standing.matches if standing else 0
            return entrant.status == "active" and played >= options.matches
        scores = standings.results.scores(entrant)
        rivals = [runner] if runner and runner != entrant else playing
        own = account_of(entrant.id, accounts)  # bots of one account never meet
        rivals = [rival for rival in rivals if account_of(rival.id, accounts) != own]
        met = (rival in scores and scores[rival].matches >= options.matches for rival in rivals)
        return entrant.status == "active" and bool(scores) and all(met)

    return is_complete


def _yes_or_no(truth: bool | None) -> str | None:
    return None if truth is None else "yes" if truth else "no"
