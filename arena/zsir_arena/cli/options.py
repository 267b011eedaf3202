"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from zsir.rules import PLAYERS, TARGETS
from zsir_arena.cli.terminal import say
from zsir_arena.errors import UsageError
from zsir_arena.quantities import SIZE_FORM, TIME_FORM, parse_seconds, parse_size
from zsir_arena.referee.clock import Clock
from zsir_arena.transport.address import LOOPBACK, Address, parse_address

MOST_MATCHES = 10**9
_LONGEST_CLOCK_SECONDS = 86_400

Bot = Annotated[
    str,
    typer.Argument(
        metavar="BOT", help="A built-in, a folder, a .py file, a quoted command, or remote."
    ),
]
RecordsFile = Annotated[Path, typer.Argument(metavar="FILE", help="Records.")]
MatchId = Annotated[
    str | None, typer.Option(metavar="ID", help="Which match.  [default: the first]")
]
Listen = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Where bots dial in.  [default: loopback]")
]
Players = Annotated[
    int | None, typer.Option(metavar="2|4", help="Seats at the table.  [default: 2]")
]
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
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def check_format(players: int, target: int) -> None:
    if players not in PLAYERS:
        raise UsageError(f"--players is 2 or 4, not {players}.")
    if target not in TARGETS:
        raise UsageError(f"--target is 1, 5 or 10 game points, not {target}.")


def read_seconds(option: str, text: str) -> float:
    if (seconds := parse_seconds(text)) is None:
        raise UsageError(f"{option} is {TIME_FORM}, not {text!r}.")
    return seconds


def read_clock(move_time: str, reserve: str) -> Clock:
    move, spare = read_seconds("--move-time", move_time), read_seconds("--reserve", reserve)
    if move < 0.001:
        raise UsageError(f"--move-time is at least 1ms, not {move_time}.")
    if max(move, spare) > _LONGEST_CLOCK_SECONDS:
        raise UsageError("--move-time and --reserve are at most 24h.")
    return Clock(round(move * 1000), round(spare * 1000))


def read_listen(listen: str | None) -> Address:
    address = parse_address(listen) if listen else LOOPBACK
    if not address.local:
        say(f"Listening on {listen} without TLS: anyone on the way can read cards and tokens.")
    return address


def read_size(option: str, text: str) -> int:
    if (octets := parse_size(text)) is None:
        raise UsageError(f"{option} is {SIZE_FORM}, not {text!r}.")
    return octets
