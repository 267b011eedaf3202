"""zsir submit"""

from typing import Annotated

import typer

from zsir_arena.cli import access, options
from zsir_arena.cli.terminal import say, show
from zsir_arena.errors import ArenaError, BotError
from zsir_arena.quantities import LARGEST_BOT
from zsir_arena.text import size


def submit(
    folder: Annotated[
        str, typer.Argument(metavar="FOLDER", help="The bot, as [NAME=]FOLDER[,KEY=VALUE].")
    ],
    address: access.Address = None,
    ca: access.Ca = None,
    insecure: access.Insecure = False,
    max_size: options.MaxSize = LARGEST_BOT,
) -> None:
    """Upload a version to a ladder. It replaces the last once it has been built and checked."""
    from zsir_arena.hosting.finding import read_spec
    from zsir_arena.hosting.names import tidy_name
    from zsir_arena.workbench.packing import pack

    server, limit = access.reach(address, ca, insecure), options.read_size("--max-size", max_size)
    spec = read_spec(folder)
    if not spec or not spec.path.exists():
        raise ArenaError(f"cannot find the bot {folder!r}: there is no such folder or file.")
    path = spec.path.resolve()
    server.list_versions()  # a wrong address or token should not wait for a build
    snapshot = pack(path, limit, say, spec.name, spec.settings, server.sealed("salt"))
    name = snapshot.manifest.name or tidy_name(path.name if path.is_dir() else path.stem)
    say(f"Uploading {name} ({size(len(snapshot.archive))}), for the ladder to build and check.")
    outcome = server.submit(name, snapshot.archive)
    if outcome.failure:
        raise BotError(outcome.name, f"was not accepted: it {outcome.failure}", outcome.detail)
    show(f"{outcome.name} is accepted, and now plays as version {outcome.version}.")
