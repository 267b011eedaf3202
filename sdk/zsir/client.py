"""`zsir.run`: plays a bot for the referee that its environment names."""

import hashlib
import os
import socket
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from zsir.channel import open_channel
from zsir.connection import Connection, Refused
from zsir.player import Bot, Player
from zsir.v1 import referee_pb2 as pb
from zsir.wire import LENGTH_BYTES, PROTOCOL_VERSION

if TYPE_CHECKING:
    import grpc

# A launched bot, whose arena will not come back, gives up after 30 s. Any other waits ten minutes,
# since a ladder may be restarting.
_MOST_DIALS = 49 if "ZSIR_PARAMS" in os.environ else 624
_QUICK_DIALS = 3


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
    script = Path(sys.argv[0])
    address, token = os.environ.get("ZSIR_ADDRESS"), os.environ.get("ZSIR_TOKEN")
    if not address or not token:
        sys.exit(
            "This is a Zsírozás bot, and it needs a referee (ZSIR_ADDRESS and ZSIR_TOKEN).\n"
            f"Let the arena start it:  zsir match {script} greedy"
        )
    hello = pb.Hello(
        protocol_version=PROTOCOL_VERSION,
        token=token,
        name=name,
        version=hashlib.sha256(script.read_bytes()).hexdigest()[:12] if script.is_file() else "",
        stateless=stateless,
    )
    try:
        player = Player(bot)
        if local := _open_local_socket():
            _play_locally(local, hello, player)
        else:
            _stay_connected(address, hello, player)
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
    with local, open(local.fileno(), "rb", closefd=False) as stream:
        while True:
            try:
                if reply:
                    local.sendall(len(reply).to_bytes(LENGTH_BYTES) + reply)
                length = int.from_bytes(stream.read(LENGTH_BYTES))
                if not length or len(data := stream.read(length)) < length:
                    return
            except ConnectionError:
                return
            reply = player.reply(pb.PlayResponse.FromString(data))


def _stay_connected(address: str, hello: pb.Hello, player: Player) -> None:
    ca = Path(os.environ["ZSIR_CA"]) if os.environ.get("ZSIR_CA") else None
    dial = partial(open_channel, address, ca, insecure=os.environ.get("ZSIR_INSECURE") == "1")

    def broke(error: "grpc.RpcError", failures: int) -> None:
        if failures >= _MOST_DIALS:
            sys.exit(f"zsir: cannot reach the referee at {address}: {error.details()}")
        if failures == _QUICK_DIALS:
            print(f"zsir: still trying to reach the referee at {address}", file=sys.stderr)

    connection = Connection(dial, hello)
    try:
        with closing(connection.messages(broke)) as messages:
            for message in messages:
                if reply := player.reply(message):
                    connection.send(reply)
    except Refused as refusal:
        sys.exit(f"zsir: the referee at {address} ended the stream: {refusal.error.details()}")
