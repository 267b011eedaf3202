"""Which connections the pages' server keeps, with its limits made small."""

import inspect
import socket
import ssl
import time
from contextlib import ExitStack, suppress
from functools import partial
from http.client import HTTPResponse

import pytest
import trio
import trustme
from starlette.applications import Starlette
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from kit.commands import eventually, fetch
from kit.network import connect, is_closed
from zsir_arena.transport.address import LOOPBACK, Tls, listening
from zsir_arena.web import server

BODY = bytes(range(256)) * 16_000
GET = b"GET %s HTTP/1.1\r\nHost: here\r\n\r\n"


def visit(test, tls=None):
    """Runs `test` beside a server. It is given the address, and the endless answers under way."""
    endless = set()

    async def stream(request):
        async def pieces():
            while True:
                yield BODY[:65536]

        async def answer(*arguments):
            endless.add(answer)
            try:
                await StreamingResponse(pieces())(*arguments)
            finally:
                endless.remove(answer)

        return answer

    async def echo(request):
        return Response(await request.body())

    routes = [Route("/", lambda _: Response(BODY)), Route("/endless", stream)]
    app = Starlette(routes=[*routes, Route("/echo", echo, methods=["GET", "POST"])])

    async def main():
        with listening(LOOPBACK) as listener:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(server.serve_pages, app, listener, tls)
                address = f"127.0.0.1:{listener.getsockname()[1]}"
                outcome = await trio.to_thread.run_sync(test, address, endless)
                nursery.cancel_scope.cancel()
        return outcome

    return trio.run(main)


@pytest.fixture
def short(monkeypatch):
    monkeypatch.setattr(server, "STALL_SECONDS", 1.5)
    monkeypatch.setattr(server, "REQUEST_SECONDS", 1.5)


@pytest.fixture
def tls(here):
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("tls.pem")
    trusting = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
    trusting.set_alpn_protocols(["h2", "http/1.1"])
    wrap = partial(trusting.wrap_socket, server_hostname="127.0.0.1")
    return Tls(here / "tls.pem", here / "tls.pem"), wrap


def test_a_slow_download_outlasts_every_limit(short, tls):
    def download(address, _):
        with tls[1](connect(address)) as client:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 100_000)
            client.sendall(GET % b"/")
            response, body = HTTPResponse(client), b""
            response.begin()
            while piece := response.read(60_000):
                body += piece
                time.sleep(0.05)
            return body

    assert visit(download, tls[0]) == BODY


def test_connections_that_get_nowhere_are_dropped(short):
    def stall(address, endless):
        with ExitStack() as stack:
            idle, head, body, deaf = (stack.enter_context(connect(address)) for _ in range(4))
            head.sendall(b"GET / HTTP/1.1\r\nSlow: ")
            body.sendall(b"POST /echo HTTP/1.1\r\nHost: here\r\nContent-Length: 99999\r\n\r\n")
            deaf.sendall(GET % b"/endless")
            eventually(lambda: endless)

            def trickle():
                for client in head, body:
                    with suppress(OSError):
                        client.send(b"x")
                return all(map(is_closed, (idle, head, body))) and not endless

            eventually(trickle, 30)
            eventually(lambda: is_closed(deaf))

    visit(stall)


def test_the_host_with_most_connections_makes_way(monkeypatch):
    monkeypatch.setattr(server, "MOST_CONNECTIONS", 5)
    monkeypatch.setattr(server, "REQUEST_SECONDS", 60)

    def crowd(address, _):
        with ExitStack() as stack:
            modest = stack.enter_context(connect(address, "127.0.0.2"))
            idle = [stack.enter_context(connect(address)) for _ in range(20)]
            eventually(lambda: sum(map(is_closed, idle)) == 16, 30)
            assert fetch(f"http://{address}/echo", b"hello") == (200, "hello")
            assert not is_closed(modest)

    visit(crowd)


def test_a_client_that_never_reads_does_not_hold_up_the_stop():
    with ExitStack() as stack:

        def ask(address, endless):
            stack.enter_context(connect(address)).sendall(GET % b"/endless")
            eventually(lambda: endless)
            time.sleep(0.3)  # for the buffers to fill
            return endless

        assert visit(ask) == set()


def test_http_2_is_not_to_be_had_over_tls(tls):
    def insist(address, endless):
        with tls[1](connect(address)) as client:
            assert client.selected_alpn_protocol() == "http/1.1"
            get = b"\x82\x87\x84\x01\x01h"  # of https://h/, in HPACK
            frames = bytes.fromhex("000000040000000000 000006010500000001") + get
            client.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frames)
            heard = b""
            while b"Use HTTP/1.1." not in heard:
                heard += (piece := client.recv(65536))
                assert piece

    visit(insist, tls[0])


@pytest.mark.parametrize(
    ("private", "parameters"),
    [
        (server.TCPServer, ["app", "config", "context", "state", "stream"]),
        (server.TCPServer.run, ["self"]),
        (server.WorkerContext, ["max_requests"]),
        (server.wrap_app, ["app", "wsgi_max_body_size", "mode"]),
    ],
)
def test_hypercorns_private_interface_is_as_the_server_expects(private, parameters):
    """The other tests here hold what it does with a connection, with TLS and without."""
    assert list(inspect.signature(private).parameters) == parameters
