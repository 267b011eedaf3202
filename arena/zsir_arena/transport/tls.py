"""A server's certificate and key."""

import ssl
from pathlib import Path
from typing import NamedTuple

from zsir_arena.errors import ArenaError


class Tls(NamedTuple):
    certificate: Path
    key: Path

    def check(self) -> None:
        """gRPC would only say that it cannot listen."""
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
