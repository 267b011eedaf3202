"""Draws My page: what went wrong, and an account's uploads, bots and limits in each division."""

import time
from typing import NamedTuple

from starlette.responses import FileResponse, Response

from zsir_arena.authoring.new import example_bots
from zsir_arena.common.text import count
from zsir_arena.ladder.challenges import ChallengeService
from zsir_arena.ladder.config import DivisionConfig
from zsir_arena.ladder.season import Season, season_of
from zsir_arena.ladder.service import Allowance, Queued
from zsir_arena.store.divisions import Division
from zsir_arena.store.listed_version import ListedVersion, remark_on
from zsir_arena.store.messages import Message
from zsir_arena.web.accounts.visit import Routes, Visit, Who
from zsir_arena.web.pages import suggested_name

_VISIT_ENDS_AFTER_SECONDS = 1800
_NOTED_EVERY_SECONDS = 60
_MOST_FORFEITS_COUNTED = 20

routes = Routes()


class InDivision(NamedTuple):
    """This is what an account has in one division."""

    division: Division
    config: DivisionConfig
    queue: list[Queued]
    versions: list[ListedVersion]
    allowances: list[Allowance]
    challenges: ChallengeService
    season: Season
    is_open: bool
    extended_until: float | None


class Forfeits(NamedTuple):
    version: ListedVersion
    how_many: str
    last_match: int


@routes.get("/me/", Who.PERSON)
def my_page(visit: Visit) -> Response:
    person, store = visit.person, visit.store
    if not person.account:
        return visit.page("accounts/no_account")
    seen = _note_visit(visit)
    parts = [_in_division(visit, division) for division in visit.ladder.divisions]
    messages: list[Message] = store.messages.of(person.account, since=seen)
    return visit.page(
        "accounts/me",
        parts=[part for part in parts if part.division.is_listed or part.versions],
        troubles=[message for message in messages if message.is_trouble],
        news=[message for message in messages if not message.is_trouble],
        forfeits=[found for part in parts for found in _forfeits(visit, part, seen)],
        toolchains=visit.ladder.toolchains(),
        remark_on=remark_on,
        refresh_seconds=_refresh_seconds,
        asked=visit.request.query_params,
    )


def _refresh_seconds(place: int) -> int:
    """Those far back in a long queue ask less often, or their asking would slow the builds."""
    return max(3, min(place // 10, 120))


def _note_visit(visit: Visit) -> float:
    """Give the time at which the person's last visit ended."""
    person, now = visit.person, time.time()
    seen = person.visited if now - person.visited > _VISIT_ENDS_AFTER_SECONDS else person.seen
    if now - person.visited > _NOTED_EVERY_SECONDS:
        visit.ladder.writer.people.note_visit(person.id, now, seen)
    return seen


def _in_division(visit: Visit, division: Division) -> InDivision:
    service, standings = visit.service(division), visit.ladder.sites[division.id].standings
    queue = service.queue()  # first, so that no upload is missed as it becomes a version
    versions = service.list_versions(standings)["versions"]
    allowances = service.allowances()
    calendar, account = service.store.calendar, visit.person.account
    deadline = calendar.deadline(account)
    return InDivision(
        division,
        service.config,
        queue,
        versions,
        allowances,
        service.challenges,
        season_of(service.store),
        calendar.is_open_for(account),
        deadline if division.closes and deadline > division.closes else None,
    )


def _forfeits(visit: Visit, part: InDivision, since: float) -> list[Forfeits]:
    matches, found = visit.store.of(part.division).matches, []
    for version in part.versions:
        if version["activity"]:
            forfeited = matches.forfeits_since(version["id"], since, _MOST_FORFEITS_COUNTED)
            if forfeited:
                more = " or more" if len(forfeited) == _MOST_FORFEITS_COUNTED else ""
                how_many = count(len(forfeited), "match") + more
                found.append(Forfeits(version, how_many, forfeited[0].id))
    return found


@routes.post("/me/seen", Who.PERSON)
def dismiss_troubles(visit: Visit) -> Response:
    visit.store.people.note_visit(visit.person.id, time.time(), time.time())
    return visit.go_to("me/")


@routes.get("/me/starter.py", Who.PERSON)
def starter(visit: Visit) -> Response:
    """An upload is named after its file, so each newcomer gets another name."""
    return FileResponse(example_bots() / "python" / "bot.py", filename=f"{suggested_name()}.py")
