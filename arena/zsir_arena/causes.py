"""Finds the line of a failed bot's output that says why it failed, and the cure if one is known."""

import re

from zsir_arena.text import printable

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
)
_PLACE = re.compile(r'(?m)^ +File "/?(?:.*/)?(.*)", line (\d+)')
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
# By how the arena's own words begin.
_KINDS = {
    ("did not build", "was not built"): "did not build",
    ("did not start", "could not be started"): "did not start",
    ("failed the check",): "failed a check",
    ("forfeited",): "kept forfeiting",
    ("hung",): "hung between matches",
    ("not handed in", "there is no"): "not handed in",
}


def cause_in(output: str) -> str:
    """Empty if the output shows none. It is the bot's own text, and so is private."""
    output = output[-8000:].replace("\r\n", "\n")
    for pattern in _ERROR_LINES:
        if found := re.search(pattern, output, re.MULTILINE):
            cause = printable(found[1].strip()[:_LONGEST]).rstrip(".")
            places = _PLACE.findall(output[: found.start(1)])
            cure = next((cure for sign, cure in _CURES.items() if re.search(sign, cause)), "")
            return (
                cause
                + (" ({}, line {})".format(*places[-1])[:100] if places else "")
                + f"; {cure}" * bool(cure)
            )
    return ""


def error_line(output: str) -> str:
    """Its cause, or else its last line."""
    return cause_in(output) or printable(output.strip().rpartition("\n")[2].strip()[:_LONGEST])


def with_cause(trouble: str, output: str) -> str:
    """With no error in the output, its last line stands in, marked as no more than that."""
    if cause := cause_in(output):
        return f"{trouble}: {cause}"
    if "did not start: it exited with status 0" in trouble:
        return f"{trouble}, without playing; in Python, end the file with zsir.run(act)"
    return f"{trouble}; its last line was: {last}" if (last := error_line(output)) else trouble


def kind_of_failure(failure: str) -> str:
    """What may be said of it in public."""
    return next(
        (kind for start, kind in _KINDS.items() if failure.startswith(start)), "files unusable"
    )
