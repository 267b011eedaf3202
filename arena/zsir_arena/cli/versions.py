"""The command `zsir versions`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from zsir_arena.cli import options
from zsir_arena.cli.terminal import columns, show, show_json
from zsir_arena.errors import UsageError
from zsir_arena.text import iso_time, say, size


def versions(
    bot: Annotated[
        str | None,
        typer.Argument(metavar="[BOT]", help="A folder or a file, or BOT@VERSION.  [default: all]"),
    ] = None,
    restore: Annotated[
        bool, typer.Option("--restore", help="Put BOT@VERSION's files in the place of BOT's.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """List the versions of your bots that can play again."""
    from zsir_arena.bots import versions as kept
    from zsir_arena.bots.spec import PREVIOUS, read_spec, spec_of_path

    spec, marks = read_spec(bot) if bot else None, {}
    if not spec or spec.version:
        chosen = [v for v in kept.kept_versions() if not spec or v.hash == spec.version]
        found = [(max(version.played.values(), default=0), version) for version in chosen]
    elif spec.path and not spec.command:
        found, present = kept.played_at(spec.path), kept.present_hash(spec)
        others = [version.hash for _, version in found if version.hash != present]
        marks = {present: "present"} | dict.fromkeys(others[:1], PREVIOUS)
    else:
        raise UsageError("give a bot's folder or file, or nothing to list every version.")
    if restore:
        place = Path((bot or "").rpartition("@")[0]).expanduser()
        if not (spec and spec.version and bot and not bot.startswith("@") and place.exists()):
            raise UsageError("--restore needs a bot's path and a version, as in my-bot@previous.")
        replaced = kept.restore(found[0][1], spec_of_path(place))
        say(f"{place} is now {found[0][1].label}. What was there is kept as {replaced}.")
    elif as_json:
        listed = [
            {"label": v.label, "version": v.hash, "played": iso_time(at) if at else None}
            | {"bytes": v.size, "is": marks.get(v.hash)}
            for at, v in found
        ]
        show_json({"versions": listed})
    elif found:
        rows = [[v.label, _when(at), size(v.size), marks.get(v.hash, "")] for at, v in found]
        show(columns([["version", "last played", "size", ""], *rows], "<<><"))
    else:
        say("No version has played here yet. zsir match and zsir tune keep each one that does.")


def _when(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}" if seconds else "-"
