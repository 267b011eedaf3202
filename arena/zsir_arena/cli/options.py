"""Options that several commands share, and which of a command's own were given."""

from pathlib import Path
from typing import Annotated, Any

import typer

Bot = Annotated[
    str,
    typer.Argument(
        metavar="BOT", help="A built-in, a folder, a zip, a .py file, a quoted command, or remote."
    ),
]
BotWithFiles = Annotated[
    str,
    typer.Argument(
        metavar="BOT",
        help="A folder, a zip, a file or a command: [NAME=]BOT[@VERSION][,KEY=VALUE].",
    ),
]
RecordsFile = Annotated[Path, typer.Argument(metavar="FILE", help="Records, or a run's folder.")]
MatchId = Annotated[
    str | None, typer.Option(metavar="ID", help="Which match.  [default: the first]")
]
Run = Annotated[
    str | None, typer.Option(metavar="ID", help="Which run, if several have a match of that id.")
]
Judge = Annotated[str, typer.Option(metavar="BOT", help="A bot that gives values for its moves.")]
Partner = Annotated[
    str | None, typer.Option(metavar="BOT", help="Seat this bot beside each side, at four seats.")
]
Listen = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Where bots dial in.  [default: loopback]")
]
Players = Annotated[
    int | None, typer.Option(metavar="2|4", help="Seats at the table.  [default: 2]")
]
Seats = Annotated[int, typer.Option(metavar="2|4", help="Seats at the table.")]
Target = Annotated[int, typer.Option(metavar="1|5|10", help="Game points that win a match.")]
MoveTime = Annotated[str, typer.Option(metavar="TIME", help="The time for each move.")]
Reserve = Annotated[
    str, typer.Option(metavar="TIME", help="A seat's time for overruns in one match.")
]
Jobs = Annotated[
    int | None,
    typer.Option(
        min=1, max=1024, metavar="N", help="Bots thinking at once.  [default: one for each core]"
    ),
]
Folder = Annotated[Path, typer.Option("--dir", metavar="DIR", help="A tournament or a ladder.")]
Web = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="For the pages.  [default: loopback]")
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
]
OnlyPlayers = Annotated[int | None, typer.Option(metavar="2|4", help="Only such matches.")]
OnlyTarget = Annotated[int | None, typer.Option(metavar="1|5|10", help="Only such matches.")]
Trusted = Annotated[bool, typer.Option("--trusted", help="Run your own bots with no sandbox.")]
Memory = Annotated[str, typer.Option(metavar="SIZE", help="For each sandboxed bot's processes.")]
MaxSize = Annotated[str, typer.Option(metavar="SIZE", help="Of a bot, packed or unpacked.")]
Undo = Annotated[bool, typer.Option("--undo", help="Take it back.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Server = Annotated[
    str | None,
    typer.Option(
        "--server",
        metavar="HOST:PORT",
        envvar="ZSIR_SERVER",
        help="A ladder. Your account's token goes in ZSIR_TOKEN.",
    ),
]
Division = Annotated[
    str, typer.Option(metavar="NAME", help="Of a ladder.  [default: the first that is open]")
]
Ca = Annotated[
    Path | None,
    typer.Option(metavar="FILE", envvar="ZSIR_CA", help="Trust this certificate for its TLS."),
]
Insecure = Annotated[
    bool, typer.Option("--insecure", help="Use no TLS, though others can then read your token.")
]
Batch = Annotated[
    bool,
    typer.Option(
        "--batch/--no-batch",
        help="Ask stateless bots for many turns at once. Without, each is timed by itself.",
    ),
]


def given(context: typer.Context) -> dict[str, Any]:
    """Find the arguments and options that the user gave, even those that equal their defaults."""
    found = {}
    for name, value in context.params.items():
        source = context.get_parameter_source(name)
        if source and source.name != "DEFAULT" and value not in (None, (), []):
            found[name] = value
    return found
