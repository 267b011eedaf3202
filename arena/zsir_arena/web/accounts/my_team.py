"""The page of a person's team, tokens and password."""

from starlette.responses import Response

from zsir_arena.ladder.passwords import SHORTEST
from zsir_arena.store.links import link_path
from zsir_arena.web.accounts.sign_in import check_present_password
from zsir_arena.web.accounts.visit import Routes, Visit, Who

_PAGE = "me/team/"

routes = Routes()


@routes.get("/me/team/", Who.MEMBER)
def team_page(visit: Visit) -> Response:
    person, store = visit.person, visit.store
    return visit.page(
        "accounts/my_team",
        members=store.people.members(person.account),
        links=[link_path(link.secret) for link in store.links.of_team(person.account)],
        tokens=store.tokens.of(person.id),
        shortest=SHORTEST,
    )


@routes.post("/me/team/link", Who.MEMBER, back_to=_PAGE)
def renew_link(visit: Visit) -> Response:
    visit.membership.renew_team_link(visit.person.account)
    return visit.go_to(_PAGE, "Your team has a new link. Any earlier one no longer works.")


@routes.post("/me/team/{number}/remove", Who.MEMBER, back_to=_PAGE)
def remove_member(visit: Visit) -> Response:
    visit.membership.remove_team_mate(visit.person, visit.number())
    if visit.number() == visit.person.id:
        return visit.go_to("me/", "You have left the team.")
    return visit.go_to(_PAGE, "They are removed, and the team's link is cancelled.")


@routes.post("/me/tokens", Who.MEMBER, back_to=_PAGE)
def make_token(visit: Visit) -> Response:
    token = visit.membership.make_token(visit.person, visit.field("label"))
    how = "Put it in ZSIR_TOKEN. It cannot be shown again."
    return visit.page("accounts/secret", title="Your new token", secret=token, how=how, back=_PAGE)


@routes.post("/me/tokens/{number}/revoke", Who.MEMBER, back_to=_PAGE)
def revoke_token(visit: Visit) -> Response:
    visit.store.tokens.revoke(visit.person.id, visit.number())
    return visit.go_to(_PAGE, "That token no longer works.")


@routes.post("/me/password", Who.MEMBER, back_to=_PAGE)
def change_password(visit: Visit) -> Response:
    check_present_password(visit)
    person = visit.membership.change_password(visit.person, visit.field("password"))
    return visit.sign_in(person, _PAGE, "Your password is changed, and other browsers signed out.")
