"""Keeps a division's standings drawn in advance, since all its visitors ask for them every 3 s."""

import secrets
import time

import trio
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from zsir_arena.web.pages import Pages
from zsir_arena.web.site import Site

_LOOK_SECONDS = 0.1
_SHARE_SPENT_DRAWING = 0.1


class StandingsPage:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._draw()

    def _state(self) -> tuple[object, ...]:
        site = self._site
        return site.standings, site.live.online, site.season, site.divisions

    def _draw(self) -> None:
        self._drawn_from = self._state()
        self._tag_and_page = f'"{secrets.token_hex(8)}"', Pages(self._site).standings().encode()

    async def keep_drawn(self) -> None:
        while True:
            started = time.monotonic()
            if self._state() != self._drawn_from:
                await trio.to_thread.run_sync(self._draw)
            await trio.sleep(
                max(_LOOK_SECONDS, (time.monotonic() - started) / _SHARE_SPENT_DRAWING)
            )

    async def answer(self, request: Request) -> Response:
        tag, page = self._tag_and_page
        if request.headers.get("if-none-match") == tag:
            return Response(status_code=304, headers={"ETag": tag})
        return HTMLResponse(page, headers={"ETag": tag})
