"""Serves a ladder's pages: passes each request to its division's, or to those of accounts.

With one division, its pages are at the root. With several, each has them under divisions/NAME/,
and the root leads to the first that is open. So a link that is copied outlasts a season.
"""

import re
import socket
from contextlib import suppress

import trio
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from zsir_arena.common.errors import ArenaError
from zsir_arena.store.divisions import Division
from zsir_arena.store.store import Store
from zsir_arena.transport.address import Tls
from zsir_arena.web.accounts.app import make_accounts_app
from zsir_arena.web.addresses import NotFound, division_path
from zsir_arena.web.app import make_app
from zsir_arena.web.ladder_sites import LadderSites
from zsir_arena.web.server import serve_pages
from zsir_arena.web.site import Site
from zsir_arena.web.standings_page import StandingsPage

_LOOK_SECONDS = 1.0
_IN_A_DIVISION = re.compile(r"/divisions/([^/]+)(/.*)?", re.DOTALL)
_OF_A_VERSION = re.compile(r"(?:/api)?/bots/([0-9]{1,15})\b")
_OF_A_MATCH = re.compile(r"(?:/api/matches/|/matches/~)([0-9]{1,15})\b")
_OF_A_RECORD = re.compile(r"/matches/.")
_NO_PAGE = re.compile(r"/api/|/static/|/metrics$|/join/.")


class LadderApp:
    def __init__(self, ladder: LadderSites, nursery: trio.Nursery) -> None:
        self._ladder = ladder
        self._nursery = nursery
        self.accounts = make_accounts_app(ladder)
        self.divisions: dict[int, Starlette] = {}
        paths = [getattr(route, "path", "") for route in self.accounts.routes]
        self._of_accounts = {path.split("/")[1] for path in paths}
        self._scopes: dict[int, trio.CancelScope] = {}
        self._refreshing = trio.Lock()
        self._actions_taken_in = -1
        # It has a connection of its own, which trio's thread can read without waiting.
        self._actions = Store(ladder.reader.folder).actions

    async def follow_calendars(self) -> None:
        while True:
            await trio.sleep(_LOOK_SECONDS)
            async with self._refreshing:
                await self._refresh()

    async def take_in_actions(self) -> None:
        """Make sure that no answer is older than an organiser's last action, such as publishing."""
        with suppress(ArenaError):
            if (actions := self._actions.count()) > self._actions_taken_in:
                async with self._refreshing:
                    if actions > self._actions_taken_in:
                        with trio.CancelScope(shield=True):  # from a visitor who leaves
                            await self._refresh()
                        self._actions_taken_in = actions

    async def _refresh(self) -> None:
        """Serve each public division. A final joins them when it is published."""
        with suppress(ArenaError):  # the pages as they were are better than none
            await trio.to_thread.run_sync(self._ladder.refresh)
        sites, scopes = self._ladder.sites, self._scopes
        for number in scopes.keys() - sites.keys():
            scopes.pop(number).cancel()
            del self.divisions[number]
        for number in sites.keys() - scopes.keys():
            scopes[number] = await self._nursery.start(self._serve_division, sites[number])

    async def _serve_division(
        self, site: Site, task_status: trio.TaskStatus[trio.CancelScope]
    ) -> None:
        standings, app = await trio.to_thread.run_sync(StandingsPage, site), make_app(site)
        app.routes.insert(0, Route("/", standings.answer))
        self.divisions[site.store.division.id] = app
        async with trio.open_nursery() as nursery:
            nursery.start_soon(site.keep_fresh, None)
            nursery.start_soon(standings.keep_drawn)
            task_status.started(nursery.cancel_scope)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.take_in_actions()
        app: ASGIApp = self.accounts  # which also says that a division is not found
        if scope["path"].lstrip("/").partition("/")[0] not in self._of_accounts:
            try:
                app, scope = await self._of_a_division(scope)
            except NotFound:
                app = self.accounts
        await app(scope, receive, send)

    def _meant_by(self, path: str) -> Division:
        """Find the division of a path that names none, which may be from when there was one."""
        ladder, own = self._ladder, None
        if found := _OF_A_VERSION.match(path):
            own = ladder.reader.divisions.of_version(int(found[1]))
        elif found := _OF_A_MATCH.match(path):
            own = ladder.reader.divisions.of_match(int(found[1]))
        elif _OF_A_RECORD.match(path):  # every division counts these ids from 0
            own = min(ladder.divisions, key=lambda division: division.id)
        return own if own and own.id in ladder.sites else ladder.division()

    async def _of_a_division(self, scope: Scope) -> tuple[ASGIApp, Scope]:
        ladder, path, raw_path = self._ladder, scope["path"], scope["raw_path"]
        if prefixed := _IN_A_DIVISION.fullmatch(path):
            division, path = ladder.division(prefixed[1]), prefixed[2] or ""
            raw_path = b"/" + b"".join(raw_path.split(b"/", 3)[3:])
        elif named := Request({**scope, "type": "http"}).query_params.get("division"):
            division = ladder.division(named)
        else:
            division = await trio.to_thread.run_sync(self._meant_by, path)
        if division.id not in self.divisions:
            raise NotFound("such division yet")
        has_several = len(ladder.divisions) > 1
        if (path and bool(prefixed) == has_several) or _NO_PAGE.match(path):
            return self.divisions[division.id], {**scope, "path": path, "raw_path": raw_path}
        root = "./" + "../" * (scope["raw_path"].count(b"/") - 1)
        folder = division_path(division.name) if has_several else ""
        rest = raw_path[1:] + (b"?" + scope["query_string"] if scope["query_string"] else b"")
        return RedirectResponse(root + folder + rest.decode("latin-1")), scope


async def serve_ladder_pages(ladder: LadderSites, server: socket.socket, tls: Tls | None) -> None:
    async with trio.open_nursery() as nursery:
        app = LadderApp(ladder, nursery)
        await app.take_in_actions()
        nursery.start_soon(app.follow_calendars)
        await serve_pages(app, server, tls)
