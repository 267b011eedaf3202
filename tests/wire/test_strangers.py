"""What those without a token can hold of a public server, with its limits made small."""

import queue
import threading
from contextlib import ExitStack, suppress

import grpc
import pytest
import trio
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from kit.commands import PATIENCE, eventually
from kit.network import RawBot, Relay, connect, dial, hello, is_closed
from zsir.v1 import referee_pb2 as pb
from zsir_arena.transport import grpc_server, tokenless_limits
from zsir_arena.transport.address import LOOPBACK
from zsir_arena.transport.grpc_calls import method_handlers
from zsir_arena.transport.router import Router

PLAY = "/zsir.v1.RefereeService/Play"
WATCH = "/grpc.health.v1.Health/Watch"
REFLECT = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"


class Public:
    def __init__(self, stack):
        self.stack = stack
        self.router = Router()

    def run(self, test):
        async def echo(call):
            while message := await call.read(pb.Hello):
                await call.write(message)

        async def main():
            async with trio.open_nursery() as nursery:
                services = {"Own": method_handlers({"Echo": echo}, nursery)}
                async with grpc_server.serve(
                    LOOPBACK, self.router, None, services, True
                ) as address:
                    self.address = str(address)
                    await trio.to_thread.run_sync(test)
                nursery.cancel_scope.cancel()

        trio.run(main)

    def seat(self, address=None):
        session = self.router.open_session({})
        bot = RawBot.seated({"ZSIR_ADDRESS": address or self.address, "ZSIR_TOKEN": session.token})
        bot.session = session
        self.stack.callback(bot.close)
        return bot

    def call(self, method, *messages):
        """It sends these, and stays open."""
        outbox = queue.SimpleQueue()
        for message in messages:
            outbox.put(message)
        self.stack.callback(outbox.put, None)
        channel = self.stack.enter_context(dial(self.address))
        stream = channel.stream_stream(method)(iter(outbox.get, None), timeout=PATIENCE)
        stream.send = outbox.put
        return stream

    def connect(self, source="127.0.0.1"):
        return self.stack.enter_context(connect(self.address, source))


@pytest.fixture
def public():
    with ExitStack() as stack:
        yield Public(stack)


def assert_still_served(bot):
    ending = pb.PlayResponse(deal_end=pb.DealEnd(seat=1)).SerializeToString()
    trio.from_thread.run_sync(bot.session.announce, ending)
    assert bot.receive("deal_end").seat == 1


def shorten(monkeypatch, options, **milliseconds):
    """Only options that the server has, so that a missing one stays missing."""
    short = [
        (k, milliseconds.get(k.rpartition(".")[2], v)) for k, v in getattr(grpc_server, options)
    ]
    monkeypatch.setattr(grpc_server, options, short)


@pytest.mark.parametrize(
    "opening",
    [[PLAY], [WATCH], [WATCH, b""], [REFLECT]],
    ids=["no hello", "no request", "watch", "reflection"],
)
def test_calls_without_a_token_make_way(public, monkeypatch, opening):
    monkeypatch.setattr(tokenless_limits, "MOST_CALLS", 3)

    @public.run
    def _():
        early, upload = public.seat(), public.call("/Own/Echo", b"")
        next(upload)
        calls = [public.call(*opening) for _ in range(8)]
        eventually(lambda: sum(map(drained, calls)) >= 5)
        assert {call.code().name for call in calls if call.done()} == {"UNAVAILABLE"}
        assert_still_served(public.seat())
        assert_still_served(early)
        upload.send(b"")
        assert next(upload) == b""


def drained(call):
    """A call is done only once its answers have been read."""

    def read():
        with suppress(grpc.RpcError):
            list(call)

    if not hasattr(call, "reader"):
        call.reader = threading.Thread(target=read, daemon=True)
        call.reader.start()
    return call.done()


def test_the_host_with_most_idle_connections_loses_them(public, monkeypatch):
    monkeypatch.setattr(tokenless_limits, "MOST_CONNECTIONS", 5)

    @public.run
    def _():
        early, modest = public.seat(), public.connect("127.0.0.2")
        idle = [public.connect() for _ in range(20)]
        eventually(lambda: sum(map(is_closed, idle)) >= 16, 15)  # sooner than any time limit
        assert sum(map(is_closed, idle)) == 16
        assert not is_closed(modest)
        assert_still_served(public.seat())
        assert_still_served(early)


def test_only_a_token_allows_many_bytes(public, monkeypatch):
    monkeypatch.setattr(tokenless_limits, "MOST_BYTES", 500_000)
    large = pb.Hello(token="x" * 1_000_000).SerializeToString()

    @public.run
    def _():
        modest, upload = public.call(WATCH, b""), public.call("/Own/Echo", b"")
        next(modest), next(upload)
        upload.send(large)
        assert next(upload) == large
        stranger = public.call(WATCH, large)
        eventually(lambda: drained(stranger))
        assert stranger.code().name == "UNAVAILABLE"
        assert not drained(modest)
        upload.send(b"")
        assert next(upload) == b""


def test_health_and_reflection_answer_strangers_and_log_nothing(public, caplog):
    @public.run
    def _():
        with dial(public.address) as channel:
            check = health_pb2_grpc.HealthStub(channel).Check
            serving = health_pb2.HealthCheckResponse.SERVING
            assert check(health_pb2.HealthCheckRequest()).status == serving
            unknown = check.future(health_pb2.HealthCheckRequest(service="none"))
            assert unknown.code().name == "NOT_FOUND"
            assert "Own" in ProtoReflectionDescriptorDatabase(channel).get_services()
        for method in WATCH, REFLECT:
            assert public.call(method, b"\xff").code().name == "INVALID_ARGUMENT"

    assert caplog.text == ""


def test_a_message_is_not_inflated(public):
    @public.run
    def _():
        bot = RawBot(public.address, ("grpc.default_compression_algorithm", grpc.Compression.Gzip))
        bot.send(hello("x" * 1_000_000))
        assert bot.ending()[0] == "UNIMPLEMENTED"


def test_connections_with_no_call_end_in_time(public, monkeypatch):
    shorten(monkeypatch, "_PUBLIC", server_handshake_timeout_ms=1000, max_connection_idle_ms=1000)

    @public.run
    def _():
        bot, mute, idle = public.seat(), public.connect(), public.connect()
        settings, agreed = bytes.fromhex("000000040000000000"), bytes.fromhex("000000040100000000")
        idle.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + settings + agreed)
        eventually(lambda: is_closed(mute) and is_closed(idle), 15)  # before any keepalive
        assert_still_served(bot)


def test_a_peer_that_goes_silent_is_dropped(public, monkeypatch):
    short = dict.fromkeys(["keepalive_time_ms", "keepalive_timeout_ms", "ping_timeout_ms"], 1000)
    shorten(monkeypatch, "_KEEPALIVE", **short)

    @public.run
    def _():
        with Relay(public.address) as relay:
            bot = public.seat(relay.address)
            relay.silent = True
            eventually(lambda: not bot.session.link, 30)  # gRPC's own wait for a ping is 60 s
