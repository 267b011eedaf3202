"""The yardstick: a grpc.aio server trading 32 raw bytes with one blocking Python client."""

import asyncio
import queue
import subprocess
import sys
import time

import grpc

ROUND_TRIPS = 20_000


def round_trips_a_second() -> float:
    return float(subprocess.check_output([sys.executable, __file__]))


async def _serve() -> None:
    async def trade(_requests: object, context: grpc.aio.ServicerContext[bytes, bytes]) -> None:
        await context.read()
        started = time.perf_counter()
        for _ in range(ROUND_TRIPS):
            await context.write(bytes(32))
            await context.read()
        print(ROUND_TRIPS / (time.perf_counter() - started))

    server = grpc.aio.server()
    handlers: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
        "Trade": grpc.stream_stream_rpc_method_handler(trade)
    }
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Bare", handlers)])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    await asyncio.to_thread(subprocess.run, [sys.executable, __file__, str(port)], close_fds=False)
    await server.stop(None)


def _echo(port: str) -> None:
    outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    outbox.put(b"hello")
    with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        trade: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream("/Bare/Trade")
        for message in trade(iter(outbox.get, None)):
            outbox.put(message)
        outbox.put(None)


if __name__ == "__main__":
    _echo(sys.argv[1]) if sys.argv[1:] else asyncio.run(_serve())
