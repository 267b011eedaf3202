"""zsir bot"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zsir_arena.cli import access, options
from zsir_arena.cli.terminal import columns, say, show, show_json, write_out
from zsir_arena.errors import UsageError

if TYPE_CHECKING:
    from zsir_arena.home.server import Server
    from zsir_arena.ladder.office import Office

app = typer.Typer(no_args_is_help=True, help="Look after the bots of a tournament or a ladder.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="A bot's name, or its roster id.")]
Folder = Annotated[Path | None, typer.Option("--dir", metavar="DIR", help="For its organiser.")]
Hash = Annotated[str, typer.Option("--version", metavar="HASH", help="Its first digits will do.")]


@contextmanager
def _local_office(folder: Path) -> Iterator["Office"]:
    from zsir_arena.ladder.office import Office
    from zsir_arena.ladder.store import Store

    with Store(folder) as store:
        yield Office(store)


def _office(
    folder: Path | None, address: str | None, ca: Path | None, insecure: bool
) -> AbstractContextManager["Office | Server"]:
    if not folder and not address:
        raise UsageError("give a --dir as its organiser, or a --server as a bot's owner.")
    return _local_office(folder) if folder else nullcontext(access.reach(address, ca, insecure))


@app.command("list")
def list_versions(
    folder: Folder = None,
    address: access.Address = None,
    ca: access.Ca = None,
    insecure: access.Insecure = False,
    as_json: options.Json = False,
) -> None:
    """List every version, with its status and rating."""
    with _office(folder, address, ca, insecure) as office:
        versions = office.list_versions()
    if as_json:
        show_json({"versions": versions})
        return
    rows = [["name", "version", "kind", "entered", "rating", "matches", "status", ""]]
    for version in versions:
        rating = f"{version['rating']:.0f}" if "rating" in version else ""
        rows.append([version[key] for key in rows[0][:4]])
        rows[-1] += rating, f"{version['matches']:,}", version["status"], version["reason"]
    show(columns(rows, "<<<<>><"))


@app.command()
def logs(
    name: Name,
    folder: Folder = None,
    address: access.Address = None,
    ca: access.Ca = None,
    insecure: access.Insecure = False,
    version: Hash = "",
) -> None:
    """Print the end of a bot's output, and why it forfeited or failed."""
    with _office(folder, address, ca, insecure) as office:
        output = office.log(name, version).decode(errors="replace").rstrip()
    show(output) if output else say(f"{name} has written nothing.")


@app.command()
def records(
    name: Name,
    folder: Folder = None,
    address: access.Address = None,
    ca: access.Ca = None,
    insecure: access.Insecure = False,
    version: Hash = "",
) -> None:
    """Write a bot's records to stdout, with its notes."""
    with _office(folder, address, ca, insecure) as office:
        write_out(f"{record}\n" for record in office.records(name, version))


@app.command()
def rollback(
    name: Name,
    folder: Folder = None,
    address: access.Address = None,
    ca: access.Ca = None,
    insecure: access.Insecure = False,
    version: Hash = "",
) -> None:
    """Go back to the version before, or to the one named."""
    with _office(folder, address, ca, insecure) as office:
        show(f"{name} now plays as version {office.roll_back(name, version)}.")


@app.command()
def retire(
    name: Name,
    folder: Folder = None,
    address: access.Address = None,
    ca: access.Ca = None,
    insecure: access.Insecure = False,
) -> None:
    """Stop a bot from playing. Its results still count."""
    with _office(folder, address, ca, insecure) as office:
        office.retire(name)
    show(f"{name} is retired.")


@app.command()
def exclude(name: Name, folder: options.Folder) -> None:
    """Retire a bot, and take its results out of the ratings."""
    with _local_office(folder) as office:
        office.set_state(name, "excluded")
    show(f"{name} is excluded. Its records are kept, and zsir bot restore undoes this.")


@app.command()
def restore(name: Name, folder: options.Folder) -> None:
    """Undo retire or exclude."""
    with _local_office(folder) as office:
        office.set_state(name, "active")
    show(f"{name} plays again.")
