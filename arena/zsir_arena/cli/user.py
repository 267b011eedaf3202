"""The commands under `zsir user`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.terminal import columns, show
from zsir_arena.common.errors import UsageError
from zsir_arena.common.notices import say
from zsir_arena.common.quantities import read_time
from zsir_arena.common.system import as_arguments, join_command
from zsir_arena.common.text import count, iso_time, listed
from zsir_arena.ladder.organiser import (
    INVITATION_LASTS,
    RESET_HOURS,
    Organiser,
    link_url,
    read_expiry,
)
from zsir_arena.ladder.roster_import import import_roster
from zsir_arena.store.database import STORE
from zsir_arena.store.store import Store

app = typer.Typer(no_args_is_help=True, help="Look after a ladder's accounts, even while it runs.")
Name = Annotated[str, typer.Argument(metavar="NAME", help="The account.")]
Member = Annotated[str, typer.Argument(metavar="NAME", help="A user name, or a roster's id.")]
Ladder = Annotated[Path, typer.Option("--dir", metavar="DIR", help="The ladder's folder.")]


@contextmanager
def _organiser(folder: Path, create: bool = False) -> Iterator[Organiser]:
    if create and not (folder / STORE).exists():
        start = join_command("zsir", "serve", folder)
        say(f"{folder} has no ladder yet, so this makes a new one. To start it: {start}")
    with Store(folder, create, kind="ladder" if create else None) as store:
        yield Organiser(store)


@app.command()
def invite(
    folder: Ladder,
    uses: Annotated[
        int | None,
        typer.Option(min=1, max=10**6, metavar="N", help="Accounts.  [default: any number]"),
    ] = None,
    expires: Annotated[
        str, typer.Option(metavar="TIME", help="Such as 7d, or 2027-01-15T23:59+01:00.")
    ] = INVITATION_LASTS,
    as_organiser: Annotated[
        bool, typer.Option("--organiser", help="For one organiser's account.")
    ] = False,
) -> None:
    """Print a link with which people make their own accounts."""
    until = read_expiry("--expires", expires)
    with _organiser(folder, create=True) as organiser:
        show(link_url(organiser.store, organiser.invite(uses, until, as_organiser)))
    noun = "organiser's account" if as_organiser else "account"
    made = count(uses or 1, noun) if uses or as_organiser else "any number of accounts"
    say(f"It makes {made}, until {iso_time(until)}.")


@app.command("import")
def import_people(
    roster: Annotated[
        Path, typer.Argument(metavar="ROSTER", help="With id and name, or from Canvas or Moodle.")
    ],
    folder: Ladder,
    out: Annotated[Path, typer.Option(metavar="FILE", help="For the links: a .csv or an .xlsx.")],
) -> None:
    """Write a personal link for everybody on a roster. Run again, it adds only the new."""
    imported = import_roster(roster, folder, out)
    everybody = [*imported.listed, *imported.unlisted]
    links = count(len(everybody), "link")
    news = f"{imported.new:,} new, {imported.changed:,} with changed details"
    show(f"Wrote {out}, with {links}: {news}.")
    if imported.renumbered:
        say(f"This roster's ids replace {count(imported.renumbered, 'earlier id')}.")
    if imported.unlisted:
        ids = listed([student.id for student in imported.unlisted])
        say(f"No longer listed, but still on the ladder and at the end of {out}: {ids}")
    unreachable = [student.id for student in everybody if not student.email]
    if 0 < len(unreachable) < len(everybody):
        say(f"These have no e-mail address: {listed(unreachable)}")
    say("Send each person their own link alone. It works once.")


@app.command()
def invitations(
    folder: Ladder,
    cancel: Annotated[
        int | None, typer.Option(metavar="N", help="Cancel the one with this number.")
    ] = None,
) -> None:
    """List the invitations, or cancel one."""
    with _organiser(folder) as organiser:
        if cancel is not None:
            organiser.cancel_invitation(cancel)
        rows = [["number", "for", "used", "expires", "state", "link"]]
        for link in organiser.store.links.invitations():
            whom = "organisers" if link.kind == "organiser" else "entrants"
            used = f"{link.used} of {link.uses}" if link.uses else str(link.used)
            url = link_url(organiser.store, link.secret) if link.state == "valid" else ""
            rows.append([str(link.id), whom, used, iso_time(link.expires or 0), link.state, url])
    show(columns(rows, "<"))


@app.command()
def add(name: Name, folder: Ladder) -> None:
    """Make an account, or renew a revoked one, and print its token."""
    with _organiser(folder, create=True) as organiser:
        show(organiser.add_account(name))
    say(f"Give {name} this token, for ZSIR_TOKEN. It cannot be shown again.")


@app.command("list")
def list_accounts(folder: Ladder) -> None:
    """List the accounts, with their bots and members."""
    with _organiser(folder) as organiser:
        accounts, people = organiser.list_accounts(), organiser.store.people.all()
    rows = [["account", "created", "token", "bots", "members", ""]]
    for account, members, has_token, bots in accounts:
        can_sign_in = any(member.can_sign_in for member in members)
        token = "valid" if has_token else "none" if can_sign_in else "revoked"
        logins = (f"{m.login} ({m.roster_id})" if m.roster_id else m.login for m in members)
        mark = "banned" if account.is_banned else "organiser" if account.is_organiser else ""
        created = iso_time(account.created)
        rows.append([account.name, created, token, ", ".join(bots), ", ".join(logins), mark])
    show(columns(rows, "<"))
    if absent := [person.roster_id for person in people if not person.login]:
        say(f"These have not used their personal link: {', '.join(absent)}")


@app.command()
def revoke(name: Name, folder: Ladder) -> None:
    """Cancel an account's tokens and cut its connections. Its hosted bots play on."""
    with _organiser(folder) as organiser:
        members = organiser.revoke_tokens(name)
    show(f"{name}'s token is revoked.")
    if any(member.can_sign_in for member in members):
        command = join_command("zsir", "user", "ban", "--dir", folder, *as_arguments([name]))
        say(f"Its members can sign in and make new ones. To lock them out: {command}")


@app.command()
def reset(name: Member, folder: Ladder) -> None:
    """Print a link with which a person chooses a new password."""
    with _organiser(folder) as organiser:
        show(link_url(organiser.store, organiser.reset_password(name)))
    say(f"Give it to {name} alone. It works once, within {RESET_HOURS} hours.")


@app.command()
def remove(name: Member, folder: Ladder) -> None:
    """Take a member out of a team, and revoke their tokens."""
    with _organiser(folder) as organiser:
        person = organiser.remove_member(name)
    show(f"{person.login} is no longer a member of {person.account}.")


@app.command()
def ban(name: Name, folder: Ladder, undo: options.Undo = False) -> None:
    """Lock an account's members out, and exclude all its bots."""
    with _organiser(folder) as organiser:
        members = ", ".join(member.login for member in organiser.ban(name, undo))
        left = "" if undo else organiser.published_places(organiser.store.accounts.find(name).name)
    show(f"The account {name}, of {members}, is {'no longer ' if undo else ''}banned.{left}")


@app.command()
def extend(
    name: Name,
    folder: Ladder,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Such as 2027-01-15T23:59+01:00.")
    ] = None,
    division: options.Division = "",
    undo: options.Undo = False,
) -> None:
    """Give one account more time than a division's deadline."""
    if bool(until) == undo:
        raise UsageError("give either --until TIME, or --undo.")
    moment = read_time("--until", until).timestamp() if until else None
    with Store(folder, division=division) as store:
        Organiser(store).extend(name, moment)
        deadline = store.calendar.deadline(store.accounts.find(name).name)
        show(f"{name} may enter bots in {store.division.name} until {iso_time(deadline)}.")


@app.command("organiser")
def mark_organiser(name: Name, folder: Ladder, undo: options.Undo = False) -> None:
    """Let an account's members use the organiser's page."""
    with _organiser(folder) as organiser:
        organiser.mark_organiser(name, undo)
    show(f"{name} is {'no longer' if undo else 'now'} an organiser's account.")


@app.command()
def log(folder: Ladder) -> None:
    """List what organisers have done, and who did it."""
    with Store(folder) as store:
        actions = store.actions.latest()
    rows = [[iso_time(at), who, f"{action} {what}"] for at, who, action, what in actions[::-1]]
    show(columns([["time", "who", "did"], *rows], "<"))
