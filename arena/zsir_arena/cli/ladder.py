"""The commands `zsir serve`, `submit` and `connect`, and those under `zsir user`."""

from pathlib import Path
from typing import Annotated

import typer

from zsir.score import Score
from zsir_arena.cli import options
from zsir_arena.cli.authoring import show_files
from zsir_arena.cli.terminal import columns, show
from zsir_arena.common.quantities import LARGEST_BOT, read_size
from zsir_arena.common.text import count, iso_time, say


def serve(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the ladder is kept.")],
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="For bots.  [default: 127.0.0.1:7470]")
    ] = None,
    web: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="For pages.  [default: 127.0.0.1:7480]")
    ] = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    trusted: options.Trusted = False,
) -> None:
    """Run a ladder until it is stopped. Its settings are in DIR/ladder.toml."""
    from zsir_arena.ladder.server import serve_ladder
    from zsir_arena.web.process import run_site_apart

    def announce(url: str, address: str) -> None:
        show(f"The ladder is at {url}, and takes bots at {address}.")

    serve_ladder(folder, listen, web, jobs, cluster, trusted, announce, run_site_apart)


def submit(
    bot: options.BotWithFiles,
    address: options.Server = None,
    ca: options.Ca = None,
    insecure: options.Insecure = False,
    max_size: options.MaxSize = LARGEST_BOT,
) -> None:
    """Upload a version to a ladder. It replaces the last once it has been built and checked."""
    from zsir_arena.authoring.pack import pack
    from zsir_arena.bots.spec import read_spec
    from zsir_arena.ladder.client import LadderClient

    client, limit = LadderClient.of(address, ca, insecure), read_size("--max-size", max_size)
    spec = read_spec(bot)
    client.list_versions()  # a wrong address or token should not wait for a build
    outcome = client.submit(*pack(spec, limit, show_files))
    show(f"{outcome.name} is accepted, and now plays as version {outcome.version}.")


def connect(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="As for zsir match, but not remote.")],
    address: options.Server = None,
    ca: options.Ca = None,
    insecure: options.Insecure = False,
) -> None:
    """Play a bot on a ladder from this machine, until Ctrl-C."""
    from zsir_arena.ladder.client import LadderClient
    from zsir_arena.ladder.local_bot_relay import connect_bot

    def report(name: str, score: Score) -> None:
        if score.matches:
            show(f"{name} won {score.wins:,} of {count(score.matches, 'match')}.")

    connect_bot(LadderClient.of(address, ca, insecure), bot, report)


user_app = typer.Typer(
    no_args_is_help=True, help="Look after a ladder's accounts, even while it runs."
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The account.")]
Ladder = Annotated[Path, typer.Option("--dir", metavar="DIR", help="The ladder's folder.")]


@user_app.command()
def add(name: Name, folder: Ladder) -> None:
    """Make an account, or renew a revoked one, and print its token."""
    from zsir_arena.store.store import Store

    with Store(folder, create=True, kind="ladder") as store:
        show(store.accounts.add(name))
    say(f"Give {name} this token, for ZSIR_TOKEN. It cannot be shown again.")


@user_app.command("list")
def list_accounts(folder: Ladder) -> None:
    """List the accounts and their bots."""
    from zsir_arena.store.store import Store

    with Store(folder) as store:
        accounts, versions = store.accounts.all(), store.bots.versions()
    rows = [["account", "created", "token", "bots"]]
    for name, created, revoked in accounts:
        bots = ", ".join(e.name for e in versions if e.owner == name and e.current)
        rows.append([name, iso_time(created), "revoked" if revoked else "valid", bots])
    show(columns(rows, "<"))


@user_app.command()
def revoke(name: Name, folder: Ladder) -> None:
    """Cancel an account's token and cut its connections. Its hosted bots play on."""
    from zsir_arena.store.store import Store

    with Store(folder) as store:
        store.accounts.revoke(name)
    show(f"{name}'s token is revoked.")
