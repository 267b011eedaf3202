"""Puts a tool before the last command of a shell's line or script, which is taken to be the bot."""

import re

SHELLS = ("sh", "bash", "dash", "zsh")

_TOKEN = re.compile(
    r"""
    (?P<ignored> \#[^\n]* | \\\n )
    | (?P<separator> && | \|\| | [;\n] )
    | (?: \\. | '[^']*' | "(?:\\.|[^"\\])*" | \$\([^)]*\) | `[^`]*` | [<>]& | [^\s;&|()] )+
    | [&|()]
    """,
    re.VERBOSE | re.DOTALL,
)
ASSIGNMENT = re.compile(r"\w+=")
_NOT_A_SIMPLE_COMMAND = {"&", "|", "(", ")", "}", "fi", "done", "esac", "wait", "exit"}


def with_last_command_under(line: str, tool: str) -> str | None:
    """Give None unless the line ends with one simple command."""
    last: list[re.Match[str]] = []
    has_ended = False
    for token in _TOKEN.finditer(line):
        if token["separator"]:
            has_ended = True
        elif not token["ignored"]:
            last = [token] if has_ended else [*last, token]
            has_ended = False
    if "<<" in line or _NOT_A_SIMPLE_COMMAND & {token[0] for token in last}:
        return None
    command = [token for token in last if not ASSIGNMENT.match(token[0])]
    own = [token for token in command if token[0] not in ("exec", "env")]
    if not own or own[0][0].startswith("-"):
        return None
    start, program = command[0].start(), own[0].start()
    # Without exec, a Ctrl-C that is meant for a debugger would end the shell.
    starter = "" if command[0][0] == "exec" else "exec "
    return f"{line[:start]}{starter}{line[start:program]}{tool} {line[program:]}"
