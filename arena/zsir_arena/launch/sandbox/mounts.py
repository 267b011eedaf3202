"""bubblewrap's command line: what a sandbox mounts, its limits and its environment."""

import os
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from zsir_arena.launch.sandbox.toolchains import Visible

MIB = 1024 * 1024
BOT_FOLDER = "/bot"
SOCKET_FOLDER = "/run/zsir"
SCRATCH_FOLDERS = "/tmp", "/dev/shm"
MARK = "/.sandbox"
"""This folder exists only once everything is mounted."""


@dataclass(frozen=True)
class Limits:
    memory: int = 1024 * MIB
    """All of a bot's processes together may use this many bytes."""
    scratch: int = 64 * MIB
    threads: int = 256
    """Each process counts as a thread too."""
    open_files: int = 256
    one_group: bool = True
    """Its processes cannot leave their group, so that one signal pauses them all."""

    def for_each_process(self) -> dict[str, int]:
        """Give the limits that the kernel holds a process to, by their names in prlimit."""
        # The tree's memory is watched from outside. This only stops one process from outrunning
        # that: it counts memory that is merely reserved, as the JVM and thread stacks do freely.
        reserved = 2 * self.memory + 8 * MIB * self.threads
        return {"nproc": self.threads, "nofile": self.open_files, "core": 0, "data": reserved}


def bwrap_arguments(visible: Visible, limits: Limits, mounts: Sequence[str]) -> list[str]:
    """Give bubblewrap's arguments, up to where the program's own begin."""
    rlimits = [f"--{name}={most}" for name, most in limits.for_each_process().items()]
    return [*_layout(visible, limits, mounts), *_as_a_user(), "prlimit", *rlimits, "--"]


def fork_server_arguments(visible: Visible, limits: Limits, mounts: Sequence[str]) -> list[str]:
    """Do the same for the fork server, whose copies need some rights to finish their sandboxes."""
    needed = "sys_admin", "net_admin", "setuid", "setgid", "setpcap"
    # Its bots are shown what lies in these, such as a Python in /tmp, and must not meet there.
    sealed = [word for scratch in SCRATCH_FOLDERS for word in ("--remount-ro", scratch)]
    return [*_layout(visible, limits, [*mounts, *sealed]), *_as_a_user(needed)]


def _layout(visible: Visible, limits: Limits, mounts: Sequence[str]) -> list[str]:
    words = ["--die-with-parent", "--hostname", "sandbox"]
    words += [f"--unshare-{kind}" for kind in ("pid", "net", "ipc", "uts", "cgroup-try")]
    if limits.one_group:
        words += ["--new-session"]  # a group without bubblewrap's outer process
    words += ["--proc", "/proc", "--dev", "/dev"]
    for scratch in SCRATCH_FOLDERS:
        words += writable(scratch, limits.scratch)
    for path in visible.paths:
        words += read_only(path, path)
    for stub in visible.stubs:
        if stub.is_symlink():
            words += [*_parents(stub), "--symlink", str(stub.readlink()), str(stub)]
        else:
            words += ["--perms", "755", "--dir", str(stub)]
    words += [*mounts, "--dir", MARK, "--remount-ro", "/dev", "--remount-ro", "/"]
    return [*words, "--chdir", BOT_FOLDER, "--cap-drop", "ALL"]


def _as_a_user(capabilities: Sequence[str] = ()) -> list[str]:
    """The program keeps these capabilities under root. Others have them in namespaces they make."""
    user = spare_user()
    if user is None:
        return ["--unshare-user"]
    words = []
    for needed in {"setuid", "setgid", *capabilities}:
        words += ["--cap-add", f"CAP_{needed.upper()}"]
    words += ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
    kept = ",".join(["-all", *(f"+{capability}" for capability in capabilities)])
    return [*words, f"--inh-caps={kept}", f"--ambient-caps={kept}", "--"]


def writable(inside: str, size: int, mode: str = "1777") -> list[str]:
    return ["--perms", mode, "--size", str(size), "--tmpfs", inside]


def read_only(outside: Path, inside: Path | str) -> list[str]:
    return [*_parents(Path(inside)), "--ro-bind", str(outside), str(inside)]


def _parents(path: Path) -> list[str]:
    """Make a path's parent folders readable. By itself, bubblewrap would let only root in."""
    return ["--perms", "755", "--dir", str(path.parent)]


def spare_user() -> int | None:
    """Under root, choose a user id that nobody has, since processes are counted by user.

    Root itself ignores the limit on processes, even inside a user namespace.
    """
    if os.geteuid():
        return None
    ranges = [line.split() for line in Path("/proc/self/uid_map").read_text().splitlines()]
    if max(int(first) + int(size) for first, _, size in ranges) > 2**31:
        return 2**30 + secrets.randbelow(2**28)
    return 40_000 + secrets.randbelow(20_000)  # a container with 65,536 ids


def environment(visible: Visible, limits: Limits, cores: int) -> dict[str, str]:
    """Give a bot's variables, with none of the organiser's.

    Runtimes are told how much room they have, since they would otherwise go by the size of the
    whole machine.
    """
    mib = limits.memory // MIB
    return {
        "PATH": visible.search_path,
        "HOME": "/tmp",
        "USER": "bot",
        "LANG": "C.UTF-8",
        "PYTHONUNBUFFERED": "1",
        **({"PYTHONUSERBASE": visible.user_base} if visible.user_base else {}),
        "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={mib}m -XX:MaxRAMPercentage=60 -Duser.home=/tmp",
        "NODE_OPTIONS": f"--max-old-space-size={mib * 3 // 4}",
        "GOMEMLIMIT": f"{mib * 3 // 4}MiB",
        "OMP_NUM_THREADS": str(cores),
        # Fail at once rather than after minutes of retries.
        "CARGO_NET_OFFLINE": "true",
        "GOPROXY": "off",
        "GOTOOLCHAIN": "local",
        "npm_config_offline": "true",
    }
