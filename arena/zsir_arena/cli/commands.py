"""Lists the commands, and loads only the one that is run, which keeps every command quick."""

from importlib import import_module
from typing import Any

import typer
from typer.core import TyperCommand

from zsir_arena.cli.repeated_options import RefusingRepeats

SUMMARIES = {
    "new": "Write a starter bot that plays at once and is yours to change.",
    "match": "Play two sides against each other, and say which is stronger.",
    "check": "Test a bot against the protocol, and list its files.",
    "debug": "Give a bot the turns of a recorded match again.",
    "vectors": "Print deals with every step, for testing your own rules.",
    "review": "Say which of a bot's decisions cost it the most.",
    "tune": "Find better values for a bot's parameters.",
    "versions": "List, tag or restore the versions of your bots.",
    "verify": "Replay records by the rules, and name the first wrong move.",
    "show": "Print a match, trick by trick.",
    "rate": "Rate every version of every bot in these records.",
    "pack": "Zip a bot with its dependencies, and list its files.",
    "tournament": "Rank bots by a round robin or by a final, each in a sandbox.",
    "export": "Write every record to stdout.",
    "copies": "List pairs of bots that may be copies or accomplices.",
    "serve": "Run a ladder until it is stopped.",
    "final": "Show a ladder's final to its organiser, or publish it.",
    "submit": "Upload a version to a ladder.",
    "challenge": "Play an unrated series against a rival, on a ladder's machine.",
    "connect": "Play a bot on a ladder from this machine, until Ctrl-C.",
    "view": "See standings and replays in the browser.",
    "play": "Take a seat against a bot, in the browser.",
    "bot": "Look after the bots of a tournament or a ladder.",
    "user": "Look after a ladder's accounts, even while it runs.",
}
"""Each command is the function of its name, or the group `app`, in the module of its name."""

SETTINGS: dict[str, Any] = {
    "add_completion": False,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 100},
}


def load_command(name: str) -> Any:
    module = import_module(f"zsir_arena.cli.{name}")
    holder = typer.Typer(**SETTINGS)
    if hasattr(module, "app"):
        holder.add_typer(module.app, name=name, cls=RefusingRepeats)
    else:
        holder.command(name)(getattr(module, name))
    return typer.main.get_group(holder).commands[name]


class Commands(RefusingRepeats):
    """This group knows a command only by its summary until that command is run."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, summary in SUMMARIES.items():
            self.add_command(TyperCommand(name, help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in SUMMARIES:
            self.add_command(load_command(args[0]))
        return super().resolve_command(ctx, args)
