"""The addresses of the pages and of the API. docs/web.md lists them."""

import json
import mimetypes
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    RedirectResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from zsir_arena.records.writer import encode
from zsir_arena.web.access import RequestChecks
from zsir_arena.web.addresses import NotFound, division_path, number_in
from zsir_arena.web.pages import Pages
from zsir_arena.web.reviews import MOST_MATCHES, Reviews
from zsir_arena.web.site import Site
from zsir_arena.web.wheel import wheel, wheel_name

_JSON = "application/json"
RECORDS = "application/x-ndjson"
_LINES_AT_ONCE = 100

# Starlette asks the system, whose tables may call a script plain text. A browser then refuses it.
for _end, _type in (".css", "text/css"), (".js", "text/javascript"), (".svg", "image/svg+xml"):
    mimetypes.add_type(_type, _end)


def make_app(
    site: Site,
    table: Sequence[BaseRoute] = (),
    local: bool = False,
    secret: str = "",
    reviews: Reviews | None = None,
) -> Starlette:
    """`table` has the routes of `zsir play`. A `local` site is for this machine's user alone."""
    pages = Pages(site, playing=bool(table))

    def route(path: str, respond: Callable[[Any], Response], make: Callable[..., object]) -> Route:
        """Answer with what `make` gives for the numbers in the path."""

        def endpoint(request: Request) -> Response:
            return respond(make(**_path_numbers(request)))

        return Route(path, endpoint)

    def bot(request: Request) -> Response:
        number = _path_numbers(request)["number"]
        return HTMLResponse(pages.bot(number, *_filters(request), host=_host(request)))

    def matches_of_bot(request: Request) -> Response:
        number = _path_numbers(request)["number"]
        listed = site.matches(number, *_filters(request))
        if len(site.divisions) > 1:  # a page's path starts from the ladder's root
            for match in listed["matches"]:
                match["page"] = division_path(site.store.division.name) + match["page"]
        return JSONResponse(listed)

    def join(request: Request) -> Response:
        return HTMLResponse(pages.join(_host(request), str(request.url.replace(query=""))))

    def installer(request: Request) -> Response:
        if not site.joining or request.path_params["file"] != wheel_name():
            raise HTTPException(404)
        return Response(wheel(), media_type="application/zip")

    def match(request: Request) -> Response:
        key = request.path_params["key"]
        if left_out := site.left_out(key):
            return HTMLResponse(pages.replay_of_another_format(left_out))
        first, *others = site.find(key)
        lasting = site.page_of(first.number, site.shown(first))
        if site.of_files and not others and lasting != f"matches/{key}/":
            return RedirectResponse(f"../../{lasting}", 303)  # so that this is the link copied
        return HTMLResponse(pages.match(key))

    def find(request: Request) -> Response:
        id = request.query_params.get("id", "").strip()
        first, *others = site.find(id)
        if others:
            return HTMLResponse(pages.match(id, depth=1))
        return RedirectResponse(f"../{site.page_of(first.number, site.shown(first))}", 303)

    def records(number: int | None = None) -> Iterator[str]:
        if number is not None:
            site.name(number)  # which refuses a bot that is not there
        shown = (encode(site.shown(stored)) + "\n" for stored in site.store.matches.stored(number))
        return in_chunks(shown)

    def head_to_head() -> Iterator[str]:
        table = site.head_to_head()
        dump = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
        yield f'{{"rows":{dump(table["rows"])},"columns":{dump(table["columns"])},"scores":['
        yield from in_chunks(
            ("," if place else "") + dump(row) for place, row in enumerate(table["scores"])
        )
        yield "]}"

    def missing(request: Request, error: Exception) -> Response:
        what = f"There is no {error if isinstance(error, NotFound) else 'such page'}."
        if request.url.path.startswith("/api/") or request.url.path.endswith("/review"):
            return JSONResponse({"error": what}, 404)
        depth = request.scope["path"].count("/") - 1
        return HTMLResponse(pages.render("missing", depth, what=what), 404)

    def metrics() -> bytes:
        if not site.joining:
            raise HTTPException(404)
        return site.live.metrics

    download = partial(StreamingResponse, media_type=RECORDS)
    routes = [
        *table,
        *(_review_routes(site, reviews, pages) if reviews else ()),
        route("/", HTMLResponse, pages.standings),
        route("/matrix/", HTMLResponse, pages.matrix),
        route("/matrix/{row}-{column}/", HTMLResponse, pages.matrix),
        Route("/bots/{number}/", bot),
        Route("/bots/{number}/{before}/", bot),
        route("/bots/{number}/against/{opponent}/", HTMLResponse, pages.pairing),
        route("/bots/{number}/against/{opponent}/{before}/", HTMLResponse, pages.pairing),
        Route("/matches/", find),
        Route("/matches/{key}/", match),
        route("/rules/", HTMLResponse, partial(pages.render, "rules", 1)),
        Route("/join/", join),
        Route("/join/{file}", installer),
        route("/api/standings", JSONResponse, site.summary),
        route("/api/head-to-head", partial(StreamingResponse, media_type=_JSON), head_to_head),
        route("/api/bots/{number}", JSONResponse, site.bot),
        Route("/api/bots/{number}/matches", matches_of_bot),
        route("/api/bots/{number}/records", download, records),
        route("/api/matches/{number}", partial(Response, media_type=_JSON), site.record),
        route("/api/records", download, records),
        route("/metrics", partial(Response, media_type="text/plain; version=0.0.4"), metrics),
        Mount("/static", StaticFiles(packages=[(__package__, "static")])),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(RequestChecks, local=local, secret=secret)],
        exception_handlers={404: missing, NotFound: missing},
    )


def in_chunks(lines: Iterator[str]) -> Iterator[str]:
    """Join many lines into one piece, since each piece of a response costs a trip to a thread."""
    while chunk := "".join(islice(lines, _LINES_AT_ONCE)):
        yield chunk


def _review_routes(site: Site, reviews: Reviews, pages: Pages) -> list[Route]:
    async def of_replay(request: Request) -> Response:
        key = request.path_params["key"]
        match = await run_in_threadpool(site.left_out, key) or site.recorded(site.find(key)[0])
        return JSONResponse(await reviews.of_match(match))

    async def of_bot(request: Request) -> Response:
        version = number_in(request.path_params["number"])
        so_far = await reviews.of_bot(version, _query_number(request, "partner"))
        page = pages.render(
            "review",
            3,
            version=version,
            most=MOST_MATCHES,
            review=so_far.review,
            working=so_far.working,
            error=so_far.error,
        )
        return HTMLResponse(page)

    return [
        Route("/matches/{key}/review", of_replay),
        Route("/bots/{number}/review/", of_bot),
    ]


def _host(request: Request) -> str:
    return request.url.hostname or "localhost"


def _path_numbers(request: Request) -> dict[str, int]:
    return {key: number_in(text) for key, text in request.path_params.items()}


def _query_number(request: Request, key: str) -> int | None:
    text = request.query_params.get(key)
    return number_in(text) if text else None


class _Filters(NamedTuple):
    """Say which of a bot's matches a request asks for."""

    before: int | None
    opponent: int | None
    only: str


def _filters(request: Request) -> _Filters:
    before = _path_numbers(request).get("before", _query_number(request, "before"))
    only = request.query_params.get("only", "")
    return _Filters(before, _query_number(request, "opponent"), only)
