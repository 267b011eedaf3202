"""`zsir.run`: plays a bot for the referee that its environment names."""

import os
import select
import socket
import sys

from zsir.player import Bot, Player
from zsir.v1 import referee_pb2 as pb
from zsir.wire import LENGTH_BYTES, PROTOCOL_VERSION

_CHUNK = 64 * 1024


def run(bot: Bot, *, stateless: bool = False, name: str = "") -> None:
    """Play as `bot` until the referee has no more matches.

    `bot` is a function from a `View` to a `Move`, or a class with such an `act` method, of which
    each match gets a new instance.

    `stateless=True` promises that the function remembers nothing between calls. The referee can
    then send it turns of many matches at once, which is many times faster.

    `name` is what a remote bot is called in the results.
    """
    if stateless and isinstance(bot, type):
        raise ValueError("a class remembers its match, so it cannot be stateless: pass a function")
    address, token = os.environ.get("ZSIR_ADDRESS", ""), os.environ.get("ZSIR_TOKEN")
    if not token or not (address or os.environ.get("ZSIR_SOCKET")):
        sys.exit(
            "This is a Zsírozás bot, and it needs a referee (ZSIR_ADDRESS and ZSIR_TOKEN).\n"
            f"Let the arena start it:  zsir match {sys.argv[0]} greedy"
        )
    hello = pb.Hello(protocol_version=PROTOCOL_VERSION, token=token, name=name, stateless=stateless)
    try:
        player = Player(bot)
        if local := _open_local_socket():
            _play_locally(local, hello, player)
        else:
            from zsir.grpc_client import stay_connected  # slow to load, and seldom needed

            stay_connected(address, hello, player)
    except KeyboardInterrupt:
        sys.exit(130)


def _open_local_socket() -> socket.socket | None:
    """The arena offers one to a bot that it launches. A wrapper may hide it, as Docker does."""
    if not (path := os.environ.get("ZSIR_SOCKET")):
        return None
    local = socket.socket(socket.AF_UNIX)
    local.settimeout(None)  # whatever default the bot has set
    if local.connect_ex(path):
        local.close()
        return None
    return local


def _play_locally(local: socket.socket, hello: pb.Hello, player: Player) -> None:
    """Until the referee closes it. There is no dialling again."""
    reply: bytes | None = pb.PlayRequest(hello=hello).SerializeToString()
    unread, incoming = b"", select.poll()
    incoming.register(local, select.POLLIN)
    with local:
        while True:
            try:
                if reply:
                    local.sendall(len(reply).to_bytes(LENGTH_BYTES) + reply)
                while len(unread) < (end := LENGTH_BYTES + int.from_bytes(unread[:LENGTH_BYTES])):
                    incoming.poll()  # a blocking read would also wake when the referee reads
                    if not (chunk := local.recv(_CHUNK)):
                        return
                    unread += chunk
            except ConnectionError:
                return
            message, unread = unread[LENGTH_BYTES:end], unread[end:]
            reply = player.reply(pb.PlayResponse.FromString(message))
