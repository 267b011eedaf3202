"""A person's table: referees them at seat 0 with no clock, and serves it to their browser."""

import math
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import trio
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from zsir import Call
from zsir_arena.authoring.solo_match import EmptySeat
from zsir_arena.errors import ArenaError
from zsir_arena.identity import Entrant
from zsir_arena.records.values import Values
from zsir_arena.referee.match import MatchSettings, RefereedMatch, Result
from zsir_arena.referee.seat import Choice, Fault, Seat
from zsir_arena.review.judge import Judge
from zsir_arena.web.pages import Pages
from zsir_arena.web.scenes import Narrator

PERSON = "You"


class PersonsTable:
    def __init__(
        self,
        bots: Sequence[Seat],
        settings: MatchSettings,
        keep: Callable[[Result], int],
        judge: Judge,
    ) -> None:
        """`keep` stores a finished match, and gives the number of its replay."""
        person = EmptySeat()
        person.entrant = Entrant(PERSON)
        self._seats = [person, *bots]
        self._settings = settings
        self._keep = keep
        self._judge = judge
        self._number = 0
        self._turn = b""
        self._hinted = False
        self._narrator = Narrator([], [])
        self._legal: list[str] = []
        self._chosen: Choice | None = None
        self._replay: int | None = None
        self._changed = trio.Event()

    # What the browser does. It is told nothing but the narrator's scenes and its legal moves.

    def state(self) -> dict[str, Any]:
        return {
            "match": f"{self._settings.run}-{self._number}",
            "seats": [seat.entrant.name for seat in self._seats],
            "target": self._settings.target,
            "scenes": self._narrator.scenes,
            "legal": self._legal,
            "replay": self._replay,
            "stamp": self.stamp,
        }

    @property
    def stamp(self) -> str:
        """Changes whenever the state does."""
        parts = self._settings.run, self._number, len(self._narrator.scenes), len(self._legal)
        return "-".join(map(str, (*parts, self._replay)))

    async def wait_for_change(self) -> None:
        await self._changed.wait()

    def move(self, stamp: str, move: str, call: Call | None) -> bool:
        """A slip or a second click is refused, where a bot would forfeit."""
        if stamp != self.stamp or move not in self._legal:
            return False
        self._chosen, self._legal = (move, call, "after a hint" * self._hinted, "", {}), []
        self._tell()
        return True

    async def hint(self, stamp: str) -> Values:
        """The judge is sent the person's turn, as a bot in that seat would be."""
        if stamp != self.stamp or not self._legal:
            return {}
        self._hinted = True
        return await self._judge.hint(self._turn)

    def again(self) -> None:
        self._replay = None
        self._tell()

    # What the referee does.

    async def run(self) -> None:
        for number in count():
            for seat in self._seats:
                await seat.prepare()
            self._replay = self._keep(await self._play(number))
            self._tell()
            while self._replay:
                await self.wait_for_change()

    async def _play(self, number: int) -> Result:
        match = RefereedMatch(self._settings.dealer(number), self._settings, self._seats)
        names = [seat.entrant.name for seat in self._seats]
        self._number, self._narrator, deal = number, Narrator(names, open_hands=[0]), None
        while not match.result:
            if match.deal is not deal:
                self._narrator.dealt(deal := match.deal)
            seat = match.to_move
            try:
                match.play(*await self._choice(match))
            except Fault as fault:
                match.forfeit(fault)
                self._seats[seat].dismiss()
            else:
                self._narrator.moved(deal, seat, (deal.trick.moves or deal.tricks[-1].moves)[-1])
        self._narrator.ended(match.deal, match.result.record)
        return match.result

    async def _choice(self, match: RefereedMatch) -> tuple[Choice, int]:
        if match.to_move:
            self._tell()
            (choice,), took = await self._seats[match.to_move].ask([match.turn()], math.inf)
            return choice, int(took * 1e6)
        started = trio.current_time()
        self._chosen, self._legal = None, list(match.deal.legal)
        self._turn, self._hinted = match.turn(), False
        self._tell()
        while not (chosen := self._chosen):
            await self.wait_for_change()
        return chosen, int((trio.current_time() - started) * 1e6)

    def _tell(self) -> None:
        self._changed.set()
        self._changed = trio.Event()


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

    async def hint(request: Request) -> Response:
        try:
            return JSONResponse({"values": await table.hint(request.query_params.get("at", ""))})
        except ArenaError as error:
            return JSONResponse({"error": str(error)})

    async def again(request: Request) -> Response:
        table.again()
        return JSONResponse({})

    return [
        Route("/", page),
        Route("/table/state", state),
        Route("/table/move", move, methods=["POST"]),
        Route("/table/hint", hint, methods=["POST"]),
        Route("/table/again", again, methods=["POST"]),
    ]
