"""Serves an application with Hypercorn, on trio."""

import logging
import socket
from typing import cast

import hypercorn.trio
from hypercorn.config import Config
from hypercorn.typing import Framework
from starlette.types import ASGIApp

from zsir_arena.transport.tls import Tls


async def serve_pages(app: ASGIApp, server: socket.socket, tls: Tls | None = None) -> None:
    """Until cancelled."""
    config = Config()
    config.bind = [f"fd://{server.dup().detach()}"]
    config.errorlog = logging.getLogger("zsir.web")  # which by default shows only what went wrong
    config.include_server_header = False
    config.read_timeout = 60
    config.graceful_timeout = 0
    if tls:
        config.certfile, config.keyfile = map(str, tls)
    await hypercorn.trio.serve(cast(Framework, app), config)
