"""The fork server: a Python that loads the SDK once, and is copied for each start of a Python bot.

It runs as a script in a sandbox that shows the system and nothing of any bot, so it imports none
of the arena. Each copy makes the rest of a sandbox for itself: all that must not be shared.

    the server          is handed a socket, forks, and never reads what is said on that socket
    a first copy        reads the `Start`, makes the namespaces, forks, and exits
    the sandbox's init  mounts the bot's folders, gives up all rights, forks, and waits
    the bot             says that it is there, and runs once the arena has answered

So the server's memory, which every bot begins with, holds nothing of an entrant's. If any step
fails, the socket closes, and none of the bot's code has run.
"""

# Every bot would get a copy of pathlib.
# ruff: noqa: PTH102, PTH115, PTH118, PTH120, PTH123, PTH208, PTH211

import builtins
import ctypes
import fcntl
import gc
import json
import os
import pickle
import resource
import runpy
import signal
import socket
import struct
import sys
from contextlib import suppress
from types import ModuleType
from typing import NamedTuple, NoReturn

import zsir

HERE = b"here"
LONGEST_MESSAGE = 128 * 1024
_MOST_DESCRIPTORS = 253  # in one message, by the kernel's rule

_NEW_USER = 0x10000000
_NEW_MOUNTS, _NEW_HOST, _NEW_IPC = 0x00020000, 0x04000000, 0x08000000
_NEW_PROCESSES, _NEW_NETWORK = 0x20000000, 0x40000000
_NO_SUID, _NO_DEVICES, _NO_PROGRAMS, _BIND, _RECURSIVE = 2, 4, 8, 4096, 16384
_SET_DUMPABLE, _SET_SECCOMP, _DROP_FROM_BOUNDS, _SECCOMP_FILTER = 4, 22, 24, 2
_CAPABILITIES_VERSION = 0x20080522
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
_NO_WORD_OF_STOPS = 1  # SA_NOCLDSTOP

_libc = ctypes.CDLL(None, use_errno=True)


class Start(NamedTuple):
    """This describes one bot's start. With it come its output's pipe, and then its open files."""

    arguments: list[str]
    """These follow the interpreter in the bot's command."""
    environment: dict[str, str]
    """These are added to the server's variables."""
    sockets: str
    """This folder has the bot's sockets. It is mounted over its parent, which has other bots'."""
    scratch: dict[str, str]
    """Each of these folders gets a file system in memory, with these options."""
    own_folder: str
    folders: list[str]
    files: list[str]
    user: int | None
    """Under root, the bot becomes this user. Otherwise it gets a user namespace."""
    rlimits: dict[str, int]
    seccomp: bytes


def _serve() -> Start:
    """Fork for each socket that comes on stdin. This returns only in a bot's own process."""
    requests = socket.socket(fileno=os.dup(0))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    requests.send(" ".join({name.partition(".")[0] for name in sys.modules}).encode())
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.freeze()  # or each bot's first collection would copy all of this memory
    while channels := socket.recv_fds(requests, 1, 1)[1]:
        # If a fork fails, the server must live on, since its other bots would end with it.
        with socket.socket(fileno=channels[0]) as channel, suppress(OSError):
            if not os.fork():
                requests.close()
                try:
                    return _enter_a_sandbox(channel)
                except BaseException:
                    os._exit(1)
    os._exit(0)


def _enter_a_sandbox(channel: socket.socket) -> Start:
    message, (output, *files), _, _ = socket.recv_fds(channel, LONGEST_MESSAGE, _MOST_DESCRIPTORS)
    start = Start(*pickle.loads(message))
    _make_namespaces(start.user is None)
    if os.fork():
        os._exit(0)
    _mount_all(start)
    _fill_own_folder(start, files)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    for name, most in start.rlimits.items():
        resource.setrlimit(getattr(resource, f"RLIMIT_{name.upper()}"), (most, most))
    _give_up_rights(start.user)
    # Init is told of a child's exit, but not of each pause, which would wake it twice a move.
    _call("sigaction", signal.SIGCHLD, struct.pack("P128xiP", 0, _NO_WORD_OF_STOPS, 0), None)
    blocked_before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD, signal.SIGINT})
    os.setsid()
    if bot := os.fork():
        os.close(output)
        _restrict_calls(start.seccomp)
        _be_init(bot, channel)
    os.setpgid(0, 0)
    _restrict_calls(start.seccomp)
    _prctl(_SET_DUMPABLE, 1)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, blocked_before)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    channel.send(HERE)  # the kernel adds this process's id, as the arena knows it
    if not channel.recv(1):
        raise EOFError
    return start


def _make_namespaces(as_a_user: bool) -> None:
    """The next child is the first process in them."""
    user, group = os.getuid(), os.getgid()
    kinds = _NEW_MOUNTS | _NEW_HOST | _NEW_IPC | _NEW_PROCESSES | _NEW_NETWORK
    _call("unshare", kinds | _NEW_USER if as_a_user else kinds)
    if as_a_user:
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            file = os.open(f"/proc/self/{name}", os.O_WRONLY)
            os.write(file, text.encode())
            os.close(file)


def _mount_all(start: Start) -> None:
    """bubblewrap has left no mount shared, so these show in no other namespace."""
    _mount(start.sockets, start.sockets.rpartition("/")[0], "", _BIND)
    _mount("proc", "/proc", "proc", _NO_SUID | _NO_DEVICES | _NO_PROGRAMS)
    terminals = "newinstance,ptmxmode=0666,mode=620"
    _mount("devpts", "/dev/pts", "devpts", _NO_SUID | _NO_PROGRAMS, terminals)
    for folder, options in start.scratch.items():
        _mount_scratch(folder, options)
    os.chdir(start.own_folder)


def _mount_scratch(folder: str, options: str) -> None:
    """What the server is shown in that folder stays there, and stays read-only."""
    os.chdir(folder)  # so that a bare name still leads to what is about to be covered
    _mount("tmpfs", folder, "tmpfs", _NO_SUID | _NO_DEVICES, options)
    for name in os.listdir():
        place = f"{folder}/{name}"
        if os.path.islink(name):
            os.symlink(os.readlink(name), place)
        else:
            make = os.mkdir if os.path.isdir(name) else os.mknod
            make(place)
            _mount(name, place, "", _BIND | _RECURSIVE)


def _fill_own_folder(start: Start, originals: list[int]) -> None:
    usual_mask = os.umask(0)
    for folder in start.folders:
        os.mkdir(folder, 0o777)
    for file, original in zip(start.files, originals, strict=True):
        copy = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o777)
        # The original's position must not move: if a later step fails, bubblewrap reads from there.
        copied = 0
        while sent := os.sendfile(copy, original, copied, 2**30):
            copied += sent
        os.close(copy)
        os.close(original)
    os.umask(usual_mask)


def _give_up_rights(user: int | None) -> None:
    """bubblewrap has already seen to it that no program can give them back."""
    for capability in range(64):
        with suppress(OSError):  # the kernel knows fewer
            _prctl(_DROP_FROM_BOUNDS, capability)
    if user is not None:
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
    _call("capset", struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24))
    _prctl(
        _SET_DUMPABLE, 0
    )  # so that the bot cannot write in the memory of init, which never pauses


def _restrict_calls(rules: bytes) -> None:
    steps = ctypes.create_string_buffer(rules)
    program = ctypes.create_string_buffer(
        struct.pack("HP", len(rules) // 8, ctypes.addressof(steps))
    )
    _prctl(_SET_SECCOMP, _SECCOMP_FILTER, ctypes.addressof(program))


def _be_init(bot: int, channel: socket.socket) -> NoReturn:
    """Collect orphans until the bot exits, and then tell the arena its status.

    The bot itself is not collected, so its id stays its own while the arena may still signal it.
    """
    while True:
        ended = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT | os.WNOHANG)
        if not ended:
            signal.sigwait({signal.SIGCHLD})
        elif ended.si_pid != bot:
            os.waitpid(ended.si_pid, 0)
        else:
            status = ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status
            channel.send(str(status).encode())
            channel.recv(1)
            os._exit(0)


def _mount(source: str, target: str, kind: str, flags: int, options: str = "") -> None:
    names = map(os.fsencode, (source, target, kind))
    _call("mount", *names, ctypes.c_ulong(flags), options.encode())


def _prctl(option: int, first: int, second: int = 0) -> None:
    _call("prctl", option, *map(ctypes.c_ulong, (first, second, 0, 0)))


def _call(function: str, *arguments: object) -> None:
    if getattr(_libc, function)(*arguments):
        raise OSError(ctypes.get_errno(), function)


def _run(start: Start) -> None:
    """Do what the interpreter would have done with the bot's command."""
    os.environ.update(start.environment)
    zsir.params.update(json.loads(os.environ["ZSIR_PARAMS"]))
    sys.orig_argv[1:] = start.arguments
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__builtins__=builtins, __annotations__={})
    del sys.path[0]
    match start.arguments:
        case ["-P", "-m", module]:
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_]:
            sys.argv[:] = start.arguments
            sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
            path = os.fsencode(os.path.join(start.own_folder, script))
            _libc.fopen.restype = ctypes.c_void_p
            source = ctypes.c_void_p(_libc.fopen(path, b"rb"))
            # The interpreter runs a script with this, so a traceback is word for word the same.
            if ctypes.pythonapi.PyRun_SimpleFileExFlags(source, path, 1, None):
                sys.exit(1)


if __name__ == "__main__":
    _run(_serve())
