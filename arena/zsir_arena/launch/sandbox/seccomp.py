"""The system calls that a sandbox refuses, as the classic BPF program that bubblewrap loads."""

import errno
import platform
import struct

from zsir_arena.common.errors import ArenaError

_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # column below, audit id

# Each with its number on x86-64 and on ARM.
_FORBIDDEN = {
    "sched_setaffinity": (203, 122),  # it must stay on its own cores
    "unshare": (272, 97),
    "ptrace": (101, 117),
}
_LEAVING_THE_GROUP = {"setsid": (112, 157), "setpgid": (109, 154)}
# Programs fall back on something else when these seem to be missing.
_ABSENT = {
    # They hold memory that belongs to no process.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # They reach much of the kernel, and no bot needs them.
    "io_uring_setup": (425, 425),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "clone3": (435, 435),  # whose flags a filter cannot read
}
_CLONE, _NEW_USER_NAMESPACE = (56, 220), 0x10000000
_SOCKET, _VM_SOCKETS = (41, 198), 40  # which lead out of any network namespace
_X32_CALLS = 0x40000000

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16  # offsets in seccomp_data
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000


def _step(code: int, value: int, skip_if: int = 0, skip_unless: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if, skip_unless, value)


def _fail_if(test: int, value: int, error: int) -> bytes:
    return _step(test, value, skip_unless=1) + _step(_RETURN, _FAIL | error)


def seccomp_filter(one_group: bool) -> bytes:
    if platform.machine() not in _MACHINES:
        raise ArenaError(f"the sandbox runs on x86-64 and ARM64, not {platform.machine()}.")
    column, architecture = _MACHINES[platform.machine()]
    forbidden = _FORBIDDEN | (_LEAVING_THE_GROUP if one_group else {})
    steps = [
        _step(_LOAD, _ARCHITECTURE),
        _step(_IF_EQUAL, architecture, skip_if=1),
        _step(_RETURN, _FAIL | errno.ENOSYS),
        _step(_LOAD, _NUMBER),
        _fail_if(_IF_AT_LEAST, _X32_CALLS, errno.ENOSYS),
        *(_fail_if(_IF_EQUAL, call[column], errno.EPERM) for call in forbidden.values()),
        *(_fail_if(_IF_EQUAL, call[column], errno.ENOSYS) for call in _ABSENT.values()),
    ]
    for call, test, value in (
        (_CLONE, _IF_ANY_BIT, _NEW_USER_NAMESPACE),
        (_SOCKET, _IF_EQUAL, _VM_SOCKETS),
    ):
        steps += [
            _step(_IF_EQUAL, call[column], skip_unless=4),
            _step(_LOAD, _FIRST_ARGUMENT),
            _fail_if(test, value, errno.EPERM),
            _step(_RETURN, _ALLOW),
        ]
    return b"".join([*steps, _step(_RETURN, _ALLOW)])
