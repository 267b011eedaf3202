"""The pages for signing up, in and out, and for following a link that somebody sent."""

import re

from starlette.responses import Response

from zsir_arena.common.errors import ArenaError
from zsir_arena.ladder.membership import Credential
from zsir_arena.ladder.passwords import SHORTEST, hash_password, is_right
from zsir_arena.store.links import link_path
from zsir_arena.store.people import Person
from zsir_arena.web.accounts.visit import Denied, Routes, Visit, Who

routes = Routes()


@routes.get("/sign-in/", Who.ANYBODY)
def sign_in_page(visit: Visit) -> Response:
    if visit.signed_in:
        return visit.go_to(_after_signing_in(visit))
    return visit.page("accounts/sign_in", login="", error="", secret=_came_by(visit))


@routes.post("/sign-in/", Who.ANYBODY)
def sign_in(visit: Visit) -> Response:
    if person := _with_this_password(visit):
        return visit.sign_in(person, _after_signing_in(visit))
    error = "The user name or the password is wrong."
    values = {"login": visit.field("login"), "error": error, "secret": _came_by(visit)}
    return visit.page("accounts/sign_in", 400, **values)


def _with_this_password(visit: Visit) -> Person | None:
    login = visit.field("login")[:100]
    count_attempt(visit, login)
    person = visit.membership.sign_in(login, visit.field("password"))
    if person:
        visit.attempts.note_right_password(visit.request, login)
    return person


def count_attempt(visit: Visit, login: str) -> None:
    if not visit.attempts.may_try_password(visit.request, login):
        raise Denied("There have been too many attempts to sign in. Try again later.", 429)


def check_present_password(visit: Visit) -> None:
    """Check the form's field "old", under the same limits as signing in."""
    count_attempt(visit, visit.person.login)
    if not is_right(visit.field("old"), visit.person.password_hash):
        raise ArenaError("That is not your present password.")
    visit.attempts.note_right_password(visit.request, visit.person.login)


def count_sign_up(visit: Visit) -> None:
    if not visit.attempts.may_sign_up(visit.request):
        raise Denied("Too many accounts have been made from your address. Try again later.", 429)


def link_secret(text: str) -> str:
    """Give the text if it may be a link's secret, and so is safe in an address and a cookie."""
    return text if re.fullmatch("[0-9a-f]{1,48}", text) else ""


def _came_by(visit: Visit) -> str:
    return link_secret(visit.request.query_params.get("link", ""))


def _after_signing_in(visit: Visit) -> str:
    """Somebody who came by a link goes back to it."""
    secret = _came_by(visit)
    return link_path(secret) if secret else "me/"


@routes.post("/sign-out", Who.PERSON)
def sign_out(visit: Visit) -> Response:
    visit.sign_out()
    return visit.go_to("sign-in/", "You are signed out.")


@routes.get("/sign-in/token/", Who.ANYBODY)
def first_password_page(visit: Visit) -> Response:
    return visit.page("accounts/new_password", asks_for_token=True, shortest=SHORTEST)


@routes.post("/sign-in/token/", Who.ANYBODY, back_to="sign-in/token/")
def set_first_password(visit: Visit) -> Response:
    person = visit.membership.set_first_password(visit.field("token"), visit.field("password"))
    return visit.sign_in(person, told=f"From now on, sign in as {person.login}.")


@routes.get("/sign-up/", Who.ANYBODY)
@routes.get("/links/{secret}/", Who.ANYBODY)
def link_page(visit: Visit) -> Response:
    """Opening a link uses nothing up, since a mail program may open it to check it."""
    return _link_page(visit, "")


def _link_page(visit: Visit, error: str) -> Response:
    secret, people = visit.request.path_params.get("secret", ""), visit.store.people
    link = visit.membership.link(secret) if secret else visit.membership.link_for_signing_up("")
    status = 400 if error else 200
    if link and link.kind == "reset":
        values = {"asks_for_token": False, "shortest": SHORTEST, "error": error}
        return visit.page("accounts/new_password", status, **values)
    return visit.page(
        "accounts/sign_up",
        status,
        link=link,
        secret=secret,
        invited=people.get(link.person) if link and link.person else None,
        login=visit.field("login"),
        shortest=SHORTEST,
        error=error,
    )


@routes.post("/sign-up/", Who.ANYBODY)
@routes.post("/links/{secret}/", Who.ANYBODY)
def use_link(visit: Visit) -> Response:
    try:
        return _use_link(visit, visit.request.path_params.get("secret", ""))
    except ArenaError as error:
        # After a double click, the first has made this very person.
        if visit.field("login") and (person := _with_this_password(visit)):
            link = visit.store.links.find(visit.request.path_params.get("secret", ""))
            is_pending = link and link.state == "valid" and link.kind in ("personal", "team")
            if link and is_pending and link.account != person.account:
                return visit.sign_in(person, link_path(link.secret))
            return visit.sign_in(person)
        return _link_page(visit, str(error))


def _use_link(visit: Visit, secret: str) -> Response:
    membership, password = visit.membership, visit.field("password")
    link = membership.link(secret) if secret else membership.link_for_signing_up("")
    if link and link.kind == "reset":
        person = membership.reset_password(secret, password)
        return visit.sign_in(person, told=f"Your new password is set. You are {person.login}.")
    if visit.signed_in and not visit.field("login"):
        membership.accept(secret, visit.signed_in)
        return visit.go_to("me/", "That is done.")
    if not link:
        count_sign_up(visit)
    credential = Credential(password_hash=hash_password(password))
    return visit.sign_in(membership.sign_up(secret, visit.field("login"), credential))
