"""Opens a gRPC channel to a referee, so that no token leaves the machine in the clear unasked."""

import os
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import grpc


def is_local(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]").lower()
    try:
        return address.startswith("unix:") or host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def open_channel(address: str, ca: Path | None = None, insecure: bool = False) -> "grpc.Channel":
    """With TLS if `ca` names the certificates to trust, or if it leaves this machine."""
    # gRPC's fork handlers can crash the children of a bot that uses multiprocessing.
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    import grpc  # slow to load, and needed by nothing else in the SDK

    options = [("grpc.use_local_subchannel_pool", 1)]  # or a new channel inherits the back-off
    if local := is_local(address):
        # In a sandbox the bot is paused between its turns, which must not look like a lost ping.
        options += [("grpc.enable_http_proxy", 0), ("grpc.http2.ping_timeout_ms", 2**31 - 1)]
    else:
        options += [("grpc.keepalive_time_ms", 10_000), ("grpc.http2.max_pings_without_data", 0)]
        options += [("grpc.keepalive_timeout_ms", 10_000), ("grpc.http2.ping_timeout_ms", 10_000)]
    if insecure or (local and not ca):
        return grpc.insecure_channel(address, options)
    trusted = grpc.ssl_channel_credentials(ca.read_bytes() if ca else None)
    return grpc.secure_channel(address, trusted, options)
