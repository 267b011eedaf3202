"""The process that serves a ladder's pages. `process.py` starts it, and keeps it informed."""

import os
import socket
import sys
import threading
from contextlib import suppress

import trio

from zsir_arena.common.system import step_back
from zsir_arena.web.ladder_app import serve_ladder_pages
from zsir_arena.web.ladder_sites import LadderSites
from zsir_arena.workers.frames import read_frame


def main() -> None:
    step_back()
    with suppress(EOFError):  # the ladder ended before this had started
        ladder, descriptor, tls = read_frame(sys.stdin.buffer)
        sites = LadderSites(ladder)
        sites.take(read_frame(sys.stdin.buffer))
        threading.Thread(target=_listen, args=[sites], daemon=True).start()
        trio.run(serve_ladder_pages, sites, socket.socket(fileno=descriptor), tls)


def _listen(sites: LadderSites) -> None:
    with suppress(EOFError):
        while True:
            sites.take(read_frame(sys.stdin.buffer))
    os._exit(0)


if __name__ == "__main__":
    main()
