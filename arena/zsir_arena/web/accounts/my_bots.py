"""The pages of an account's own versions: logs, replays with notes, rolling back and retiring."""

from contextlib import suppress

from starlette.responses import HTMLResponse, Response, StreamingResponse

from zsir_arena.ladder.service import Service
from zsir_arena.store.listed_version import ListedVersion, remark_on
from zsir_arena.web.accounts.visit import Routes, Visit, Who
from zsir_arena.web.addresses import NotFound, number_in
from zsir_arena.web.api import MatchList
from zsir_arena.web.app import RECORDS, in_chunks

routes = Routes()


def own_version(visit: Visit, number: int) -> tuple[Service, ListedVersion]:
    """Find one of the account's versions. Another's is not found, just as one that is not there."""
    division = visit.store.divisions.of_version(number)
    if division and (site := visit.ladder.sites.get(division.id)):
        service = visit.service(division)
        for version in service.list_versions(site.standings)["versions"]:
            if version["id"] == number:
                return service, version
    raise NotFound("such bot of yours")


def _label(version: ListedVersion) -> str:
    return f"{version['version']}#{version['place'] or 1}"


@routes.get("/me/bots/{number}/", Who.MEMBER)
def version_page(visit: Visit) -> Response:
    service, version = own_version(visit, visit.number())
    division, asked = service.store.division, visit.request.query_params
    before = number_in(asked["before"]) if asked.get("before") else None
    only = "forfeits" if asked.get("only") else ""
    listed = MatchList(matches=[], next=None)
    with suppress(NotFound):  # it is so new that the standings do not have it
        listed = visit.ladder.sites[division.id].matches(version["id"], before, only=only)
    for match in listed["matches"]:
        match["page"] = f"me/matches/{match['id']}/"
    return visit.page(
        "accounts/my_version",
        version=version,
        division=division,
        remark=remark_on(version),
        log=service.log(version["name"], _label(version)).decode(errors="replace").strip("\n"),
        before=before,
        only=only,
        **listed,
    )


@routes.get("/me/bots/{number}/records", Who.MEMBER)
def records(visit: Visit) -> Response:
    service, version = own_version(visit, visit.number())
    lines = (f"{record}\n" for record in service.records(version["name"], _label(version)))
    return StreamingResponse(in_chunks(lines), media_type=RECORDS)


@routes.get("/me/matches/{number}/", Who.MEMBER)
def replay(visit: Visit) -> Response:
    division = visit.store.divisions.of_match(visit.number())
    if division and (site := visit.ladder.sites.get(division.id)):
        stored = site.match(visit.number())
        for version in map(visit.store.bots.version, stored.lineup):
            if version.owner == visit.person.account:
                seats = stored.seats_of(version.id)
                return HTMLResponse(visit.pages(division).replay(stored, seats, visit.depth))
    raise NotFound("such match of yours")


@routes.post("/me/bots/{number}/roll-back", Who.MEMBER, back_to="me/")
def roll_back(visit: Visit) -> Response:
    service, version = own_version(visit, visit.number())
    hash = service.roll_back(version["name"], _label(version))
    return visit.go_to("me/", f"{version['name']} now plays as version {hash}.")


@routes.post("/me/bots/{number}/retire", Who.MEMBER, back_to="me/")
def retire(visit: Visit) -> Response:
    service, version = own_version(visit, visit.number())
    service.retire(version["name"])
    return visit.go_to("me/", f"{version['name']} is retired.")


@routes.post("/me/bots/{number}/choose", Who.MEMBER, back_to="me/")
def choose(visit: Visit) -> Response:
    service, version = own_version(visit, visit.number())
    service.choose(version["name"])
    return visit.go_to("me/", f"{version['name']} will play in the final.")
