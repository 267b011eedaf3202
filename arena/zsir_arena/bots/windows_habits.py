"""Lets a bot that was made on Windows play: its scripts' line ends, and its files' letter case.

A hash must stay the same for a bot that could always play. So a `run` is adapted and its files are
left alone, and a build's script is rewritten only where no shell could have run it.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

_LARGEST_SCRIPT = 100_000
_SHELLS = ("sh", "bash", "dash")
_SOURCE_WITHOUT_CR = r'eval "$(tr -d "\r" < "$0")"'
_SHEBANG_WITH_CR = re.compile(rb"#!(.*\S.*)\r\n")
_SYNTAX_WITH_CR = re.compile(rb"(?m)(^[ \t]*(fi|done|esac)|; *(then|do))\r$")
_OPTION_WITH_CR = re.compile(rb"(?m)^set -\w+\r$")  # which ends any shell but bash
_SCRIPT_IN_COMMAND = re.compile(r"(?:^|[;&|])\s*(?:(?P<shell>(?:ba|da)?sh) +)?(?P<script>[\w./-]+)")


def as_on_disk(folder: Path, word: str) -> str:
    """Spell a command's word as the bot's file is spelt, if only Windows would find that file."""
    if not re.search(r"[./\\]", word) or os.path.isabs(word) or os.path.lexists(folder / word):
        return word
    found: list[str] = []
    for part in word.replace("\\", "/").split("/"):
        above = folder.joinpath(*found)
        if not os.path.isdir(above) or not _stays_in(folder, above):
            return word
        names = [".", *(path.name for path in above.iterdir())]
        same = [name for name in names if name.casefold() == part.casefold()]
        if part not in same and len(same) != 1:
            return word
        found.append(part if part in same else same[0])
    return "/".join(found)


def despite_crlf(folder: Path, command: tuple[str, ...]) -> tuple[str, ...]:
    """Give a command that does the same, though the script that it runs has CRLF line ends."""
    first, *rest = command
    if os.name == "posix" and (shebang := _SHEBANG_WITH_CR.match(_script(folder, first))):
        script = f"./{Path(folder, first).relative_to(folder)}"  # a sandbox has it elsewhere
        interpreted = [*os.fsdecode(shebang[1]).split(), script, *rest]
        first, *rest = interpreted
        if PurePosixPath(first).name == "env" and rest[0] in _SHELLS:
            first, *rest = rest
    options = [word for word in rest[:1] if re.fullmatch("-[eux]+", word)]
    words = rest[len(options) :]
    if PurePosixPath(first).name in _SHELLS and words and b"\r\n" in _script(folder, words[0]):
        return first, *options, "-c", _SOURCE_WITHOUT_CR, *words
    return first, *rest


def mended_build_scripts(build: str, files: Mapping[str, Path]) -> dict[str, bytes]:
    """Give the scripts of this build that CRLF line ends would stop, with LF in their place."""
    mended = {}
    for found in _SCRIPT_IN_COMMAND.finditer(build):
        name = PurePosixPath(found["script"]).as_posix()
        if name not in files or files[name].is_symlink():
            continue
        if not (found["shell"] or "/" in found["script"]):
            continue
        script = _script(files[name].parent, files[name].name)
        cannot_start = not found["shell"] and _SHEBANG_WITH_CR.match(script)
        ends_early = found["shell"] != "bash" and _OPTION_WITH_CR.search(script)
        if cannot_start or ends_early or _SYNTAX_WITH_CR.search(script):
            mended[name] = script.replace(b"\r\n", b"\n")
    return mended


def _script(folder: Path, name: str) -> bytes:
    """Read a file in the folder that may be a script. Any other gives no bytes."""
    path = folder / name
    if not os.path.isfile(path) or not path.is_relative_to(folder) or not _stays_in(folder, path):
        return b""
    if path.stat().st_size > _LARGEST_SCRIPT:
        return b""
    content = path.read_bytes()
    return b"" if b"\0" in content else content


def _stays_in(folder: Path, path: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())
