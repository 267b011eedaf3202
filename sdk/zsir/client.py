"""`zsir.run`: plays a bot for the referee that its environment names."""

import os
import select
import socket
import sys

from zsir.player import Bot, Player
from zsir.v1 import referee_pb2 as pb
from zsir.wire import LENGTH_BYTES, PROTOCOL_VERSION

_CHUNK = 120 * 1024  # just under the size from which malloc asks the kernel


def run(bot: Bot, *, stateless: bool = False, interleaved: bool = False, name: str = "") -> None:
    """Play as `bot` until the referee has no more matches.

    `bot` is a function from a `View` to a `Move`, or a class with such an `act` method, of which
    each match gets a new instance.

    `stateless=True` promises that the function remembers nothing between calls. The referee can
    then send it turns of many matches at once, which is many times faster.

    `interleaved=True` promises that the class keeps all that it remembers in its instance, and
    nothing in a global. It is then as fast, and has many instances at once.

    `name` is what a remote bot is called in the results.
    """
    if stateless and isinstance(bot, type):
        raise ValueError("a class remembers its match, so it cannot be stateless: say interleaved")
    if interleaved and not isinstance(bot, type):
        raise ValueError(
            "an interleaved bot is a class, with an instance for each match. "
            "For a function that remembers nothing, say stateless=True"
        )
    address, token = os.environ.get("ZSIR_ADDRESS", ""), os.environ.get("ZSIR_TOKEN")
    if not token or not (address or os.environ.get("ZSIR_SOCKET")):
        sys.exit(
            "This is a Zsírozás bot, and it needs a referee (ZSIR_ADDRESS and ZSIR_TOKEN).\n"
            f"Let the arena start it:  zsir match {sys.argv[0]} greedy"
        )
    hello = pb.Hello(protocol_version=PROTOCOL_VERSION, token=token, name=name)
    hello.stateless, hello.interleaved = bool(stateless), bool(interleaved)
    try:
        player = Player(bot, interleaved)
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
    hello_message = pb.PlayRequest(hello=hello).SerializeToString()
    unsent, unread = len(hello_message).to_bytes(LENGTH_BYTES) + hello_message, b""
    incoming = select.poll()
    incoming.register(local, select.POLLIN)
    with local:
        while True:
            try:
                if unsent:
                    local.sendall(unsent)
                incoming.poll()  # a blocking read would also wake when the referee reads
                if not (chunk := local.recv(_CHUNK)):
                    return
            except ConnectionError:
                return
            unsent, unread = _reply_to_all(unread + chunk, player)


def _reply_to_all(received: bytes, player: Player) -> tuple[bytes, bytes]:
    """Give the replies to the whole messages in `received`, and what is left of it."""
    replies, start, size = b"", 0, len(received)
    while (body := start + LENGTH_BYTES) <= size:
        end = body + int.from_bytes(received[start:body])
        if end > size:
            break
        if reply := player.reply(received[body:end]):
            replies += len(reply).to_bytes(LENGTH_BYTES) + reply
        start = end
    return replies, received[start:]
