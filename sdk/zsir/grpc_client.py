"""Plays a bot over gRPC, and dials again when the stream breaks."""

import hashlib
import os
import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from zsir.channel import open_channel
from zsir.connection import Connection, Refused
from zsir.player import Player
from zsir.v1 import referee_pb2 as pb

if TYPE_CHECKING:
    import grpc

# A launched bot, whose arena will not come back, gives up after 30 s. Any other waits ten minutes,
# since a ladder may be restarting.
_MOST_DIALS = 49 if "ZSIR_PARAMS" in os.environ else 624
_QUICK_DIALS = 3


def stay_connected(address: str, hello: pb.Hello, player: Player) -> None:
    if (script := Path(sys.argv[0])).is_file():
        hello.version = hashlib.sha256(script.read_bytes()).hexdigest()[:12]
    hello.division = os.environ.get("ZSIR_DIVISION", "")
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
                if reply := player.reply(message.SerializeToString()):
                    connection.send(reply)
    except Refused as refusal:
        sys.exit(f"zsir: the referee at {address} ended the stream: {refusal.error.details()}")
