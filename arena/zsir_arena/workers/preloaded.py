"""A process that has our modules loaded, and forks a copy of itself for each one that is to run.

Loading them takes half a second, and a fork a few milliseconds. `forking.py` is its client.

A request on stdin is a module's name, with descriptors: a socket for the new process alone, its
current folder, and then its files. Its environment and the files' numbers come on that socket.
Back go its id and then its exit status. They come from a parent of its own, so that no process
depends on this one once it has begun.
"""

import fcntl
import gc
import os
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module

from zsir_arena.workers.frames import frame, read_frame

_LONGEST_NAME = 200
_MOST_DESCRIPTORS = 16


def _serve(requests: socket.socket) -> Callable[[], None] | None:
    """In each new process, this gives the `main` that it is to run. In the server it gives None."""
    while True:
        name, descriptors, _, _ = socket.recv_fds(requests, _LONGEST_NAME, _MOST_DESCRIPTORS)
        if not name:
            return None
        main: Callable[[], None] = import_module(name.decode()).main
        gc.freeze()  # or a collection would copy every page that is shared
        if not os.fork():
            requests.close()
            _fork_and_watch(socket.socket(fileno=descriptors[0]), descriptors[1:])
            return main
        for descriptor in descriptors:
            os.close(descriptor)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _fork_and_watch(client: socket.socket, descriptors: Sequence[int]) -> None:
    """Return only in the new process. Its parent tells the client of it, and then ends."""
    with suppress(EOFError, ConnectionError), client:
        with client.makefile("rb") as file:
            environment, numbers = read_frame(file)
        pid = os.fork()
        if not pid:
            client.close()
            _take_over(environment, numbers, *descriptors)
            return
        for descriptor in descriptors:
            os.close(descriptor)
        client.sendall(frame(pid))
        _, status = os.waitpid(pid, 0)
        client.sendall(frame(os.waitstatus_to_exitcode(status)))
    os._exit(0)


def _take_over(environment: dict[str, str], numbers: list[int], folder: int, *files: int) -> None:
    """Become what a process that the client had started itself would be."""
    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    os.fchdir(folder)
    above_all = max(numbers) + 1
    moved = [fcntl.fcntl(given, fcntl.F_DUPFD, above_all) for given in files]
    for given in folder, *files:
        os.close(given)
    for descriptor, number in zip(moved, numbers, strict=True):
        os.dup2(descriptor, number)
        os.close(descriptor)
    gc.enable()


def _wait_for_all() -> None:
    """The time that they used then counts as the client's, as `time` shows it."""
    with suppress(ChildProcessError):
        while True:
            os.wait()


if __name__ == "__main__":
    gc.disable()
    os.chdir("/")  # it may outlive the folder that it was started in
    if main := _serve(socket.socket(fileno=0)):
        main()
    else:
        _wait_for_all()
        os._exit(0)
