"""Keeps a sandboxed program from learning where on the machine its folders are.

/proc/self/mountinfo gives the path that each folder was mounted from, and /proc/1/cmdline gives
bubblewrap's arguments. A folder that is first covered by an overlay of itself shows no such path.
"""

import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from zsir_arena.common.system import probe

# Its arguments are an empty folder, the folders to cover, "--", and the command.
_COVER = """
empty=$1
while shift && [ "$1" != -- ]; do
    (cd "$1" && mount -n -t overlay -o "ro,lowerdir=.:$empty" overlay .) || exit
done
shift
exec "$@"
"""
_COVERS_ON_DISK: dict[int, bool] = {}


def covering(folders: Sequence[Path], held: ExitStack) -> list[str]:
    """Give the words to put before a command, for it to see these folders covered.

    A folder stays bare on a system that cannot cover it. `held` must outlast the command.
    """
    if not folders:
        return []
    empty = held.enter_context(tempfile.TemporaryDirectory())  # an overlay needs a second layer
    coverable = []
    for folder in folders:
        disk = folder.stat().st_dev
        if disk not in _COVERS_ON_DISK:
            _COVERS_ON_DISK[disk] = _works([*_words([folder], empty), "true"])
        if _COVERS_ON_DISK[disk]:
            coverable.append(folder)
    return _words(coverable, empty) if coverable else []


def _words(folders: Sequence[Path], empty: str) -> list[str]:
    cover = ["sh", "-c", _COVER, "sh", empty, *map(str, folders), "--"]
    if os.geteuid() == 0:
        return ["unshare", "--mount", *cover]
    # bubblewrap refuses to start with the capabilities that mounting needs.
    without_capabilities = ["setpriv", "--inh-caps=-all", "--ambient-caps=-all"]
    return [
        "unshare",
        "--mount",
        "--map-current-user",
        "--keep-caps",
        *cover,
        *without_capabilities,
    ]


def _works(command: list[str]) -> bool:
    try:
        return probe(*command).returncode == 0
    except OSError:
        return False


def as_descriptor(arguments: Sequence[str], held: ExitStack) -> int:
    """Put these arguments of bubblewrap's into an open file, for its option --args."""
    file = held.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    file.write(b"".join(os.fsencode(word) + b"\0" for word in arguments))
    file.seek(0)
    return file.fileno()
