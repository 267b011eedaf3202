"""Parses the address that a server listens on, and checks its TLS certificate.

An address is HOST:PORT or unix:PATH.
"""

import errno
import ipaddress
import os
import socket
import ssl
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from zsir_arena.common.errors import ArenaError, UsageError
from zsir_arena.common.notices import say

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
        """A bot on this machine dials this address."""
        return str(replace(LOOPBACK, port=self.port) if self.ip.is_unspecified else self)

    @property
    def from_anywhere(self) -> str:
        return f"{socket.gethostname()}:{self.port}" if self.ip.is_unspecified else str(self)

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if self.ip.version == 6 else socket.AF_INET
        return socket.create_server((str(self.ip), self.port), family=family, backlog=512)

    def claim(self) -> None:
        """Raise `OSError` if the port cannot be bound, since gRPC's error would not say why."""
        self.listen().close()


@dataclass(frozen=True)
class UnixAddress:
    path: Path
    local = True

    def __str__(self) -> str:
        return "unix:" + quote(os.fsencode(self.path))  # gRPC reads it as a URI

    def bound_to(self, port: int) -> "UnixAddress":
        return self

    @property
    def from_here(self) -> str:
        return str(self)

    @property
    def from_anywhere(self) -> str:
        return str(self)

    def claim(self) -> None:
        """Raise `OSError` if the path cannot be bound.

        gRPC would silently take over a live socket.
        """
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
    """Parse --listen for a referee without TLS, and warn if other machines can reach it."""
    address = parse_address(text)
    if not address.local:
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


def listening(address: Address) -> socket.socket:
    if not isinstance(address, TcpAddress):
        raise UsageError("--web is HOST:PORT.")
    try:
        server = address.listen()
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise ArenaError(f"cannot listen on {address}: {reason}. Choose another --web.") from None
    server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return server


def url_of(server: socket.socket, tls: bool = False) -> str:
    host, port = server.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    elif ":" in host:
        host = f"[{host}]"
    scheme = "https" if tls else "http"
    return f"{scheme}://{host}:{port}/"


class Tls(NamedTuple):
    certificate: Path
    key: Path

    def check(self) -> None:
        """Explain what is wrong with the files, since gRPC would only say that it cannot listen."""
        try:
            for file in self:
                file.read_bytes()
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.certificate, self.key, password="")
        except ssl.SSLError:
            raise ArenaError(
                f"{self.certificate} and {self.key} are not a certificate and its key, in PEM and "
                "with no password."
            ) from None
        except OSError as error:
            raise ArenaError(f"cannot read {error.filename}: {error.strerror}.") from None
