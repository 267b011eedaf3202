"""The organiser's page: accounts, invitations, the queue, failures, and actions on bots."""

from typing import NamedTuple
from urllib.parse import urlencode

from starlette.responses import Response

from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import name_key
from zsir_arena.common.quantities import read_time
from zsir_arena.common.text import count
from zsir_arena.ladder.organiser import (
    INVITATION_LASTS,
    RESET_HOURS,
    ListedAccount,
    Organiser,
    read_expiry,
)
from zsir_arena.ladder.service import queue_of
from zsir_arena.store.divisions import Division
from zsir_arena.store.links import link_path
from zsir_arena.web.accounts.visit import Routes, Visit, Who

PAGE = "organiser/"
_MOST_ROWS = 50

routes = Routes()


class ListedBot(NamedTuple):
    division: Division
    version: Entrant
    hidden_name: str


@routes.get("/organiser/", Who.ORGANISER)
def organiser_page(visit: Visit) -> Response:
    store, wanted = visit.store, visit.request.query_params.get("find", "")[:100]
    accounts = Organiser(store, visit.person.login).list_accounts()
    absent = [person for person in store.people.all() if not person.login]
    return visit.page(
        "accounts/organiser",
        wanted=wanted,
        most=_MOST_ROWS,
        accounts=[row for row in accounts if _has(wanted, *_words_of(row))],
        absent=[p for p in absent if _has(wanted, p.roster_id, p.full_name, p.email)],
        bots=_bots(visit, wanted),
        invitations=[link for link in store.links.invitations() if link.state == "valid"],
        link_path=link_path,
        lasts=INVITATION_LASTS,
        queue=queue_of(store),
        divisions={division.id: division for division in visit.ladder.divisions},
        failures=store.messages.troubles(_MOST_ROWS),
        actions=store.actions.latest(_MOST_ROWS),
    )


def _has(wanted: str, *texts: str) -> bool:
    return not wanted or name_key(wanted) in name_key("\n".join(texts))


def _words_of(row: ListedAccount) -> list[str]:
    people = [(m.login, m.roster_id, m.full_name, m.email) for m in row.members]
    return [row.account.name, *row.bots, *(word for words in people for word in words)]


def _bots(visit: Visit, wanted: str) -> list[ListedBot]:
    """List each entrant's bot by its current version, or else by its last, the newest first."""
    hidden, found = visit.store.bots.hidden_names(), []
    for division in (d for d in visit.ladder.divisions if not d.final_of):
        versions = visit.store.of(division).bots.versions()
        shown = {e.bot: e for e in versions} | {e.bot: e for e in versions if e.current}
        for version in shown.values():
            given_name = hidden.get(version.bot, "")
            if version.owner and _has(wanted, version.name, version.owner, given_name):
                found.append(ListedBot(division, version, given_name))
    return sorted(found, key=lambda bot: -bot.version.bot)


def as_organiser(visit: Visit) -> Organiser:
    division = visit.ladder.division(visit.field("division"))
    return Organiser(visit.store.of(division), visit.person.login)


def _done(visit: Visit, told: str) -> Response:
    wanted = visit.field("find")[:100]
    return visit.go_to(f"{PAGE}?{urlencode({'find': wanted})}" if wanted else PAGE, told)


@routes.post("/organiser/invite", Who.ORGANISER, back_to=PAGE)
def invite(visit: Visit) -> Response:
    uses = visit.field("uses").strip()
    if uses and not (uses.isdecimal() and len(uses) < 7 and int(uses)):
        raise ArenaError("The number of accounts is a whole number above 0, or empty for any.")
    expires = read_expiry("Its end", visit.field("expires").strip() or INVITATION_LASTS)
    as_organiser(visit).invite(int(uses) if uses else None, expires)
    return _done(visit, "The new invitation is the last in the list.")


@routes.post("/organiser/invitations/{number}/cancel", Who.ORGANISER, back_to=PAGE)
def cancel_invitation(visit: Visit) -> Response:
    as_organiser(visit).cancel_invitation(visit.number())
    return _done(visit, "That invitation no longer works.")


@routes.post("/organiser/ban", Who.ORGANISER, back_to=PAGE)
def ban(visit: Visit) -> Response:
    account, undo = visit.store.accounts.find(visit.field("name")).name, bool(visit.field("undo"))
    if account == visit.person.account:
        raise ArenaError("You cannot ban your own account.")
    as_organiser(visit).ban(account, undo)
    return _done(visit, f"{account} is {'no longer ' if undo else ''}banned.")


@routes.post("/organiser/revoke", Who.ORGANISER, back_to=PAGE)
def revoke_tokens(visit: Visit) -> Response:
    as_organiser(visit).revoke_tokens(visit.field("name"))
    return _done(visit, f"The tokens of {visit.field('name')} are revoked.")


@routes.post("/organiser/remove", Who.ORGANISER, back_to=PAGE)
def remove_member(visit: Visit) -> Response:
    person = as_organiser(visit).remove_member(visit.field("name"))
    return _done(visit, f"{person.login} is no longer a member of {person.account}.")


@routes.post("/organiser/reset", Who.ORGANISER, back_to=PAGE)
def reset_password(visit: Visit) -> Response:
    name = visit.field("name")
    return visit.page(
        "accounts/secret",
        title="A link that resets a password",
        link=link_path(as_organiser(visit).reset_password(name)),
        how=f"Give it to {name} alone. It works once, within {RESET_HOURS} hours.",
        back=PAGE,
    )


@routes.post("/organiser/exclude", Who.ORGANISER, back_to=PAGE)
def exclude(visit: Visit) -> Response:
    name, undo = visit.field("name"), bool(visit.field("undo"))
    organiser = as_organiser(visit)
    organiser.set_state(name, "active" if undo else "excluded")
    if undo:
        return _done(visit, f"{name} plays again.")
    return _done(visit, f"{name} is excluded.{organiser.left_by_exclusion(name)}")


@routes.post("/organiser/hide", Who.ORGANISER, back_to=PAGE)
def hide_name(visit: Visit) -> Response:
    shown = as_organiser(visit).hide_name(visit.field("name"), bool(visit.field("undo")))
    return _done(visit, f"{visit.field('name')} is shown as {shown}.")


@routes.post("/organiser/void", Who.ORGANISER, back_to=PAGE)
def void(visit: Visit) -> Response:
    name, since = visit.field("name").strip(), visit.field("since").strip()
    if not name and not since:
        raise ArenaError("Say which matches: a bot's, those since a time, or both.")
    start, undo = read_time("The time", since) if since else None, bool(visit.field("undo"))
    changed = count(as_organiser(visit).void(name or None, start, undo), "match")
    return _done(visit, f"{changed} counted again." if undo else f"{changed} voided.")
