"""Tiny bots that misbehave on cue."""

from pathlib import Path
from textwrap import dedent, indent

_BOT = """\
import os, signal, sys, time
from pathlib import Path
import zsir
{top}

def act(view):
    match, first = int(view.match_id), view.move_number <= view.players
{act}
    return view.legal[0]

zsir.run(act, stateless={stateless})
"""


def write_bot(path, act="pass", top="", stateless=False):
    """A bot that runs `act` and then plays its first legal move.

    `act` can use `match`, the match's number, and `first`, true on the bot's first turn in it.
    """
    source = _BOT.format(top=dedent(top), act=indent(dedent(act), "    "), stateless=stateless)
    return write(path, source)


def write(path, text, executable=False):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    if executable:
        path.chmod(0o755)
    return path
