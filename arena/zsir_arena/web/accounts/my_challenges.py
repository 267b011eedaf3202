"""The pages of an account's challenges: asking for one, and its result, log and replays."""

from urllib.parse import urlencode

from starlette.responses import HTMLResponse, Response, StreamingResponse

from zsir.score import stronger
from zsir_arena.common.errors import ArenaError
from zsir_arena.ladder.challenges import ChallengeService, ChallengeView, NoSuchChallenge
from zsir_arena.records.writer import encode
from zsir_arena.transport.link import Refusal
from zsir_arena.web.accounts.visit import Routes, Visit, Who, as_sentence
from zsir_arena.web.addresses import NotFound, number_in
from zsir_arena.web.app import RECORDS, in_chunks

_MATCHES_ON_A_PAGE = 50

routes = Routes()


def _service(visit: Visit) -> ChallengeService:
    return visit.service(visit.ladder.division()).challenges


def _own_challenge(visit: Visit) -> ChallengeView:
    try:
        return _service(visit).view(visit.number())
    except NoSuchChallenge:
        raise NotFound("such challenge of yours") from None


@routes.post("/me/challenge/{division}", Who.MEMBER)
def ask(visit: Visit) -> Response:
    """A form that is refused comes back as it was filled in."""
    division = visit.ladder.division(visit.request.path_params["division"])
    given = {name: visit.field(name).strip()[:200] for name in ("bot", "rival", "matches")}
    try:
        service = visit.service(division).challenges
        number = service.ask(given["bot"], given["rival"], _read_matches(given["matches"]))
    except (ArenaError, Refusal) as error:
        query = urlencode({"division": division.name, **given})
        return visit.go_to(f"me/?{query}", as_sentence(error), is_error=True)
    return visit.go_to(f"me/challenges/{number}/")


def _read_matches(text: str) -> int | None:
    if text and not text.isdecimal():
        raise ArenaError(f"The number of matches is a whole number, not {text!r}.")
    return int(text) if text else None


@routes.get("/me/challenges/{number}/", Who.MEMBER)
def challenge_page(visit: Visit) -> Response:
    challenge = _own_challenge(visit)
    summary = challenge.summary()
    start = number_in(visit.request.query_params.get("from", "0"))
    end = start + _MATCHES_ON_A_PAGE
    return visit.page(
        "accounts/challenge",
        challenge=challenge,
        summary=summary,
        stronger=stronger((summary.win_interval[0], summary.win_interval[1])) if summary else None,
        log=challenge.log().decode(errors="replace").strip("\n"),
        records=list(enumerate(challenge.records(start, end), start)),
        next=end if end < challenge.played else None,
    )


@routes.get("/me/challenges/{number}/records", Who.MEMBER)
def records(visit: Visit) -> Response:
    lines = (f"{encode(record)}\n" for record in _own_challenge(visit).records())
    return StreamingResponse(in_chunks(lines), media_type=RECORDS)


@routes.get("/me/challenges/{number}/matches/{place}/", Who.MEMBER)
def replay(visit: Visit) -> Response:
    place = visit.number("place")
    for record in _own_challenge(visit).records(place, place + 1):
        return HTMLResponse(visit.pages().replay_of_a_challenge(record, visit.depth))
    raise NotFound("such match in this challenge")


@routes.post("/me/challenges/{number}/stop", Who.MEMBER)
def stop(visit: Visit) -> Response:
    try:
        _service(visit).stop(visit.number())
    except NoSuchChallenge:
        raise NotFound("such challenge of yours") from None
    return visit.go_to(f"me/challenges/{visit.number()}/")
