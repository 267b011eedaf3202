"""Puts the pages of accounts together, behind a signed cookie that holds a visitor's session."""

import secrets
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from zsir_arena.store.sessions import LONGEST_SECONDS
from zsir_arena.store.tokens import token_hash
from zsir_arena.web.access import RequestChecks
from zsir_arena.web.accounts import (
    my_bots,
    my_challenges,
    my_page,
    my_team,
    oidc,
    organiser_page,
    season_page,
    sign_in,
    upload,
)
from zsir_arena.web.accounts.attempts import Attempts
from zsir_arena.web.accounts.visit import Visit
from zsir_arena.web.addresses import NotFound
from zsir_arena.web.ladder_sites import LadderSites

_MODULES = (
    sign_in,
    oidc,
    my_page,
    my_bots,
    my_challenges,
    my_team,
    upload,
    organiser_page,
    season_page,
)


def make_accounts_app(ladder: LadderSites) -> Starlette:
    def missing(request: Request, error: Exception) -> Response:
        what = f"There is no {error if isinstance(error, NotFound) else 'such page'}."
        if "/api/" in request.url.path:
            names = ", ".join(division.name for division in ladder.divisions)
            return JSONResponse({"error": f"There is no such division, only {names}."}, 404)
        return Visit(request).page("missing", 404, what=what)

    app = Starlette(
        routes=[route for module in _MODULES for route in module.routes],
        middleware=[Middleware(RequestChecks, has_accounts=True), _sessions(ladder)],
        exception_handlers={404: missing, NotFound: missing},
    )
    app.state.ladder, app.state.attempts = ladder, Attempts(ladder.config.behind_tls_proxy)
    return app


def _sessions(ladder: LadderSites) -> Middleware:
    config, database = ladder.config, ladder.writer.database
    if not (key := database.setting("cookie_key")):
        key = secrets.token_hex(32)
        database.set("cookie_key", key)
    public = urlsplit(config.public_url)
    has_proxy = config.behind_tls_proxy or config.public_address
    has_tls = public.scheme == "https" if public.scheme else config.tls_certificate or has_proxy
    path = public.path.rstrip("/") + "/"
    # A browser sends a cookie to every port of a host, so each ladder's has a name of its own.
    name = f"zsir-{token_hash(key)[:8]}"
    if has_tls:
        name = f"__Host-{name}" if path == "/" else f"__Secure-{name}"
    return Middleware(SessionMiddleware, key, name, LONGEST_SECONDS, path, https_only=bool(has_tls))
