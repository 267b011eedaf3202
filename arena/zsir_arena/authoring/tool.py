"""The tool of `zsir debug --wrap`, such as gdb or valgrind, and its command for a bot."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from zsir_arena.authoring.shell_line import ASSIGNMENT, SHELLS, with_last_command_under
from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.notices import say
from zsir_arena.common.system import split_command

STDIN, STDOUT = "{stdin}", "{stdout}"
"""In a tool's words, these stand for the files that it must connect a stdio bot to."""

_GDB = re.compile(r"(.*-)?c?gdb(-multiarch|tui)?(\.exe)?")
_LLDB = re.compile(r"(rust-)?lldb(-\d+)?(\.exe)?")
_PYTHON = re.compile(r"python[\d.]*(\.exe)?")
_FOR_A_SHELL = re.compile(r"\d?[<>].*|&>.*|\|\|?|&&|;")
_VALGRINDS_FILE = re.compile(r"\w+\.out\.\d+.*|vgcore\.\d+")


@dataclass(frozen=True)
class Tool:
    name: str
    words: tuple[str, ...]

    @classmethod
    def read(cls, text: str) -> Self:
        try:
            words = split_command(text)
        except ValueError as error:
            raise UsageError(f"--wrap cannot be split into words: {str(error).lower()}.") from None
        if not words:
            raise UsageError('--wrap takes a command, such as "gdb --args" or valgrind.')
        for word in words:
            if _FOR_A_SHELL.fullmatch(word):
                raise UsageError(f"--wrap is run with no shell, so it cannot have {word}")
        if ASSIGNMENT.match(words[0]):
            return cls.read(f"env {text}")
        first = os.path.expanduser(words[0])  # Path would drop a leading ./
        if not (found := shutil.which(first)):
            why = "is not on the PATH" if Path(first).name == first else "is no executable file"
            raise ArenaError(f"--wrap cannot run {words[0]}, which {why}.")
        return cls(Path(first).name, (str(Path(found).absolute()), *map(_from_here, words[1:])))

    def fitted(self, stdio: bool) -> Self:
        """Add the words that a known tool needs to run a bot."""
        words, redirects = list(self.words), stdio and not self.redirects
        for place, word in enumerate(self.words):
            name, after = Path(word).name, place + 1
            if _GDB.fullmatch(name) and shutil.which(word):
                if redirects:
                    words[after:after] = "-ex", f"set exec-wrapper env <{STDIN} >{STDOUT}"
                if not {"--args", "-args"} & set(words):
                    words.append("--args")
                break
            if _LLDB.fullmatch(name) and shutil.which(word):
                if redirects:
                    words[after:after] = "-O", f"settings set target.input-path {STDIN}"
                    words[after:after] = "-O", f"settings set target.output-path {STDOUT}"
                if "--" not in words[after:]:
                    words.append("--")
                break
            if name == "perf" and words[after : after + 1] == ["record"]:
                # It would send its data down a stdio bot's stdout. A later -o overrides this.
                words[after + 1 : after + 1] = "-o", str(Path("perf.data").absolute())
                break
        return type(self)(self.name, tuple(words))

    @property
    def redirects(self) -> bool:
        """This is true if the tool connects a stdio bot itself, and so keeps the terminal."""
        return any(STDIN in word or STDOUT in word for word in self.words)

    def with_streams(self, stdin: str, stdout: str) -> Self:
        words = (word.replace(STDIN, stdin).replace(STDOUT, stdout) for word in self.words)
        return type(self)(self.name, tuple(words))

    def around(self, command: Sequence[str], folder: Path) -> list[str]:
        """Give the command that runs a bot under this tool.

        The tool goes before the bot's own program, and not before a shell that only starts it.
        """
        first, *rest = command
        name = Path(first).name
        if name == "env" and rest and not rest[0].startswith("-"):
            settings = 0
            while settings < len(rest) - 1 and ASSIGNMENT.match(rest[settings]):
                settings += 1
            return [first, *rest[:settings], *self.around(rest[settings:], folder)]
        if interpreter := _interpreter_of(folder / first, folder):
            return self.around([*interpreter, *command], folder)
        if name in SHELLS and (in_a_shell := self._in_a_shell(first, rest, folder)):
            return in_a_shell
        if _PYTHON.fullmatch(name) and _PYTHON.fullmatch(self.name):  # as in: python -m cProfile
            flags = 0
            while flags < len(rest) and rest[flags].startswith("-") and rest[flags] != "-m":
                flags += 1
            return [first, *rest[:flags], *self.words[1:], *rest[flags:]]
        return [*self.words, *command]

    def _in_a_shell(self, shell: str, arguments: list[str], folder: Path) -> list[str] | None:
        flags = []
        while arguments and re.fullmatch(r"-[a-z]+", arguments[0]):
            flag, *arguments = arguments
            flags.append(flag)
        if not arguments:
            return None
        if any("c" in flag for flag in flags):
            line, *arguments = arguments
        elif (folder / arguments[0]).is_file():
            line = os.fsdecode((folder / arguments[0]).read_bytes())
            flags.append("-c")
            if "BASH_SOURCE" in line and Path(folder, arguments[0]).parent != folder:
                return None  # as a line, it would not find its own folder
        else:
            return None
        wrapped = with_last_command_under(line, shlex.join(self.words))
        return [shell, *flags, wrapped, *arguments] if wrapped else None

    def bring_back_files(self, folder: Path, earlier: set[Path]) -> None:
        """Move what the tool wrote in the bot's folder to the current one, where it is expected."""
        named = {word.rpartition("=")[2] for word in self.words}
        if folder.resolve() == Path.cwd().resolve():
            return
        for file in sorted(set(folder.iterdir()) - earlier):
            is_named = file.name in named or (file.suffix[1:].isdecimal() and file.stem in named)
            is_the_tools = is_named or _VALGRINDS_FILE.fullmatch(file.name)
            if is_the_tools and not os.path.lexists(file.name):
                shutil.move(file, file.name)
                say(f"{self.name} wrote {file.name}")


def _from_here(word: str) -> str:
    """Make a file's path whole, since the tool runs in the bot's folder and not the current one."""
    option, equals, text = word.rpartition("=")
    path = Path(os.path.expanduser(text))  # Path raises for an unknown user
    # A plain word, such as gdb's "run", may be a file's name by chance.
    is_a_file = bool(path.suffix) and os.path.isfile(path)
    is_in_a_folder = "/" in text.rstrip("/") and os.path.isdir(path.parent)
    if (is_a_file or is_in_a_folder) and not text.startswith(("-", "/")):
        return f"{option}{equals}{path.absolute()}"
    return word


def _interpreter_of(script: Path, folder: Path) -> list[str]:
    """Give the words of the #! line of a bot's own script, as a debugger cannot load a script."""
    if not script.is_relative_to(folder) or not script.is_file():
        return []
    with script.open("rb") as file:
        line = file.readline(256)
    words = os.fsdecode(line[2:]).split() if line.startswith(b"#!") else []
    if words and Path(words[0]).name == "env":
        return [word for word in words[1:] if word != "-S"]
    return words
