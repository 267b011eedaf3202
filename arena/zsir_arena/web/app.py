"""The addresses of the pages and of the API. docs/web.md lists them."""

import json
import mimetypes
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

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
from zsir_arena.web.pages import Pages
from zsir_arena.web.reviews import MOST_MATCHES, Reviews
from zsir_arena.web.site import NotFound, Site
from zsir_arena.web.wheel import wheel, wheel_name

_JSON = "application/json"
_RECORDS = "application/x-ndjson"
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

    def route(path: str, respond: Callable[[Any], Response], make: Callable[..., Any]) -> Route:
        def endpoint(request: Request) -> Response:
            arguments = {key: _number(text) for key, text in request.path_params.items()}
            if make in (pages.bot, site.matches):
                arguments = _filters(request) | arguments
            if make == pages.bot:
                arguments["host"] = _host(request)
            return respond(make(**arguments))

        return Route(path, endpoint)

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
        first, *others = site.find(id := request.query_params.get("id", "").strip())
        if others:
            return HTMLResponse(pages.match(id, depth=1))
        return RedirectResponse(f"../{site.page_of(first.number, site.shown(first))}", 303)

    def records(number: int | None = None) -> Iterator[str]:
        if number is not None:
            site.bot(number)
        shown = (encode(site.shown(stored)) + "\n" for stored in site.store.matches.stored(number))
        return _in_chunks(shown)

    def head_to_head() -> Iterator[str]:
        table = site.head_to_head()
        dump = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
        yield f'{{"rows":{dump(table["rows"])},"columns":{dump(table["columns"])},"scores":['
        yield from _in_chunks(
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

    download = partial(StreamingResponse, media_type=_RECORDS)
    routes = [
        *table,
        *(_review_routes(site, reviews, pages) if reviews else ()),
        route("/", HTMLResponse, pages.standings),
        route("/matrix/", HTMLResponse, pages.matrix),
        route("/matrix/{row}-{column}/", HTMLResponse, pages.matrix),
        route("/bots/{number}/", HTMLResponse, pages.bot),
        route("/bots/{number}/{before}/", HTMLResponse, pages.bot),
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
        route("/api/bots/{number}/matches", JSONResponse, site.matches),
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


def _in_chunks(lines: Iterator[str]) -> Iterator[str]:
    """Each piece of a response costs a trip to a thread."""
    return iter(lambda: "".join(islice(lines, _LINES_AT_ONCE)), "")


def _review_routes(site: Site, reviews: Reviews, pages: Pages) -> list[Route]:
    async def of_replay(request: Request) -> Response:
        key = request.path_params["key"]
        match = await run_in_threadpool(site.left_out, key) or site.recorded(site.find(key)[0])
        return JSONResponse(await reviews.of_match(match))

    async def of_bot(request: Request) -> Response:
        version, partner = (
            _number(request.path_params["number"]),
            request.query_params.get("partner"),
        )
        report = await reviews.of_bot(version, _number(partner) if partner else None)
        return HTMLResponse(pages.render("review", 3, version=version, most=MOST_MATCHES, **report))

    return [
        Route("/matches/{key}/review", of_replay),
        Route("/bots/{number}/review/", of_bot),
    ]


def _host(request: Request) -> str:
    return request.url.hostname or "localhost"


def _number(text: str) -> Any:
    if not text.isascii() or not text.isdecimal() or len(text) > 15:
        raise NotFound("such page")
    return int(text)


def _filters(request: Request) -> dict[str, Any]:
    query = request.query_params
    numbers = {key: _number(query[key]) for key in ("before", "opponent") if query.get(key)}
    return numbers | {"only": query.get("only", "")}
