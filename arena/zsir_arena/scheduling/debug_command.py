"""Writes the `zsir debug` command that gives a recorded match to its bot again."""

import os
from collections.abc import Sequence

from zsir_arena.bots.built_in import BUILT_IN
from zsir_arena.common.system import join_command
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.scheduling.saved_run import saved_runs
from zsir_arena.scheduling.saved_spec import SavedSpec


def match_options(match: RecordedMatch, by_run: bool) -> list[str]:
    """Give the options that pick a match. `by_run` says that another run has one of the same id."""
    options = ["--match", match.id]
    if by_run and match.run:
        options += ["--run", match.run]
    return options


def debug_command(
    match: RecordedMatch, seat: int, by_run: bool, typed: str = "", bots: Sequence[SavedSpec] = ()
) -> str:
    """Give a command that works from any folder, if the run's `bots` or its run.json are known.

    If the bot was `typed` as a path that exists, the command is shorter, and for this folder.
    """
    options, name = match_options(match, by_run), match.seats[seat]
    if os.path.exists(typed):
        return join_command("zsir", "debug", typed, match.file, *options)
    bot = next((bot for bot in bots or _saved_bots(match) if bot.name == name), None)
    if bot:
        text = bot.text
    elif name in BUILT_IN:
        text = name
    else:
        text = "YOUR-BOT"
    command = join_command("zsir", "debug", text, os.path.abspath(match.file), *options)
    if bot and not os.path.isabs(text) and text.partition(",")[0] not in (*BUILT_IN, "remote"):
        return f"{join_command('cd', bot.folder)} && {command}"  # a command, with relative paths
    return command


def _saved_bots(match: RecordedMatch) -> list[SavedSpec]:
    for saved, _ in saved_runs(match.file):
        if saved and saved.run == match.run:
            return saved.bots
    return []
