"""Holds all that differs between Linux, macOS and Windows: processes, cores, paths and commands."""

import ctypes
import io
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

# A bot gets a process group of its own, so that the terminal's Ctrl-C reaches the arena alone.
if sys.platform == "win32":
    OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
else:
    import fcntl
    import resource

    OWN_GROUP: dict[str, Any] = {"start_new_session": True}
    STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

WIDE_PIPE = 512 * 1024
_NICENESS = 5
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_CMD = ("cmd", "/s", "/c")  # with /s, it takes off the outer quotes and leaves all the others
HAS_SOCKET_FILES = sys.platform != "win32"
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
"""Without these variables, a fit of ratings would spread over the cores that bots think on."""


def cores() -> int:
    """Count the cores that this process may use, which in a container is fewer than it sees."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    return max(1, min([len(os.sched_getaffinity(0)), *_cpu_quotas()]))


def _cpu_quotas() -> Iterator[int]:
    """Yield the CPU limits of this process's control group and those above it, in whole cores."""
    groups = {_CGROUPS}
    with suppress(OSError):
        for line in os.fsdecode(_OWN_CGROUPS.read_bytes()).splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):  # version 2 names none
                own = Path(name.lstrip("/"))
                groups.update(_CGROUPS / controllers / group for group in (own, *own.parents))
    for group in groups:
        for files in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:
            with suppress(OSError, ValueError):  # no such file, or a quota of "max"
                words = " ".join((group / file).read_text() for file in files).split()
                quota, period = map(int, words)
                if quota > 0:
                    yield quota // period


def restart_in_utf8() -> None:
    """Start this command again in Python's UTF-8 mode, if the locale has another encoding.

    Names go into files' names and commands, where such an encoding lacks most letters.
    """
    if sys.getfilesystemencoding() != "utf-8" and os.environ.get("PYTHONUTF8") != "1":
        arguments = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, arguments, {**os.environ, "PYTHONUTF8": "1"})


def raise_file_limit() -> None:
    """Allow more open files, since each bot needs a few and the usual limit is 256 or 1,024."""
    if sys.platform != "win32":
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 65_536 if sys.platform == "linux" else 10_240
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, wanted)), hard))


def signal_group(leader: int, *, kill: bool) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL if kill else signal.SIGTERM)


class Exit(NamedTuple):
    """Says how a process ended. As text, it completes a sentence that begins with a bot's name."""

    status: int
    """The status is negative if a signal ended the process."""
    stopped_for: str = ""
    """This names the limit that the process broke, if the sandbox ended it."""

    @property
    def clean(self) -> bool:
        return not self.status and not self.stopped_for

    def __str__(self) -> str:
        if self.stopped_for:
            return f"was stopped for {self.stopped_for}"
        if self.status >= 0:
            return f"exited with status {self.status}"
        with suppress(ValueError):
            return f"was killed by {signal.Signals(-self.status).name}"
        return f"was killed by signal {-self.status}"


def split_command(command: str) -> list[str]:
    """Split a command into its words. Raise `ValueError` for a quote that is not closed."""
    return shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)


def is_own_program(word: str) -> bool:
    """Say whether a command's first word is a file of the bot's, and not a tool such as python."""
    name = Path(word).name
    on_the_path = shutil.which(name)
    is_tool = re.fullmatch(r"python[\d.]*(\.exe)?", name) or (
        on_the_path and Path(on_the_path).resolve() == Path(word).resolve()
    )
    return name != word and not is_tool


def make_link(link: Path, target: Path) -> None:
    """Make a link to a file or a folder. A relative target starts from the link's own folder."""
    whole = link.parent / target
    try:
        link.symlink_to(target, target_is_directory=whole.is_dir())
    except OSError:
        if sys.platform != "win32":
            raise
        # Windows lets few users make symbolic links, but anybody these two kinds.
        if whole.is_dir():
            probe("cmd", "/c", "mklink", "/J", link, whole)
        else:
            link.hardlink_to(whole)


def widen(pipe: int) -> None:
    """Let this pipe hold a burst of messages, if the system allows, so that its writer goes on."""
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, WIDE_PIPE)


def stdio_pipes() -> tuple[tuple[int, int], Any, Any]:
    """Return a bot's stdin and stdout, and non-blocking raw files for the arena's two ends."""
    (bot_in, ours_out), (ours_in, bot_out) = os.pipe(), os.pipe()
    ours: list[Any] = [io.FileIO(ours_in, "r"), io.FileIO(ours_out, "w")]
    if sys.platform == "win32":  # where only sockets can be waited for
        return (bot_in, bot_out), _through_a_socket(ours[0]), _through_a_socket(ours[1])
    widen(ours_out)
    os.set_blocking(ours_in, False)
    os.set_blocking(ours_out, False)
    return (bot_in, bot_out), ours[0], ours[1]


def _through_a_socket(pipe: io.FileIO) -> Any:
    def copy() -> None:
        with suppress(OSError), pipe, far, far.makefile("rwb", 0) as stream:
            source, target = (pipe, stream) if pipe.readable() else (stream, pipe)
            while chunk := source.read(65_536):
                while chunk:
                    chunk = chunk[target.write(chunk) :]

    near, far = socket.socketpair()
    near.setblocking(False)
    threading.Thread(target=copy, daemon=True).start()
    with near:  # it stays open until the file is closed
        return near.makefile("rwb", 0)


def join_command(*words: str | Path) -> str:
    """Join words into a command that the user can paste into this system's shell."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return join([str(word) for word in words])


def as_arguments(words: Iterable[str]) -> list[str]:
    """Return words for the end of a command, after "--" if one could be taken for an option."""
    listed = list(words)
    return ["--", *listed] if any(word.startswith("-") for word in listed) else listed


def probe(*command: str | Path, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    """Run a brief command to learn from it. Ctrl-C must not make it seem to have failed."""
    return subprocess.run(
        command, input="", cwd=folder, capture_output=True, errors="replace", **OWN_GROUP
    )


def python_in(environment: Path) -> Path:
    if sys.platform != "win32":
        return environment / "bin" / "python"
    in_venv = environment / "Scripts" / "python.exe"
    return in_venv if in_venv.exists() else environment / "python.exe"


def shell(command: str) -> tuple[str, ...]:
    return (*_CMD, command) if sys.platform == "win32" else ("sh", "-c", command)


def as_launched(command: Sequence[str]) -> Sequence[str] | str:
    """Return a command in the form that `subprocess` needs to start it as it was written."""
    if sys.platform == "win32":
        if tuple(command[:-1]) == _CMD:  # in a list its quotes would get backslashes
            return f'{" ".join(_CMD)} "{command[-1]}"'
        if Path(command[0]).name == command[0]:  # Windows looks only for an .exe, but npm is a .cmd
            return [shutil.which(command[0]) or command[0], *command[1:]]
    return command


def relative_path(path: Path) -> str:
    """Return a path from the current folder, or the whole path if it is on another drive."""
    try:
        return os.path.relpath(path)
    except ValueError:
        return str(path)


def share_cores(shares: int) -> list[tuple[int, ...]]:
    """Divide the cores into equal sets that do not overlap: `shares` of them, or one a core."""
    if sys.platform != "linux":
        return [()] * min(shares, cores())
    own, shares = sorted(os.sched_getaffinity(0)), min(shares, cores())
    each = len(own) // shares
    return [tuple(own[share * each : (share + 1) * each]) for share in range(shares)]


def keep_to_cores(own: tuple[int, ...]) -> None:
    if sys.platform == "linux" and own:
        os.sched_setaffinity(0, own)


def is_kept_to_one_core() -> bool:
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) == 1


def move_to_core(place: int) -> None:
    """Move this thread to one core, but leave it and whatever it starts free to use them all."""
    if sys.platform == "linux":
        own = os.sched_getaffinity(0)
        os.sched_setaffinity(0, [sorted(own)[place % len(own)]])
        os.sched_setaffinity(0, own)


def flush_to_disk(folder: Path) -> None:
    """Flush a folder's files, so that a power cut cannot leave a finished build with empty ones."""
    if sys.platform != "win32":
        for parent, _, files in os.walk(folder):
            for path in (Path(parent, name) for name in files):
                if not path.is_symlink():
                    with path.open("rb") as file:
                        os.fsync(file.fileno())


def hide_own_environment() -> None:
    """Stop the user's other processes from reading this one's environment in Linux's /proc."""
    if sys.platform == "linux":
        set_dumpable = 4
        ctypes.CDLL(None).prctl(set_dumpable, 0, 0, 0, 0)


def step_back() -> None:
    """Lower this process's priority, so that bots and referees go first when cores are short."""
    if sys.platform != "win32":
        os.nice(_NICENESS)
        with suppress(OSError):  # Linux may share time by session first, and it has its own
            Path("/proc/self/autogroup").write_text(str(_NICENESS))
