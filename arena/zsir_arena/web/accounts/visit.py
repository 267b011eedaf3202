"""Takes a request for an account's page: finds who is signed in, and checks that they may come.

Every route is made by `Routes`, so none can leave out the checks of the person and of the form.
"""

import inspect
import json
import secrets
import time
from collections.abc import Awaitable, Callable, Mapping
from enum import Enum, auto
from typing import cast
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from zsir_arena.common.errors import ArenaError
from zsir_arena.ladder.membership import BANNED, Membership
from zsir_arena.ladder.quotas import for_a_page
from zsir_arena.ladder.service import Service
from zsir_arena.store.divisions import Division
from zsir_arena.store.people import Person
from zsir_arena.transport.link import Refusal
from zsir_arena.web.accounts.attempts import Attempts
from zsir_arena.web.addresses import NotFound, number_in
from zsir_arena.web.ladder_sites import LadderSites
from zsir_arena.web.pages import Pages

LARGEST_FORM = 64 * 1024
_NOTED_EVERY_SECONDS = 600
_LONGEST_MESSAGE = 800  # in bytes of JSON, since a cookie holds 4 kB
_LONGEST_QUERY = 600
_STALE_FORM = "This form is out of date, and nothing was done. Go back, reload it and try again."


class Who(Enum):
    """This says who may use a route."""

    ANYBODY = auto()
    PERSON = auto()
    MEMBER = auto()
    ORGANISER = auto()


class Denied(Exception):
    """The text is a whole sentence for the visitor."""

    def __init__(self, text: str, status: int = 403) -> None:
        super().__init__(text)
        self.status = status


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.ladder: LadderSites = request.app.state.ladder
        self.attempts: Attempts = request.app.state.attempts
        self.store = self.ladder.writer if request.method == "POST" else self.ladder.reader
        self.signed_in: Person | None = None
        self.form: Mapping[str, str] = {}
        self.depth = request.scope["raw_path"].count(b"/") - 1
        self.retry_at = ""
        """If the visit is denied, the page that says so offers to try again at this path."""

    @property
    def person(self) -> Person:
        assert self.signed_in
        return self.signed_in

    @property
    def membership(self) -> Membership:
        return Membership(self.store, self.ladder.config)

    def service(self, division: Division) -> Service:
        return Service(self.store.of(division), self.person.account)

    async def read_form(self) -> None:
        if declared_length(self.request) > LARGEST_FORM:
            raise Denied("This form is too long.", 413)
        try:
            async with self.request.form(max_files=0, max_fields=50) as form:
                # A form names its own encoding, and some give text that cannot be stored.
                self.form = {key: str(value).encode().decode() for key, value in form.items()}
        except (HTTPException, ValueError):
            raise Denied("This form cannot be read, so nothing was done.", 400) from None

    def field(self, name: str) -> str:
        return self.form.get(name, "")

    def number(self, name: str = "number") -> int:
        return number_in(self.request.path_params[name])

    def find_person(self) -> None:
        secret = self.request.session.get("secret", "")
        if secret and (session := self.ladder.reader.sessions.find(secret)):
            self.signed_in = self.ladder.reader.people.get(session.person)
            if time.time() - session.used > _NOTED_EVERY_SECONDS:
                self.ladder.writer.sessions.note_use(secret)

    def check_still_a_member(self) -> None:
        """A person may have been removed while their long request was arriving."""
        if self.store.people.get(self.person.id).account != self.person.account:
            raise Denied("You are no longer a member of that account.")

    def sign_in(self, person: Person, then: str = "me/", told: str = "") -> Response:
        """Begin a new session, so that nothing which was planted in the old one carries over."""
        if person.is_banned:
            raise Denied(BANNED)
        if then == "me/" and (query := self.request.session.get("my_page_query")):
            then = f"me/?{query}"
        self.sign_out()
        writer = self.ladder.writer
        with writer.database.writing():
            self.request.session["secret"] = writer.sessions.begin(person.id)
            writer.people.note_visit(person.id, time.time(), person.visited)
        return self.go_to(then, told)

    def remember_my_page_query(self) -> None:
        """Keep what a link fills in on My page, such as a rival, for when they have signed in."""
        if self.request.scope["path"] == "/me/":
            query = urlencode(self.request.query_params.multi_items())
            self.request.session["my_page_query"] = query if len(query) <= _LONGEST_QUERY else ""

    def sign_out(self) -> None:
        if secret := self.request.session.get("secret"):
            self.ladder.writer.sessions.end(secret)
        self.request.session.clear()

    def form_token(self) -> str:
        if "form_token" not in self.request.session:
            self.request.session["form_token"] = secrets.token_urlsafe(24)
        return str(self.request.session["form_token"])

    def check_form_token(self, given: str) -> None:
        kept = self.request.session.get("form_token", "")
        if not kept:
            raise Denied(f"{_STALE_FORM} This site needs its cookie to be allowed.")
        if not secrets.compare_digest(given.encode(errors="replace"), kept.encode()):
            raise Denied(_STALE_FORM)

    def pages(self, division: Division | None = None) -> Pages:
        site = self.ladder.sites[(division or self.ladder.division()).id]
        return Pages(site, of_accounts=True)

    def page(self, template: str, status: int = 200, **values: object) -> Response:
        told = None
        if self.request.headers.get("sec-fetch-dest") != "empty":  # not a page's own refresh
            told = self.request.session.pop("told", None)
        shared = {"told": told, "person": self.signed_in, "form_token": self.form_token}
        shared |= {"config": self.ladder.config, "own_url": str(self.request.base_url)}
        return HTMLResponse(
            self.pages().render(template, self.depth, False, **shared | values), status
        )

    def go_to(self, path: str, told: str = "", is_error: bool = False) -> Response:
        """Send the browser on to a page, which shows what it is `told` once."""
        if told:
            self.request.session["told"] = {"text": _cut_to_fit(told), "is_error": is_error}
        return RedirectResponse("./" + "../" * self.depth + path, 303)


def _cut_to_fit(message: str) -> str:
    message = message[:_LONGEST_MESSAGE]
    while len(json.dumps(message)) > _LONGEST_MESSAGE:
        message = message[:-1]
    return message


Handler = Callable[[Visit], Response | Awaitable[Response]]
"""A handler that is not async runs in a thread. An async one reads and checks its own form."""


class Routes(list[Route]):
    def get(self, path: str, who: Who) -> Callable[[Handler], Handler]:
        return self._adding("GET", path, who, "")

    def post(self, path: str, who: Who, back_to: str = "") -> Callable[[Handler], Handler]:
        """If the handler is refused, the reason is shown on the page `back_to`."""
        return self._adding("POST", path, who, back_to)

    def _adding(self, method: str, path: str, who: Who, back: str) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            async def endpoint(request: Request) -> Response:
                return await _answer(Visit(request), handler, who, back)

            self.append(Route(path, endpoint, methods=[method]))
            return handler

        return add


async def _answer(visit: Visit, handler: Handler, who: Who, back_to: str) -> Response:
    def check_and_handle() -> Response:
        if elsewhere := _admit(visit, who):
            return elsewhere
        if visit.request.method == "POST":
            visit.check_form_token(visit.field("form_token"))
        return cast(Response, handler(visit))

    try:
        if inspect.iscoroutinefunction(handler):
            return await run_in_threadpool(_admit, visit, who) or await handler(visit)
        if visit.request.method == "POST":
            await visit.read_form()
        return await run_in_threadpool(check_and_handle)
    except ClientDisconnect:
        return Response(status_code=400)
    except Denied as denied:
        return visit.page("accounts/refused", denied.status, why=str(denied), retry=visit.retry_at)
    except (ArenaError, Refusal) as error:
        if back_to:
            values = {key: quote(text) for key, text in visit.request.path_params.items()}
            return visit.go_to(back_to.format(**values), as_sentence(error), is_error=True)
        return visit.page("accounts/refused", 400, why=as_sentence(error))


def _admit(visit: Visit, who: Who) -> Response | None:
    """Raise if the visitor may not come. Give a redirect if they must sign in first."""
    visit.find_person()
    person = visit.signed_in
    if person and person.is_banned:
        visit.sign_out()
        visit.signed_in = None
        raise Denied(BANNED)
    if who is Who.ANYBODY:
        return None
    if not person:
        if visit.request.method == "POST":
            raise Denied("You are not signed in, so nothing was done.", 401)
        visit.remember_my_page_query()
        return visit.go_to("sign-in/")
    if who is Who.MEMBER and not person.account:
        raise Denied("You are not a member of any account.")
    if who is Who.ORGANISER and not person.is_organiser:
        raise NotFound("such page")
    return None


def declared_length(request: Request) -> int:
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        raise Denied("This request does not say how long it is.", 411)
    return int(length[:20])


def as_sentence(error: ArenaError | Refusal) -> str:
    if isinstance(error, Refusal):
        return f"This bot {for_a_page(error).rstrip('.')}."
    return str(error)
