"""Serves a ladder's pages from a process of their own, so that no visitor delays the referee."""

import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import trio

from zsir_arena.common.system import step_back
from zsir_arena.ladder.for_pages import ForPages, Live
from zsir_arena.transport.address import Tls
from zsir_arena.workers.frames import frame, read_frame, start_module

_UPDATE_SECONDS = 0.5


async def run_site_apart(
    ladder: ForPages, server: socket.socket, tls: Tls | None, live: Callable[[], Live]
) -> None:
    """Keep the pages' process running."""
    while True:
        process = await start_module(__name__, pass_fds=[server.fileno()])
        assert process.stdin
        try:
            await process.stdin.send_all(frame((ladder, server.fileno(), tls)))
            while True:
                await process.stdin.send_all(frame(live()))
                await trio.sleep(_UPDATE_SECONDS)
        except trio.BrokenResourceError:
            pass
        finally:
            process.kill()  # whatever it has told a visitor is on the disk
            with trio.CancelScope(shield=True):
                await process.stdin.aclose()
                await process.wait()
        await trio.sleep(1)


def main() -> None:
    # The ladder imports this module too, and need not load Starlette, Hypercorn and Jinja.
    from zsir_arena.web.ladder_app import serve_ladder_pages  # noqa: PLC0415
    from zsir_arena.web.ladder_sites import LadderSites  # noqa: PLC0415

    step_back()
    ladder, descriptor, tls = read_frame(sys.stdin.buffer)
    sites = LadderSites(ladder)

    def listen() -> None:
        with suppress(EOFError):
            while True:
                sites.take(read_frame(sys.stdin.buffer))
        os._exit(0)

    sites.take(read_frame(sys.stdin.buffer))
    threading.Thread(target=listen, daemon=True).start()
    trio.run(serve_ladder_pages, sites, socket.socket(fileno=descriptor), tls)


if __name__ == "__main__":
    with suppress(EOFError):  # the ladder ended before this had started
        main()
