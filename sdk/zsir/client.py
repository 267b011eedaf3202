"""Connects a bot to its referee over gRPC, and again when the connection breaks."""

import hashlib
import json
import os
import queue
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

from zsir.channel import open_channel
from zsir.player import Bot, Player
from zsir.v1 import referee_pb2 as pb
from zsir.wire import PROTOCOL_VERSION, SERVICE

params: dict[str, Any] = json.loads(os.environ.get("ZSIR_PARAMS") or "{}")
"""The bot's parameters, from its bot.toml and the command line."""

# Quick at first, because the clock is running. A launched bot, whose arena will not come back,
# gives up after 30 s. Any other waits ten minutes, since a ladder may be restarting.
_SECONDS = 25 if "ZSIR_PARAMS" in os.environ else 600
_PAUSES = (0.0, 0.05, 0.1, 0.2, *[0.25] * 20, *[1.0] * _SECONDS)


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
        _stay_connected(address, hello, Player(bot))
    except KeyboardInterrupt:
        sys.exit(130)


def _stay_connected(address: str, hello: pb.Hello, player: Player) -> None:
    ca = Path(os.environ["ZSIR_CA"]) if os.environ.get("ZSIR_CA") else None
    dial = partial(open_channel, address, ca, insecure=os.environ.get("ZSIR_INSECURE") == "1")
    channel = dial()
    import grpc  # only now, since `open_channel` sets it up

    passing = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)

    pauses = iter(_PAUSES)
    while True:
        outbox: queue.SimpleQueue[pb.PlayRequest | None] = queue.SimpleQueue()
        outbox.put(pb.PlayRequest(hello=hello))
        with channel:
            play = channel.stream_stream(
                f"/{SERVICE}/Play", pb.PlayRequest.SerializeToString, pb.PlayResponse.FromString
            )
            stream = play(iter(outbox.get, None))
            try:
                for message in stream:
                    if message.HasField("welcome"):
                        hello.session_id = message.welcome.session_id
                        params.update(json.loads(message.welcome.params_json or "{}"))
                        pauses = iter(_PAUSES)
                    if reply := player.reply(message):
                        outbox.put(reply)
                return
            except grpc.RpcError as error:
                if error is not stream:  # type: ignore[comparison-overlap]  # gRPC raises the call
                    raise  # from a hook's own use of gRPC
                if error.code() not in passing:
                    sys.exit(f"zsir: the referee at {address} ended the stream: {error.details()}")
                if (pause := next(pauses, None)) is None:
                    sys.exit(f"zsir: cannot reach the referee at {address}: {error.details()}")
            finally:
                outbox.put(None)
        if pause == 0.2:  # the last of the quick tries
            print(f"zsir: still trying to reach the referee at {address}", file=sys.stderr)
        time.sleep(pause)
        channel = dial()
