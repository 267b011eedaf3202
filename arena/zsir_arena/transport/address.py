"""Where a referee listens: HOST:PORT, or unix:PATH."""

import errno
import ipaddress
import os
import socket
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from zsir_arena.errors import ArenaError, UsageError
from zsir_arena.text import say

_LONGEST_SOCKET_PATH = 103  # bytes, on macOS; Linux holds four more


@dataclass(frozen=True)
class TcpAddress:
    ip: ipaddress.IPv4Address | ipaddress.IPv6Address
    port: int

    def __str__(self) -> str:
        return f"[{self.ip}]:{self.port}" if self.ip.version == 6 else f"{self.ip}:{self.port}"

    @property
    def local(self) -> bool:
        return self.ip.is_loopback

    def bound_to(self, port: int) -> "TcpAddress":
        return replace(self, port=port)

    @property
    def from_here(self) -> str:
        """What a bot on this machine dials."""
        return str(replace(LOOPBACK, port=self.port) if self.ip.is_unspecified else self)

    @property
    def from_anywhere(self) -> str:
        return f"{socket.gethostname()}:{self.port}" if self.ip.is_unspecified else str(self)

    def claim(self) -> None:
        """Raise `OSError` if it cannot be had. gRPC's own error would not say why."""
        family = socket.AF_INET6 if self.ip.version == 6 else socket.AF_INET
        socket.create_server((str(self.ip), self.port), family=family).close()


@dataclass(frozen=True)
class UnixAddress:
    path: Path
    local = True

    def __str__(self) -> str:
        return "unix:" + quote(os.fsencode(self.path))  # gRPC reads it as a URI

    def bound_to(self, port: int) -> "UnixAddress":
        return self

    from_here = from_anywhere = property(__str__)

    def claim(self) -> None:
        """Raise `OSError` if it cannot be had. gRPC would silently take over a live socket."""
        with socket.socket(socket.AF_UNIX) as probe:
            if self.path.is_socket():
                if probe.connect_ex(str(self.path)) != errno.ECONNREFUSED:
                    raise OSError(errno.EADDRINUSE, os.strerror(errno.EADDRINUSE))
                self.path.unlink()  # left by a referee that was killed
            probe.bind(str(self.path))
        self.path.unlink()


Address = TcpAddress | UnixAddress

LOOPBACK = TcpAddress(ipaddress.ip_address("127.0.0.1"), 0)


def listen_address(text: str | None) -> Address:
    """From --listen, for a referee that has no TLS."""
    if not (address := parse_address(text)).local:
        say(f"Listening on {text} without TLS: anyone on the way can read cards and tokens.")
    return address


def parse_address(text: str | None) -> Address:
    if not text:
        return LOOPBACK
    if text.startswith("unix:") and (name := text.removeprefix("unix:").removeprefix("//")):
        path = Path(name).absolute()
        if len(os.fsencode(path)) > _LONGEST_SOCKET_PATH:
            raise UsageError(f"a socket's path holds {_LONGEST_SOCKET_PATH} bytes, not {path}.")
        return UnixAddress(path)
    host, _, port = text.rpartition(":")
    if not port.isdecimal() or len(port) > 5 or int(port) > 65535:
        raise UsageError(f"{text!r} is not an address: give HOST:PORT, PORT or unix:PATH.")
    # One address, never a name: gRPC is content to bind any one of a name's addresses, so a second
    # referee on "localhost" would take ::1 beside the first one's 127.0.0.1.
    try:
        found = socket.getaddrinfo(host.strip("[]") or "127.0.0.1", 0, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise ArenaError(f"cannot listen on {text}: no host is called {host!r}.") from None
    ips = [ipaddress.ip_address(entry[4][0]) for entry in found]
    return TcpAddress(min(ips, key=lambda ip: ip.version), int(port))
