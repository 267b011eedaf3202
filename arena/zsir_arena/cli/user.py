"""The commands under `zsir user`."""

from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli.terminal import columns, show
from zsir_arena.common.notices import say
from zsir_arena.common.text import iso_time
from zsir_arena.store.store import Store

app = typer.Typer(no_args_is_help=True, help="Look after a ladder's accounts, even while it runs.")
Name = Annotated[str, typer.Argument(metavar="NAME", help="The account.")]
Ladder = Annotated[Path, typer.Option("--dir", metavar="DIR", help="The ladder's folder.")]


@app.command()
def add(name: Name, folder: Ladder) -> None:
    """Make an account, or renew a revoked one, and print its token."""
    with Store(folder, create=True, kind="ladder") as store:
        show(store.accounts.add(name))
    say(f"Give {name} this token, for ZSIR_TOKEN. It cannot be shown again.")


@app.command("list")
def list_accounts(folder: Ladder) -> None:
    """List the accounts and their bots."""
    with Store(folder) as store:
        accounts, versions = store.accounts.all(), store.bots.versions()
    rows = [["account", "created", "token", "bots"]]
    for name, created, revoked in accounts:
        bots = ", ".join(e.name for e in versions if e.owner == name and e.current)
        rows.append([name, iso_time(created), "revoked" if revoked else "valid", bots])
    show(columns(rows, "<"))


@app.command()
def revoke(name: Name, folder: Ladder) -> None:
    """Cancel an account's token and cut its connections. Its hosted bots play on."""
    with Store(folder) as store:
        store.accounts.revoke(name)
    show(f"{name}'s token is revoked.")
