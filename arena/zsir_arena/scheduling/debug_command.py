"""Writes the `zsir debug` command that gives a recorded match to its bot again."""

import os
from collections.abc import Sequence

from zsir_arena.bots.built_in import BUILT_IN
from zsir_arena.common.system import join_command
from zsir_arena.records.recorded_match import RecordedMatch
from zsir_arena.scheduling.saved_run import saved_runs
from zsir_arena.scheduling.saved_spec import SavedSpec


def match_options(match: RecordedMatch, by_run: bool) -> list[str]:
    """`by_run` if another run has a match of the same id."""
    return ["--match", match.id, *(["--run", match.run] if by_run and match.run else [])]


def debug_command(
    match: RecordedMatch, seat: int, by_run: bool, typed: str = "", bots: Sequence[SavedSpec] = ()
) -> str:
    """It works from any folder if the bots of the run are known, or its run.json is there.

    A bot that was `typed` here, and can be found, makes for a shorter one.
    """
    options, name = match_options(match, by_run), match.seats[seat]
    if os.path.exists(typed):
        return join_command("zsir", "debug", typed, match.file, *options)
    runs = (saved for saved, _ in saved_runs(match.file) if saved and saved.run == match.run)
    bots = bots or next((saved.bots for saved in runs), [])
    bot = next((bot for bot in bots if bot.name == name), None)
    text = bot.text if bot else name if name in BUILT_IN else "YOUR-BOT"
    command = join_command("zsir", "debug", text, os.path.abspath(match.file), *options)
    if bot and not os.path.isabs(text) and text.partition(",")[0] not in (*BUILT_IN, "remote"):
        return f"{join_command('cd', bot.folder)} && {command}"  # a command, with relative paths
    return command
