"""The options that reach a ladder."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zsir_arena.errors import UsageError

if TYPE_CHECKING:
    from zsir_arena.home.server import Server

Address = Annotated[
    str | None,
    typer.Option(
        "--server",
        metavar="HOST:PORT",
        envvar="ZSIR_SERVER",
        help="A ladder. Your account's token goes in ZSIR_TOKEN.",
    ),
]
Ca = Annotated[
    Path | None,
    typer.Option(metavar="FILE", envvar="ZSIR_CA", help="Trust this certificate for its TLS."),
]
Insecure = Annotated[
    bool, typer.Option("--insecure", help="Use no TLS, though others can then read your token.")
]


def reach(address: str | None, ca: Path | None, insecure: bool) -> "Server":
    from zsir_arena.home.server import Server
    from zsir_arena.hosting.system import hide_own_environment

    if not address:
        raise UsageError("say which ladder, with --server HOST:PORT.")
    if not address.startswith("unix:") and ("/" in address or not address.split(":")[-1].isdigit()):
        raise UsageError(
            f"--server is HOST:PORT, as the ladder's join page gives it, not {address}."
        )
    # Taken out, so that neither a bot nor its build inherits it.
    token = os.environ.pop("ZSIR_TOKEN", "").strip()
    hide_own_environment()
    if not token or not token.isascii() or not token.isprintable():
        raise UsageError("put your account's token, from the organiser, in ZSIR_TOKEN.")
    return Server(address, token, ca, insecure)
