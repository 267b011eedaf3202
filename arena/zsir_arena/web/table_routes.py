"""The addresses by which a browser follows a person's table, and acts at it."""

from collections.abc import Awaitable, Callable, Mapping

import trio
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from zsir import Call
from zsir_arena.web.pages import Pages
from zsir_arena.web.slow_answers import Failed, Working
from zsir_arena.web.table import Hint, PersonsTable

_WAIT_SECONDS = 8  # the browser takes a longer silence for a broken connection
_LARGEST_BODY = 1000


class _Asked(BaseModel):
    stamp: str
    move: str = ""
    call: Call | None = None


def table_routes(table: PersonsTable, pages: Pages) -> list[Route]:
    async def page(request: Request) -> Response:
        return HTMLResponse(pages.render("play", 0))

    async def state(request: Request) -> Response:
        """Answer when there is something that the browser has not seen."""
        with trio.move_on_after(_WAIT_SECONDS):
            while request.query_params.get("seen") == table.stamp:
                await table.wait_for_change()
        return JSONResponse(table.state())

    async def move(asked: _Asked) -> dict[str, bool]:
        return {"made": table.move(asked.stamp, asked.move, asked.call)}

    async def hint(asked: _Asked) -> Hint | Working | Failed | None:
        return await table.hint(asked.stamp)

    async def end(asked: _Asked) -> None:
        table.end(asked.stamp)

    async def again(asked: _Asked) -> None:
        table.again(asked.stamp)

    return [
        Route("/", page),
        Route("/table/state", state),
        _action("/table/move", move),
        _action("/table/hint", hint),
        _action("/table/end", end),
        _action("/table/again", again),
    ]


def _action(path: str, act: Callable[[_Asked], Awaitable[Mapping[str, object] | None]]) -> Route:
    async def endpoint(request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_BODY:
                break
        try:
            asked = _Asked.model_validate_json(body)
        except ValidationError:
            return JSONResponse({"error": "That is not a move."}, 400)
        return JSONResponse(await act(asked) or {})

    return Route(path, endpoint, methods=["POST"])
