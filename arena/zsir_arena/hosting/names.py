"""Two entrants never share a name."""

import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import count

from zsir_arena.errors import UsageError
from zsir_arena.hosting.program import Bot, Program

LONGEST_NAME = 100


def name_fault(name: str) -> str | None:
    if name.strip() and len(name) <= LONGEST_NAME and name.isprintable():
        return None
    return f"a name is 1 to {LONGEST_NAME} printable characters, not {name!r:.120}"


def check_name(name: str) -> str:
    if fault := name_fault(name):
        raise UsageError(f"{fault}.")
    return name.strip()


def tidy_name(name: str) -> str:
    shown = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", name))
    return shown.strip()[-LONGEST_NAME:] or "bot"


def name_key(name: str) -> str:
    """The same for names that people, or some file systems, would not tell apart."""
    return tidy_name(name).casefold()


class Names:
    """Gives each owner a name of its own, and the same one every time."""

    def __init__(self) -> None:
        self._owners: dict[str, Hashable] = {}

    def claim(self, wanted: str, owner: Hashable) -> str:
        for number in count(1):
            name = wanted if number == 1 else f"{wanted}-{number}"
            # Ignoring case, as some file systems do with the names of logs.
            if self._owners.setdefault(name.casefold(), owner) == owner:
                break
        return name


def name_apart(bots: Sequence[Bot], names: Names) -> list[Bot]:
    """`bots` by seat. The same program twice on one side is one entrant; on both sides, two."""
    programs = [bot for bot in bots if isinstance(bot, Program)]
    named = list(bots)
    # A built-in keeps its name, since ratings are pinned by it.
    for seat, bot in sorted(enumerate(bots), key=lambda at: not getattr(at[1], "built_in", False)):
        if isinstance(bot, Program):
            owner = (seat % 2, bot.name, bot.command, bot.folder, repr(bot.params))
            named[seat] = replace(bot, name=names.claim(_telling_name(bot, programs), owner))
    return named


def _telling_name(bot: Program, programs: Sequence[Program]) -> str:
    """Its name, with whatever tells it from others of that name."""
    name = bot.name
    namesakes = [other for other in programs if other.name == bot.name]
    if not bot.built_in and _home(bot) and any(_home(other) != _home(bot) for other in namesakes):
        name = f"{tidy_name(_home(bot))}/{name}"
    for key, value in bot.params.items():
        if any(other.params.get(key) != value for other in namesakes):
            name += f",{key}={value}"
    return name


def _home(bot: Program) -> str:
    script = next((file for file in bot.sources if file.stem == bot.name), None)
    if not bot.sources:
        return ""
    folder = script.parent if script else bot.folder
    return folder.parent.name if folder.name == bot.name else folder.name
