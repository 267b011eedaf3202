"""A client that says exactly what it is told to, and a connection that can be cut."""

import queue
import socket
import threading
from contextlib import suppress

import grpc

from zsir.v1 import referee_pb2 as pb

READY = pb.PlayRequest(ready=pb.Ready())


def hello(token, **fields):
    return pb.PlayRequest(hello=pb.Hello(token=token, **{"protocol_version": 1} | fields))


def answer(question, move=None, **fields):
    choices = [pb.Choice(move=move or turn.legal[0], **fields) for turn in question.turns]
    return pb.PlayRequest(answer=pb.Answer(number=question.number, choices=choices))


def dial(address, *options, credentials=None):
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0), *options]
    if credentials:
        return grpc.secure_channel(address, credentials, options)
    return grpc.insecure_channel(address, options)


def connect(address, source="127.0.0.1"):
    """A plain socket. All of 127.0.0.0/8 is loopback, so `source` can stand for another host."""
    port = int(str(address).rpartition(":")[2])
    return socket.create_connection(("127.0.0.1", port), 60, (source, 0))


def is_closed(connection):
    """Whether the other end has closed it. What was sent before that is skipped."""
    connection.setblocking(False)
    try:
        while connection.recv(65536):
            pass
    except BlockingIOError:
        return False
    except ConnectionError:
        pass
    return True


class RawBot:
    def __init__(self, address, *options, credentials=None):
        self.channel = dial(address, *options, credentials=credentials)
        self._outbox = queue.SimpleQueue()
        play = self.channel.stream_stream(
            "/zsir.v1.RefereeService/Play", response_deserializer=pb.PlayResponse.FromString
        )
        self.stream = play(iter(self._outbox.get, None), timeout=90)

    @classmethod
    def seated(cls, invitation, *options, **fields):
        bot = cls(invitation["ZSIR_ADDRESS"], *options)
        bot.send(hello(invitation["ZSIR_TOKEN"], **fields))
        bot.welcome = bot.receive("welcome")
        bot.send(READY)
        return bot

    def send(self, *messages):
        for message in messages:
            self._outbox.put(message if isinstance(message, bytes) else message.SerializeToString())

    def receive(self, kind):
        message = next(self.stream)
        assert message.WhichOneof("kind") == kind
        return getattr(message, kind)

    def play_on(self):
        """Play properly until the stream ends, and give all that was heard."""
        heard = []
        for message in self.stream:
            heard.append(message)
            if message.HasField("question"):
                self.send(answer(message.question))
            elif not message.HasField("deal_end"):
                self.send(READY)
        self.close()
        return heard

    def ending(self):
        with suppress(grpc.RpcError):
            for _ in self.stream:
                pass
        self.close()
        return self.stream.code().name, self.stream.details()

    def close(self):
        self._outbox.put(None)
        self.channel.close()


class Relay:
    """Passes loopback connections on to `address`, or with none refuses them. It counts them.

    While it is `silent`, it loses all that is sent, and tells neither end.
    """

    def __init__(self, address=None):
        self.target = address
        self.connections = 0
        self.silent = False
        self._sockets = []
        self._server = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._server.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._server.accept()
                self.connections += 1
                if not (target := self.target):
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", int(target.rpartition(":")[2])))
                self._sockets += near, far
                for pair in (near, far), (far, near):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass_on, args=pair, daemon=True).start()

    def _pass_on(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                if not self.silent:
                    sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        sockets, self._sockets = self._sockets, []
        for end in sockets:
            with suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._sockets.append(self._server)
        self.cut()
