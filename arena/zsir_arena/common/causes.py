"""Finds the line of a failed bot's output that says why it failed, and the cure if one is known."""

import re

from zsir_arena.common.text import printable

_LONGEST = 200
# The first kind that is there counts. Python ends with its error, and others begin with theirs.
_ERROR_LINES = (
    r"(?s:.*)^Traceback \(most recent call last\):\n(?:[ \t].*\n)+(\S.*)",
    r"^((?:Syntax|Indentation|Tab)Error: .*)",
    r"^thread .* panicked at .*\n(.+)",
    r"^((?:Exception in thread|panic:|fatal error:|\w*Error(?: \[\w+\])?:).*)",
    r"^(.*\b(?:error|ERROR)\b[\]:[].*)",
    r"^(\S+:\d+:\d+: .*)",
    r"^prlimit: (failed to execute .*)",
    r"^.*python[\d.]*: (can't open file .*)",
)
_PLACE = re.compile(r'(?m)^ +File "/?(?:.*/)?(.*)", line (\d+)')
# What a shell, or a program that it starts, says of a word that ends with a carriage return.
_CRLF = re.compile(
    r"(?m)(^|\r|\\r|\^M)['\u2019\"]?: "
    r"(\[Errno 2\] )?(No such file|(command )?not found|bad interpreter|invalid option)"
    r"|set: Illegal option -(\r|\\r)?$"
)
_CRLF_CURE = "a script has Windows line ends (CRLF), so save it with LF"
# Each finds the folders of an absolute path. The first two are those that hold the bot's own files.
_FOLDERS = {
    r"(?<![^\s'\"(=])(/|[A-Z]:\\)[^\n'\":]{0,300}?builds[/\\]+[0-9a-f]+-\w+-\d+[/\\]+bot[/\\]+": "",
    r"(?<![^\s'\"(=])/bot/": "",
    r"(?<=['\"(])/[^\n'\"()/]{1,99}/[^\n'\"()]{1,300}/": "…/",
    r"(?<![^\s=])(/[^\s/]{1,99}( [^\s/:]{1,40}){0,2}(?=/)){2,40}/": "…/",
}
_CURES = {
    r"No module named '(msvcrt|winreg|winsound|win32\w+)'": "that module is only on Windows",
    r"No module named": "hand that module in with the bot, or list its package in requirements.txt",
    r"Exec format error": "it was built for another system, so hand in its source with a build",
    r"No such file or directory|ENOENT": "hand that file in, and name it from the bot's own "
    "folder, with / and the same letter case",
    r"Read-only file system|Permission denied": "write only in the bot's own folder or in /tmp",
    r"No space left on device": "write less, as its scratch space is small",
    r"Network is unreachable|name resolution": "there is no network, so hand in what it fetches",
    r"^EOFError: EOF when reading": "there is no keyboard, so take input() out",
    r"^UnicodeDecodeError": "give open() the file's encoding",
    r"^SyntaxError: .*(Non-UTF-8|unicode error|null bytes)": "save that file as UTF-8",
}


def without_folders(text: str) -> str:
    """Shorten absolute paths to their files' names, since the folders are the organiser's."""
    for folders, instead in _FOLDERS.items():
        text = re.sub(folders, instead, text)
    return text


def cause_in(output: str) -> str:
    """Give the error that the output shows, if any. It is the bot's own text, and so is private."""
    output = output[-8000:].replace("\r\n", "\n")
    for pattern in _ERROR_LINES:
        if found := re.search(pattern, output, re.MULTILINE):
            cause = _shown(found[1]).rstrip(".")
            places = _PLACE.findall(output[: found.start(1)])
            place = " ({}, line {})".format(*places[-1])[:100] if places else ""
            return cause + place + _cure(cause, output)
    return ""


def _shown(line: str) -> str:
    return printable(without_folders(line.strip()[:8000])[:_LONGEST])


def _cure(cause: str, output: str) -> str:
    """Give the known cure with a semicolon before it, or else nothing."""
    cure = next((cure for sign, cure in _CURES.items() if re.search(sign, cause)), "")
    if _CRLF.search(output[-8000:]):
        cure = _CRLF_CURE
    return f"; {cure}" if cure else ""


def error_line(output: str) -> str:
    """Give the cause that the output shows, or else its last line."""
    return cause_in(output) or _last_line(output)


def last_line_with_cure(output: str) -> str:
    """Give the last line of an output that shows no cause, with the cure if one is known."""
    last = _last_line(output)
    return last + _cure("", output) if last else ""


def _last_line(output: str) -> str:
    return _shown(output.strip().rpartition("\n")[2])
