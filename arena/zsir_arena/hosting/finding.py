"""From a BOT on the command line to a bot."""

import difflib
import os
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import zsir.bots
from zsir_arena.errors import ArenaError, UsageError
from zsir_arena.hosting.names import check_name, tidy_name
from zsir_arena.hosting.params import read_declared_params, read_params
from zsir_arena.hosting.program import Bot, Program, Remote, content_hash
from zsir_arena.hosting.python import interpreter_for, with_imports
from zsir_arena.hosting.system import join_command, split_command

# Each with the modules that decide its play, and so its version.
BUILT_IN = {"random": ["random"], "greedy": ["greedy"], "sampler": ["sampler", "greedy"]}
_KINDS = (
    "A bot is random, greedy, sampler, a .py file, a folder with a bot.toml, a quoted command, "
    "or remote."
)


class Spec(NamedTuple):
    """`[NAME=]TARGET[,KEY=VALUE...]`, taken apart."""

    name: str
    path: Path
    word: str
    """A built-in's name or "remote", if the target means that and not the path."""
    settings: list[str]


def read_spec(text: str) -> Spec | None:
    """None for a command. The longest target wins, since a path may itself hold "=" or ","."""
    name, _, rest = text.partition("=")
    for given, parts in (("", text.split(",")), (name, rest.split(","))):
        for end in range(len(parts), 0, -1):
            target = ",".join(parts[:end])
            path, word = Path(os.path.abspath(os.path.expanduser(target))), target.lower()
            if word in (*BUILT_IN, "remote") and not _is_a_bot(path):
                return Spec(given, path, word, parts[end:])
            if target and os.path.exists(path):
                return Spec(given, path, "", parts[end:])
    return None


def names_built_in(text: str) -> bool:
    return bool((spec := read_spec(text)) and spec.word in BUILT_IN)


def _is_a_bot(path: Path) -> bool:
    marks = (file.name.lower() in ("bot.toml", "bot.py") for file in path.glob("*"))
    return os.path.isfile(path) or any(marks)


def find_bot(text: str, say: Callable[[str], None] = print) -> Bot:
    """From a `Spec`, or a command with an optional name. A folder is built if it has to be."""
    try:
        if spec := read_spec(text):
            bot = _from_spec(spec, say)
            return replace(bot, name=check_name(spec.name)) if spec.name else bot
        if named := re.fullmatch(r"([\w.+-]+)=(.+)", text, re.DOTALL):
            return replace(_from_command(named[2]), name=check_name(named[1]))
        return _from_command(text)
    except OSError as error:
        raise ArenaError(f"cannot use {error.filename}: {error.strerror}.") from None


def _from_spec(spec: Spec, say: Callable[[str], None]) -> Bot:
    _, path, word, settings = spec
    if word in BUILT_IN:
        if settings:
            raise UsageError(f"the built-in {word} has no parameters, so not {settings[0]}.")
        return built_in(word)
    if word == "remote":
        bot: Bot = Remote()
        given = read_params(settings)
    elif path.is_file() and path.name.lower() != "bot.toml":
        bot, given = from_file(path), read_params(settings)
    else:
        # pydantic is slow to load, and only a folder needs it.
        from zsir_arena.hosting.folder import from_folder
        from zsir_arena.hosting.manifest import MANIFEST, file_named, read_manifest

        folder = path if path.is_dir() else path.parent
        manifest, declared = read_manifest(folder), file_named(folder, MANIFEST)
        given = (
            read_declared_params(settings, manifest.params, declared)
            if declared
            else read_params(settings)
        )
        bot = from_folder(folder, manifest, say)
    return replace(bot, params=bot.params | given, given=given)


def built_in(name: str) -> Program:
    folder = Path(zsir.bots.__file__).parent
    sources = tuple(folder / f"{module}.py" for module in BUILT_IN[name])
    # -P keeps this folder's random.py from hiding the standard library's.
    command = (sys.executable, "-P", "-m", f"zsir.bots.{name}")
    return Program(name, command, folder, sources, content_hash(sources, folder), built_in=True)


def from_file(path: Path) -> Program:
    if path.suffix.lower() == ".py":
        command: tuple[str, ...] = (interpreter_for(path.parent), str(path))
    elif os.access(path, os.X_OK):
        command = (str(path),)
    else:
        raise ArenaError(
            f"{path.name} is not executable. Allow it ({join_command('chmod', '+x', path)}), "
            f'or quote the command that runs it, such as "node {path.name}".'
        )
    return _program(path.stem, command, path.parent, [path])


def _from_command(text: str) -> Program:
    try:
        command = split_command(text)
    except ValueError as error:
        raise UsageError(f"cannot read the command {text!r}: {str(error).lower()}.") from None
    if not command:
        raise UsageError(f"a bot cannot be empty. {_KINDS}")
    if not shutil.which(command[0]):
        raise ArenaError(_not_found(text, command))
    # Later arguments may be files that the bot writes, which must not count as its source.
    own = [command[0]] if Path(command[0]).parent != Path() or "/" in command[0] else []
    script = [word for word in command[1:] if os.path.isfile(word)][:1]
    files = [Path(word).absolute() for word in own + script]
    name = (files[-1] if files else Path(command[0])).stem
    return _program(name, tuple(command), Path.cwd(), files)


def _program(name: str, command: tuple[str, ...], folder: Path, files: list[Path]) -> Program:
    sources = set(files)
    for file in files:
        if file.suffix.lower() == ".py":
            sources |= with_imports(file)
    ordered = tuple(sorted(sources))
    return Program(tidy_name(name), command, folder, ordered, content_hash(ordered, folder))


def _not_found(text: str, command: list[str]) -> str:
    if len(command) > 1 and os.path.isfile(command[0]):
        return f"{command[0]} is not executable, so the bot {text!r} cannot start."
    known = [*BUILT_IN, "remote", *(path.name for path in Path().glob("*.py"))]
    close = difflib.get_close_matches(text.split(",")[0], known, n=1)
    hint = f"Did you mean {close[0]}?" if close else _KINDS
    lacking = f"no such file, and no program {command[0]!r}" if command[1:] else "no such file"
    return f"cannot find the bot {text!r}: there is {lacking}. {hint}"
