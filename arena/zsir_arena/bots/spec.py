"""Takes apart a BOT argument, `[NAME=]TARGET[,KEY=VALUE...]`, and reads its parameters."""

import difflib
import math
import os
import re
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from zsir_arena.bots.built_in import BUILT_IN, RESERVED
from zsir_arena.errors import ArenaError, UsageError
from zsir_arena.identity import HandedIn
from zsir_arena.labels import check_name, name_key, tidy_name
from zsir_arena.system import split_command

PREVIOUS = "previous"
_VERSION = re.compile(rf"(.*)@({PREVIOUS}|[0-9a-f]{{4,16}})", re.IGNORECASE)
_LONGEST_PATH = 4096
_LONGEST_SPEC = 40_000
_SETTING = re.compile(r'(?:=\s*"[^"]*"(?=\s*(?:,|$))|\\,|[^,])+')
_KINDS = (
    f"A bot is {', '.join(BUILT_IN)}, a folder, a zip, a .py file, a quoted command, or remote."
)


class Spec(NamedTuple):
    """A bot as it was typed or handed in. It has a word, a path or a command."""

    name: str = ""
    """If it was given one."""
    word: str = ""
    """A built-in's name, or "remote"."""
    path: Path | None = None
    """A command's is its script or program, if that is a file of the bot's own."""
    command: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    roster_id: str = ""
    origin: str = ""
    """The same whenever the same bot is entered again."""
    version: str = ""
    """The hash of a kept version, of which the path is a copy."""
    handed_in: HandedIn = HandedIn()
    neutral_name: str = ""
    """For a student's, whose path is private."""
    failure: str = ""
    """Why its files could not be got."""

    @property
    def missing(self) -> bool:
        """Whether it is a roster's row with nothing handed in."""
        there = self.failure or (self.path and os.path.exists(self.path))
        return bool(self.roster_id) and not there

    def name_by_path(self, depth: int = 1) -> str:
        """The last parts of its path: `bot`, and then `paprika/bot`."""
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
            if settings and word in BUILT_IN:
                raise UsageError(f"the built-in {word} has no parameters, so not {settings[0]}.")
            return Spec(word=word, settings=settings, origin=word)
    return None


def _read_version(text: str) -> Spec | None:
    """`[NAME=]BOT@VERSION[,KEY=VALUE...]`, unless it is a command that happens to end so."""
    target, comma, rest = text.partition(",")
    if not (found := _VERSION.fullmatch(target)):
        return None
    name, _, bot = ("", "", found[1]) if os.path.lexists(found[1]) else found[1].rpartition("=")
    words = found[1].split()
    if not os.path.lexists(found[1]) and len(words) > 1 and shutil.which(words[0].split("=")[-1]):
        return None
    if bot.lower() in BUILT_IN and not os.path.lexists(bot):
        raise UsageError(f"the built-in {bot} has only the version that this zsir comes with.")
    from zsir_arena.bots import versions  # which reads bots as all else does, by their specs

    version = versions.find(bot, found[2].lower())
    spec = versions.spec_of(version, tuple(_SETTING.findall(comma + rest)))
    return spec._replace(name=check_name(name)) if name else spec


def _is_marked_as_a_bot(path: Path) -> bool:
    if path.name.lower() == "champion" and path.is_dir():
        from zsir_arena.bots.finder import may_hold_a_bot  # slow to load

        return may_hold_a_bot(path)
    marks = (file.name.lower() in ("bot.toml", "bot.py") for file in path.glob("*"))
    return os.path.isfile(path) or any(marks)


def _begins_a_command(name: str, target: Spec) -> bool:
    """Whether what stands before a "=" is no name, as in `python bot.py --style=greedy`."""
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


def is_own_program(word: str) -> bool:
    """Whether a command's first word is a file of the bot's, and not a tool such as python."""
    name = Path(word).name
    on_the_path = shutil.which(name)
    is_tool = re.fullmatch(r"python[\d.]*(\.exe)?", name) or (
        on_the_path and Path(on_the_path).resolve() == Path(word).resolve()
    )
    return name != word and not is_tool


def _not_found(text: str, command: list[str]) -> str:
    if len(command) > 1 and os.path.isfile(command[0]):
        return f"{command[0]} is not executable, so the bot {text!r} cannot start."
    known = [*BUILT_IN, "remote", *(path.name for path in Path().glob("*.py"))]
    close = difflib.get_close_matches(text.split(",")[0], known, n=1)
    hint = f"Did you mean {close[0]}?" if close else _KINDS
    lacking = f"no such file, and no program {command[0]!r}" if command[1:] else "no such file"
    return f"cannot find the bot {text!r}: there is {lacking}. {hint}"


def by_path(depth: int) -> Callable[[Spec, str, object], str]:
    """For `tell_apart`. A name that was given stays as it is."""
    return lambda spec, label, _: label if spec.name or spec.word else spec.name_by_path(depth)


def built_in_label(spec: Spec, others: Iterable[str]) -> str:
    """A built-in's, beside other bots that have these names."""
    yields = spec.word not in RESERVED and spec.word in map(name_key, others)
    return spec.name or (f"{spec.word}-built-in" if yields else spec.word)


_TYPES = {bool: "true or false", int: "a whole number", float: "a number"}


def read_params(
    settings: Sequence[str], defaults: Mapping[str, Any] = {}, manifest: Path | None = None
) -> dict[str, Any]:
    """The defaults, with those given. With a `manifest`, each needs a default and keeps its type.

    Without one, a value is a number or a truth value if it reads as one, and is not in quotes.
    """
    params = dict(defaults)
    for key, written in _split(settings).items():
        quoted = re.fullmatch('"([^"]*)"', written)
        text = quoted[1] if quoted else written.replace("\\,", ",")
        if not manifest:
            params[key] = text if quoted else _guess(text)
            continue
        if key not in defaults:
            known = f"It has {', '.join(defaults)}." if defaults else "Give it a default there."
            raise UsageError(f'{manifest} has no parameter "{key}" under [params]. {known}')
        kind, value = type(defaults[key]), _guess(text)
        if kind is str:
            value = text
        elif kind is float and type(value) is int:
            value = float(text)
        elif kind not in _TYPES:
            raise UsageError(f'{manifest}: "{key}" is a list or a table, so set it in that file.')
        if type(value) is not kind or value in (math.inf, -math.inf):
            raise UsageError(f'{manifest}: the parameter "{key}" is {_TYPES[kind]}, not {text!r}.')
        params[key] = value
    return params


def _split(settings: Sequence[str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not key or not equals:
            hint = " For a comma in a value, write 'my-bot,layers=64\\,64'." if texts else ""
            raise UsageError(f"a parameter is KEY=VALUE, such as depth=4, not {setting!r}.{hint}")
        if re.search("[\ud800-\udfff]", setting):  # as Python reads such bytes
            raise UsageError(f"the parameter {setting!r} is not UTF-8 text.")
        if key in texts:
            raise UsageError(f"the parameter {key} is given twice.")
        texts[key] = text
    return texts


def _guess(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for kind in (int, float):
        with suppress(ValueError):
            if kind is int or math.isfinite(float(text)):
                return kind(text)
    return text
