"""Opens the socket that pages are served on, and gives its URL."""

import os
import socket

from zsir_arena.errors import ArenaError, UsageError
from zsir_arena.transport.address import Address, TcpAddress


def listening(address: Address) -> socket.socket:
    if not isinstance(address, TcpAddress):
        raise UsageError("--web is HOST:PORT.")
    family = socket.AF_INET6 if address.ip.version == 6 else socket.AF_INET
    try:
        server = socket.create_server((str(address.ip), address.port), family=family, backlog=512)
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise ArenaError(f"cannot listen on {address}: {reason}. Choose another --web.") from None
    server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return server


def url_of(server: socket.socket, tls: bool = False) -> str:
    host, port = server.getsockname()[:2]
    host = socket.gethostname() if host in ("0.0.0.0", "::") else host
    return f"http{'s' * tls}://{f'[{host}]' if ':' in host else host}:{port}/"
