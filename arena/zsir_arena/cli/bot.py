"""The commands under `zsir bot`."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.terminal import columns, show, show_json, write_lines
from zsir_arena.common.errors import UsageError
from zsir_arena.common.notices import say
from zsir_arena.common.quantities import read_time
from zsir_arena.common.system import as_arguments, join_command
from zsir_arena.common.text import count, iso_time
from zsir_arena.ladder.client import LadderClient
from zsir_arena.ladder.organiser import Organiser
from zsir_arena.ladder.service import queue_of
from zsir_arena.store.divisions import say_other_divisions
from zsir_arena.store.listed_version import remark_on
from zsir_arena.store.store import Store

app = typer.Typer(no_args_is_help=True, help="Look after the bots of a tournament or a ladder.")
Admin = Organiser | LadderClient
Name = Annotated[str, typer.Argument(metavar="NAME", help="A bot's name, or its roster id.")]
Folder = Annotated[Path | None, typer.Option("--dir", metavar="DIR", help="For its organiser.")]
Hash = Annotated[
    str, typer.Option("--version", metavar="HASH", help="Its first digits, and any #2 after it.")
]


def _for_organiser_or_owner(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's first parameter with the options that say whose bots these are."""

    def run(
        *,
        folder: Folder = None,
        address: options.Server = None,
        division: options.Division = "",
        ca: options.Ca = None,
        insecure: options.Insecure = False,
        **own: object,
    ) -> None:
        if folder:
            with Store(folder, division=division) as store:
                command(Organiser(store), **own)
        elif address:
            command(LadderClient.of(address, ca, insecure, division), **own)
        else:
            raise UsageError("give a --dir as its organiser, or a --server as a bot's owner.")

    _, *own = inspect.signature(command).parameters.values()
    *shared, _ = inspect.signature(run).parameters.values()
    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    return wraps(command, ("__name__", "__doc__"))(run)


@app.command("list")
@_for_organiser_or_owner
def list_versions(admin: Admin, as_json: options.Json = False) -> None:
    """List every version, with its status and rating."""
    listed = admin.list_versions()
    if as_json:
        show_json(listed)
        return
    rows = [["name", "version", "kind", "entered", "rating", "matches", "status", ""]]
    for version in listed["versions"]:
        rating = f"{version['rating']:.0f}" if "rating" in version else ""
        if version["provisional"]:
            rating += " (provisional)"
        hash = version["version"] + (f"#{version['place']}" if version["place"] else "")
        remark = " ".join([*version["differing"], remark_on(version)])
        if version["in_final"]:
            remark += " (for the final)"
        rows.append([version["name"], hash, version["kind"], version["entered"], rating])
        rows[-1] += f"{version['matches']:,}", version["status"], remark
    show(columns(rows, "<<<<>><"))
    say_other_divisions(listed["division"], listed["other_divisions"])


@app.command()
@_for_organiser_or_owner
def logs(admin: Admin, name: Name, version: Hash = "") -> None:
    """Print the end of a bot's output, and why it forfeited or failed."""
    output = admin.log(name, version).decode(errors="replace").rstrip().lstrip("\n")
    if output:
        show(output)
    else:
        say(f"{name} has written nothing.")


@app.command()
@_for_organiser_or_owner
def records(admin: Admin, name: Name, version: Hash = "") -> None:
    """Write a bot's records to stdout, with its notes."""
    write_lines(admin.records(name, version))


@app.command()
@_for_organiser_or_owner
def rollback(admin: Admin, name: Name, version: Hash = "") -> None:
    """Go back to the version before, or to the one named."""
    show(f"{name} now plays as version {admin.roll_back(name, version)}.")


@app.command()
@_for_organiser_or_owner
def retire(
    admin: Admin, names: Annotated[list[str], typer.Argument(metavar="NAME...", help="Or ids.")]
) -> None:
    """Stop bots from playing. Their results still count."""
    for name in names:
        admin.retire(name)
        show(f"{name} is retired.")


@app.command()
@_for_organiser_or_owner
def choose(admin: Admin, name: Name) -> None:
    """Choose the bot that plays for its account in the final."""
    admin.choose(name)
    show(f"{name} will play in the final, with the version that is current at the deadline.")


@app.command()
def void(
    folder: options.Folder,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Or its id.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Such as 2027-01-15T23:59+01:00.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let those count again.")] = False,
    division: options.Division = "",
) -> None:
    """Void a bot's matches, or those since a time, or both at once.

    They are kept, but do not count, so the next run plays them again.
    """
    start = read_time("--since", since) if since else None
    with Store(folder, division=division) as store:
        changed = Organiser(store).void(name, start, undo)
        chosen = ["--division", store.division.name] if store.other_divisions() else []
    if undo or not changed:
        show(
            f"{count(changed, 'match')} counted again." if changed else "There are no such matches."
        )
        return
    if start:
        chosen += ["--since", start.isoformat()]
    if name:
        chosen += as_arguments([name])
    back = join_command("zsir", "bot", "void", "--undo", "--dir", folder, *chosen)
    show(f"{count(changed, 'match')} voided, and the next run plays as many again. To undo: {back}")


@app.command()
def exclude(name: Name, folder: options.Folder, division: options.Division = "") -> None:
    """Retire a bot, and take its results out of the ratings."""
    with Store(folder, division=division) as store:
        organiser = Organiser(store)
        organiser.set_state(name, "excluded")
        left = organiser.left_by_exclusion(name)
    show(f"{name} is excluded. Its records are kept, and zsir bot restore undoes this.{left}")


@app.command()
def restore(name: Name, folder: options.Folder, division: options.Division = "") -> None:
    """Undo retire or exclude."""
    with Store(folder, division=division) as store:
        Organiser(store).set_state(name, "active")
    show(f"{name} plays again.")


@app.command()
def hide(
    name: Name, folder: options.Folder, division: options.Division = "", undo: options.Undo = False
) -> None:
    """Show a bot under a neutral name, everywhere."""
    with Store(folder, division=division) as store:
        show(f"{name} is shown as {Organiser(store).hide_name(name, undo)}.")


@app.command()
def queue(folder: options.Folder) -> None:
    """List the uploads that wait for a build or a check."""
    with Store(folder) as store:
        rows = [["place", "name", "account", "division", "uploaded", ""]]
        for upload, place, stage in queue_of(store):
            division, uploaded = store.divisions.get(upload.division).name, iso_time(upload.time)
            rows.append([str(place), upload.name, upload.owner, division, uploaded, stage.words])
    show(columns(rows, "<"))
