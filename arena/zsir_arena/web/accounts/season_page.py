"""The organiser's page for one division: extensions, its final, and the search for copies."""

from urllib.parse import quote

from starlette.responses import Response

from zsir_arena.common.quantities import read_time
from zsir_arena.common.text import iso_time
from zsir_arena.copies.saved import ask_for_search, asked_for, last_search
from zsir_arena.ladder.final_review import review_final
from zsir_arena.ladder.organiser import Organiser
from zsir_arena.ladder.season import season_of
from zsir_arena.store.final_json import remarks_on
from zsir_arena.store.store import Store
from zsir_arena.web.accounts.visit import Routes, Visit, Who

_PAGE = "organiser/divisions/{division}/"

routes = Routes()


def _division(visit: Visit) -> Store:
    """Even showing a final may write, as it first takes in any exclusion."""
    named = visit.ladder.division(visit.request.path_params["division"])
    return visit.ladder.writer.of(named).before_its_final()


def _done(visit: Visit, told: str) -> Response:
    return visit.go_to(_PAGE.format(division=quote(_division(visit).division.name)), told)


@routes.get(f"/{_PAGE}", Who.ORGANISER)
def season_page(visit: Visit) -> Response:
    store = _division(visit)
    season = season_of(store)
    review = review_final(store) if season.final else None
    result = review.standings.describe_final() if review else None
    return visit.page(
        "accounts/season",
        division=store.division,
        season=review.season if review else season,
        extensions=store.calendar.extensions(),
        result=result,
        remarks=remarks_on(result) if result else [],
        final_pairs=review.pairs if review else [],
        doubts=review.doubts if review else [],
        search=last_search(store),
        is_searching=store.division.id in asked_for(store),
    )


@routes.post(f"/{_PAGE}extend", Who.ORGANISER, back_to=_PAGE)
def extend(visit: Visit) -> Response:
    name, until = visit.field("name").strip(), None
    if not visit.field("undo"):
        until = read_time("The time", visit.field("until")).timestamp()
    Organiser(_division(visit), visit.person.login).extend(name, until)
    return _done(visit, f"{name} has until {iso_time(until)}." if until else "That is taken back.")


@routes.post(f"/{_PAGE}publish", Who.ORGANISER, back_to=_PAGE)
def publish(visit: Visit) -> Response:
    organiser = Organiser(_division(visit), visit.person.login)
    if visit.field("undo"):
        organiser.take_back_publication()
        return _done(visit, "The final is hidden again.")
    organiser.publish(is_reviewed=bool(visit.field("reviewed")))
    return _done(visit, "The final is published.")


@routes.post(f"/{_PAGE}copies", Who.ORGANISER, back_to=_PAGE)
def search_for_copies(visit: Visit) -> Response:
    store = _division(visit)
    ask_for_search(store)
    Organiser(store, visit.person.login).log_action("searched for copies in", store.division.name)
    return _done(visit, "The search has begun. It takes a few minutes.")
