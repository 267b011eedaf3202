"""Takes apart a BOT argument, `[NAME=]TARGET[@VERSION][,KEY=VALUE...]`, into a spec."""

import difflib
import os
import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from zsir_arena.bots.built_in import BUILT_IN, RESERVED, built_in, built_in_params
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.identity import HandedIn
from zsir_arena.common.labels import check_name, name_key, tidy_name
from zsir_arena.common.system import is_own_program, split_command
from zsir_arena.launch.program import Program

PREVIOUS = "previous"
TAG = r"\w[\w.-]{0,39}"
_VERSION = re.compile(rf"(.*)@({TAG})")
_LONGEST_PATH = 4096
_LONGEST_SPEC = 40_000
_SETTING = re.compile(r'(?:=\s*"[^"]*"(?=\s*(?:,|$))|\\,|[^,])+')
_KINDS = (
    f"A bot is {', '.join(BUILT_IN)}, a folder, a zip, a .py file, a quoted command, or remote."
)


class Spec(NamedTuple):
    """A spec is a bot as it was typed or handed in. It has a word, a path or a command."""

    name: str = ""
    """This is empty unless the bot was given a name."""
    word: str = ""
    """This is a built-in's name, or "remote"."""
    path: Path | None = None
    """A command's path is its script or program, if that is a file of the bot's own."""
    command: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    roster_id: str = ""
    origin: str = ""
    """The origin is the same whenever the same bot is entered again."""
    version: str = ""
    """This followed the @: a tag, the start of a hash, or "previous". The path may be gone."""
    started_in: Path = Path()
    """The bot's run began in this folder, where its versions are kept."""
    handed_in: HandedIn = HandedIn()
    neutral_name: str = ""
    """A student's bot goes by this name, since its path is private."""
    failure: str = ""
    """If the bot's files could not be got, this says why."""

    @property
    def missing(self) -> bool:
        """This is true of a roster's row with nothing handed in."""
        there = self.failure or (self.path and os.path.exists(self.path))
        return bool(self.roster_id) and not there

    @property
    def argument(self) -> str:
        """This is a BOT argument with no name, and with no relative path unless it is a command."""
        if self.word:
            return ",".join([self.word, *self.settings])
        if self.version and not self.command:
            return ",".join([f"{self.path or ''}@{self.version}", *self.settings])
        return self.origin

    def built_in(self, name: str = "") -> Program:
        """Give the built-in that its word names."""
        return built_in(self.word, name or self.name, built_in_params(self.word, self.settings))

    def name_by_path(self, depth: int = 1) -> str:
        """Name the bot by the last parts of its path: `bot`, and then `paprika/bot`."""
        if self.neutral_name:
            return self.neutral_name
        if not (path := self.path):
            return tidy_name(self.word or Path(*self.command[:1]).stem)
        parts = *path.parts[1:-1], path.name if path.is_dir() else path.stem
        return tidy_name("/".join(parts[-depth:]))


def read_spec(text: str) -> Spec:
    """A path that exists is always just a path, whatever "=" or "," it holds."""
    if "\0" in text or len(text) > _LONGEST_SPEC:
        raise UsageError(f"a bot has no NUL, and at most {_LONGEST_SPEC:,} characters.")
    if spec := _read_target(text):
        return spec
    name, _, rest = text.partition("=")
    if (spec := _read_target(rest)) and not _begins_a_command(name, spec):
        return spec._replace(name=check_name(name) if name else spec.name)
    if spec := _read_version(text):
        return spec
    if named := re.fullmatch(r"([\w.+-]+)=(.+)", text, re.DOTALL):
        return _read_command(named[2])._replace(name=check_name(named[1]), origin=text)
    return _read_command(text)


def spec_of_path(path: Path, settings: tuple[str, ...] = ()) -> Spec:
    path = Path(os.path.abspath(path))
    path = path.parent if path.name.lower() == "bot.toml" else path
    return Spec(path=path, settings=settings, origin=",".join([str(path), *settings]))


def _read_target(text: str) -> Spec | None:
    """The longest target wins."""
    commas = [at for at, letter in enumerate(text[:_LONGEST_PATH]) if letter == ","]
    for end in (len(text), *reversed(commas)):
        path, word = os.path.expanduser(text[:end]), text[:end].lower()
        is_word = word in (*BUILT_IN, "remote") and not _is_marked_as_a_bot(Path(path))
        if is_word or os.path.lexists(path):
            settings = tuple(_SETTING.findall(text[end:]))
            if not is_word:
                return spec_of_path(Path(path), settings)
            if word in BUILT_IN:  # refuses any that it does not have
                built_in_params(word, settings)
            return Spec(word=word, settings=settings, origin=word)
    return None


def _read_version(text: str) -> Spec | None:
    """Read `[NAME=]BOT@VERSION[,KEY=VALUE...]`, unless it is a command that happens to end so."""
    target, comma, rest = text.partition(",")
    if not (found := _VERSION.fullmatch(target)):
        return None
    name, _, bot = ("", "", found[1]) if os.path.lexists(found[1]) else found[1].rpartition("=")
    words = found[1].split()
    if not os.path.lexists(found[1]) and len(words) > 1 and shutil.which(words[0].split("=")[-1]):
        return None
    if bot.lower() in BUILT_IN and not os.path.lexists(bot):
        raise UsageError(f"the built-in {bot} has only the version that this zsir comes with.")
    settings = tuple(_SETTING.findall(comma + rest))
    spec = spec_of_path(Path(os.path.expanduser(bot)), settings) if bot else Spec(settings=settings)
    return spec._replace(
        name=check_name(name) if name else "", version=name_key(found[2]), origin=text
    )


def _is_marked_as_a_bot(path: Path) -> bool:
    if path.name.lower() == "champion" and path.is_dir():
        from zsir_arena.bots.finder import may_hold_a_bot  # slow to load  # noqa: PLC0415

        return may_hold_a_bot(path)
    marks = (file.name.lower() in ("bot.toml", "bot.py") for file in path.glob("*"))
    return os.path.isfile(path) or any(marks)


def _begins_a_command(name: str, target: Spec) -> bool:
    """Say whether what stands before a "=" is no name, as in `python bot.py --style=greedy`."""
    first, *rest = name.split() or [""]
    if not rest:
        return False
    if os.path.isfile(first) or any(re.match(r"--?\w", w) or os.path.isfile(w) for w in rest):
        return True
    if target.word and shutil.which(first):
        raise UsageError(
            f"{name}={target.word} could be a command, or a name for {target.word}. "
            "Put NAME= before a command, and leave the spaces out of a name."
        )
    return False


def _read_command(text: str) -> Spec:
    try:
        command = split_command(text)
    except ValueError as error:
        raise UsageError(f"cannot read the command {text!r}: {str(error).lower()}.") from None
    if not command:
        raise UsageError(f"a bot cannot be empty. {_KINDS}")
    if not shutil.which(command[0]):
        if not shutil.which(here := os.path.join(".", command[0])):  # noqa: PTH118  # Path drops ./
            raise ArenaError(_not_found(text, command))
        command[0] = here
    own = command[:1] if is_own_program(command[0]) else filter(os.path.isfile, command[1:])
    path = next((Path(os.path.abspath(word)) for word in own), None)
    for word in () if path else command[1:]:
        script, _, settings = word.partition(",")
        if "=" in settings and os.path.isfile(script):
            raise UsageError(
                f"a quoted command takes no parameters, so there is no file {word!r}. "
                "Name the bot's folder or .py file instead, with the parameters after it."
            )
    return Spec(path=path, command=tuple(command), origin=text)


def _not_found(text: str, command: list[str]) -> str:
    if len(command) > 1 and os.path.isfile(command[0]):
        return f"{command[0]} is not executable, so the bot {text!r} cannot start."
    known = [*BUILT_IN, "remote", *(path.name for path in Path().glob("*.py"))]
    close = difflib.get_close_matches(text.split(",")[0], known, n=1)
    hint = f"Did you mean {close[0]}?" if close else _KINDS
    lacking = f"no such file, and no program {command[0]!r}" if command[1:] else "no such file"
    return f"cannot find the bot {text!r}: there is {lacking}. {hint}"


def by_path(depth: int) -> Callable[[Spec, str, object], str]:
    """Make a step for `tell_apart` that names bots by their paths. A given name stays as it is."""
    return lambda spec, label, _: label if spec.name or spec.word else spec.name_by_path(depth)


def built_in_label(spec: Spec, others: Iterable[str]) -> str:
    """Give a built-in's label beside other bots that have these names."""
    label = spec.built_in().entrant.name
    yields = not spec.name and label not in RESERVED and label in map(name_key, others)
    return f"{label}-built-in" if yields else label
