"""Serves a ladder's pages from a process of their own, so that no visitor delays the referee."""

import socket
from collections.abc import Callable

import trio

from zsir_arena.ladder.for_pages import ForPages, Live
from zsir_arena.transport.address import Tls
from zsir_arena.workers.forking import start_main
from zsir_arena.workers.frames import frame

_UPDATE_SECONDS = 0.5
_PAGES_MODULE = "zsir_arena.web.ladder_process"


async def run_site_apart(
    ladder: ForPages, server: socket.socket, tls: Tls | None, live: Callable[[], Live]
) -> None:
    """Keep the pages' process running."""
    while True:
        process = await start_main(_PAGES_MODULE, pass_fds=[server.fileno()])
        assert process.stdin
        assert process.stdout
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
                await process.stdout.aclose()
                await process.wait()
        await trio.sleep(1)
