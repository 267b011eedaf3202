"""Runs the gRPC server, with health checks and reflection."""

import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, nullcontext

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from zsir.wire import SERVICE
from zsir_arena.common.errors import ArenaError
from zsir_arena.transport.address import Address, Tls
from zsir_arena.transport.bridge import Bridge
from zsir_arena.transport.grpc_stream import Context, GrpcLink
from zsir_arena.transport.link import LARGEST_MESSAGE
from zsir_arena.transport.router import Router
from zsir_arena.transport.tokenless_limits import TokenlessLimits

_OPTIONS = [
    ("grpc.so_reuseport", 0),  # or a second referee silently shares the port
    ("grpc.max_receive_message_length", LARGEST_MESSAGE),
    # A bot that waits for a match may ping to keep its connection alive.
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
    ("grpc.keepalive_permit_without_calls", 1),
]
# A sandboxed bot is paused between its turns, and cannot answer a ping.
_PATIENT = [("grpc.http2.ping_timeout_ms", 2**31 - 1), ("grpc.max_concurrent_streams", 16)]
# Only across a network can a connection die unnoticed.
_KEEPALIVE = [
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),  # or a ping is waited for a minute, whatever the above
    ("grpc.http2.max_pings_without_data", 0),
    # A crowd that comes back after a restart waits its turn, rather than be turned away.
    ("grpc.server.max_pending_requests", 10_000),
    ("grpc.server.max_pending_requests_hard_limit", 20_000),
]
# These are the limits on strangers that gRPC itself can set. tokenless_limits.py sets the rest.
_PUBLIC = [
    ("grpc.server_handshake_timeout_ms", 20_000),
    ("grpc.max_connection_idle_ms", 60_000),  # with no call
    ("grpc.max_concurrent_streams", 100),
    # No compression: an old gRPC inflates a message whole, and only then looks at its size.
    ("grpc.compression_enabled_algorithms_bitset", 1),
]
_STOPPING_SECONDS = 0.5


Methods = Mapping[str, "grpc.RpcMethodHandler[bytes, bytes]"]


@asynccontextmanager
async def serve(
    address: Address,
    router: Router,
    tls: Tls | None = None,
    services: Mapping[str, Methods] = {},
    public: bool = False,
) -> AsyncIterator[Address]:
    """Listen for bots, and yield the address with the port that was really bound.

    A `public` server may be reached across a network, through a proxy if it is on loopback.
    """
    bridge = Bridge()

    async def play(_requests: object, context: Context) -> None:
        await GrpcLink(context, bridge, router, public).serve()

    # The handler takes raw bytes, so that a message that does not parse gets a clear status.
    referee: Methods = {"Play": grpc.stream_stream_rpc_method_handler(play)}
    limits = TokenlessLimits() if public or not address.local else None
    options = _OPTIONS + (_KEEPALIVE + _PUBLIC if limits else _PATIENT)
    try:
        address.claim()
        starting = _start(address, options, tls, {SERVICE: referee, **services}, limits)
        server, port = await bridge.run_on_grpc(starting)
    except (OSError, RuntimeError) as error:
        errno = getattr(error, "errno", None)
        raise ArenaError(
            f"cannot listen on {address}: {os.strerror(errno) if errno else error}. "
            "Choose another --listen address."
        ) from None
    try:
        with limits.reviewing(port) if limits else nullcontext():
            yield address.bound_to(port)
    finally:
        await bridge.run_on_grpc(server.stop(_STOPPING_SECONDS))


async def _start(
    address: Address,
    options: list[tuple[str, int]],
    tls: Tls | None,
    services: Mapping[str, Methods],
    limits: TokenlessLimits | None,
) -> tuple[grpc.aio.Server, int]:
    # Never undone. Otherwise whichever thread collects the last server closes a socket of gRPC's,
    # while its event loop may be reading that.
    grpc.aio.init_grpc_aio()
    server = grpc.aio.server(options=options, interceptors=[limits] if limits else None)
    checks = health.aio.HealthServicer()
    for name, methods in services.items():
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, dict(methods))])
        await checks.set(name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection(
        [*services, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    if tls:
        pair = tls.key.read_bytes(), tls.certificate.read_bytes()
        port = server.add_secure_port(str(address), grpc.ssl_server_credentials([pair]))
    else:
        port = server.add_insecure_port(str(address))
    await server.start()
    return server, port
