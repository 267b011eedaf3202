"""The routes for signing in through the organiser's OpenID Connect provider, and connecting it."""

from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.responses import RedirectResponse, Response

from zsir_arena.common.errors import ArenaError
from zsir_arena.ladder.membership import Identity
from zsir_arena.store.links import link_path
from zsir_arena.web.accounts.sign_in import check_present_password, count_sign_up, link_secret
from zsir_arena.web.accounts.visit import Denied, Routes, Visit, Who
from zsir_arena.web.addresses import NotFound

if TYPE_CHECKING:
    from zsir_arena.web.accounts.provider import Provider

_CALLBACK = "sign-in/oidc/callback"
_TEAM_PAGE = "me/team/"

routes = Routes()


def _provider(visit: Visit) -> "Provider":
    """Call this in a thread, since the first call loads Authlib."""
    config = visit.ladder.config
    if not config.oidc_issuer:
        raise NotFound("sign-in provider here")
    if not visit.attempts.may_ask_provider(visit.request):
        raise Denied("There have been too many attempts to sign in. Try again later.", 429)
    # Authlib is heavy, and most ladders have no provider.
    from zsir_arena.web.accounts.provider import Provider  # noqa: PLC0415

    site = config.public_url or str(visit.request.base_url)
    return Provider(config, visit.request, f"{site.rstrip('/')}/{_CALLBACK}")


@routes.post("/sign-in/oidc", Who.ANYBODY)
async def begin_signing_in(visit: Visit) -> Response:
    await visit.read_form()
    visit.check_form_token(visit.field("form_token"))
    provider = await run_in_threadpool(_provider, visit)
    secret = link_secret(visit.field("link"))
    visit.retry_at = link_path(secret) if secret else "sign-in/"
    return RedirectResponse(await provider.begin(secret, person=0), 303)


@routes.post("/me/oidc/connect", Who.MEMBER, back_to=_TEAM_PAGE)
async def begin_connecting(visit: Visit) -> Response:
    """The password is asked for, or whoever found a browser signed in could keep a way in."""
    await visit.read_form()
    visit.check_form_token(visit.field("form_token"))
    provider = await run_in_threadpool(_provider, visit)
    visit.retry_at = _TEAM_PAGE
    await run_in_threadpool(check_present_password, visit)
    return RedirectResponse(await provider.begin("", visit.person.id), 303)


@routes.post("/me/oidc/disconnect", Who.MEMBER, back_to=_TEAM_PAGE)
def disconnect(visit: Visit) -> Response:
    check_present_password(visit)
    person = visit.membership.disconnect_provider(visit.person)
    told = "The provider is disconnected, and other browsers signed out."
    return visit.sign_in(person, _TEAM_PAGE, told)


@routes.get(f"/{_CALLBACK}", Who.ANYBODY)
async def come_back(visit: Visit) -> Response:
    visit.store = visit.ladder.writer  # unlike any other GET, this changes things
    provider = await run_in_threadpool(_provider, visit)
    purpose = await provider.purpose()
    if purpose.person:
        visit.retry_at = _TEAM_PAGE
        return await run_in_threadpool(_connect, visit, await provider.finish(), purpose.person)
    visit.retry_at = link_path(purpose.link) if purpose.link else "sign-in/"
    identity = await provider.finish()
    visit.retry_at = ""  # what is refused from here on would be refused again
    return await run_in_threadpool(_sign_in, visit, identity, purpose.link)


def _connect(visit: Visit, identity: Identity, person: int) -> Response:
    visit.signed_in = None
    visit.find_person()  # the session may have ended while the provider was asked
    if not visit.signed_in or visit.person.id != person:
        raise Denied("You are no longer signed in, so nothing was connected.", 401)
    visit.membership.connect_provider(visit.person, identity)
    return visit.go_to(_TEAM_PAGE, "From now on, you can also sign in through the provider.")


def _sign_in(visit: Visit, identity: Identity, secret: str) -> Response:
    with visit.store.database.writing():  # so that two tabs make one person
        if known := visit.store.people.with_oidc_subject(identity.subject):
            return visit.sign_in(known, link_path(secret) if secret else "me/")
        if not secret and not visit.ladder.config.open_sign_up:
            raise ArenaError(
                "The provider knows you, but this ladder does not. If you are new, open the link "
                "that the organiser or your team sent you. If you have a password, sign in with "
                "it, and connect the provider under “Team and tokens”."
            )
        if not secret:
            count_sign_up(visit)
        person = visit.membership.sign_up_through_provider(secret, identity)
    return visit.sign_in(person, told=f"You have signed up, as {person.login}.")
