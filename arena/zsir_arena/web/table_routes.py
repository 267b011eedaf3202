"""The addresses by which the browser follows a person's match and makes their moves."""

import trio
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from zsir import Call
from zsir_arena.web.pages import Pages
from zsir_arena.web.table import PersonsTable

_WAIT_SECONDS = 25
_LARGEST_BODY = 1000


class _Move(BaseModel):
    stamp: str
    move: str
    call: Call | None = None


def table_routes(table: PersonsTable, pages: Pages) -> list[Route]:
    async def page(request: Request) -> Response:
        return HTMLResponse(pages.render("play", 0))

    async def state(request: Request) -> Response:
        """Answers when there is something that the browser has not seen."""
        with trio.move_on_after(_WAIT_SECONDS):
            while request.query_params.get("seen") == table.stamp:
                await table.wait_for_change()
        return JSONResponse(table.state())

    async def move(request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > _LARGEST_BODY:
                break
        try:
            asked = _Move.model_validate_json(body)
        except ValidationError:
            return JSONResponse({"error": "That is not a move."}, 400)
        return JSONResponse({"made": table.move(asked.stamp, asked.move, asked.call)})

    async def again(request: Request) -> Response:
        table.again()
        return JSONResponse({})

    return [
        Route("/", page),
        Route("/table/state", state),
        Route("/table/move", move, methods=["POST"]),
        Route("/table/again", again, methods=["POST"]),
    ]
