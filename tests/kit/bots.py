"""Tiny bots that misbehave on cue."""

import zipfile
from pathlib import Path
from textwrap import dedent, indent

INTERLEAVED = False
"""The fixture `also_interleaved` sets this."""

_BOT = """\
import os, signal, sys, time
from pathlib import Path
import zsir
{top}

def act(view):
    match, first = int(view.match_id), view.move_number <= view.players
{act}
    return view.legal[0]

{run}
"""
_AS_A_CLASS = "class Bot:\n    act = staticmethod(act)\n\nzsir.run(Bot, interleaved=True)"


def write_bot(path, act="pass", top="", stateless=False):
    """A bot that runs `act` and then plays its first legal move.

    `act` can use `match`, the match's number, and `first`, true on the bot's first turn in it.
    """
    run = _AS_A_CLASS if INTERLEAVED else f"zsir.run(act, stateless={stateless})"
    source = _BOT.format(top=dedent(top), act=indent(dedent(act), "    "), run=run)
    return write(path, source)


def write(path, text, executable=False):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    if executable:
        path.chmod(0o755)
    return path


_STDIO_BOT = """\
import json, os, random, sys, time

def send(**message):
    print(json.dumps(message), flush=True)

def choose(turn):
    table, move = turn["table"], turn["legal"][0]
{choose}
    return {{"move": move}}

{top}
send(hello={{"protocolVersion": 1, "stateless": {stateless}}})
for line in sys.stdin:
    message = json.loads(line)
{heard}
    if "question" in message:
        question = message["question"]
        choices = list(map(choose, question["turns"]))
        send(answer={{"number": question["number"], "choices": choices}})
    elif "welcome" in message or "matchEnd" in message:
        send(ready={{}})
{end}
"""


def write_stdio_bot(folder, choose="pass", heard="pass", top="", end="", stateless=False):
    """A bot with no SDK. `choose` may change `move`, and `heard` sees each `message` first."""
    choose, heard = (indent(dedent(code), "    ") for code in (choose, heard))
    source = _STDIO_BOT.format(choose=choose, heard=heard, top=top, end=end, stateless=stateless)
    write(Path(folder, "bot.py"), source)
    write(Path(folder, "bot.toml"), 'run = "python -S bot.py"\nprotocol = "stdio"')
    return folder


def write_zip(path, files):
    """`files` maps each name in it to its text, or to `Link`."""
    if isinstance(path, str | Path):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o120777 << 16 if isinstance(content, Link) else 0
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


class Link(str):
    """Where a link in a zip leads."""
