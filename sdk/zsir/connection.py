"""A bot's gRPC stream to its referee, which is dialled again whenever it breaks."""

import queue
import threading
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

from zsir.v1 import referee_pb2 as pb
from zsir.wire import SERVICE

if TYPE_CHECKING:
    import grpc

_PASSING = ("UNAVAILABLE", "DEADLINE_EXCEEDED")
# After a broken connection these pass too: the referee may not have seen the old stream die.
_PASSING_LATER = (*_PASSING, "ALREADY_EXISTS", "INTERNAL")
# Quick at first, because the clock is running. After these, it pauses for a second.
_PAUSES = (0.0, 0.05, 0.1, 0.2, *[0.25] * 20)


class Refused(Exception):
    """The referee ended the stream with a status that dialling again would not change."""

    def __init__(self, error: "grpc.RpcError") -> None:
        self.error = error


class Connection:
    def __init__(self, dial: "Callable[[], grpc.Channel]", hello: pb.Hello) -> None:
        self.welcomed = False
        """On the present stream."""
        self._dial = dial
        self._hello = hello
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._stream: Any = None
        self._closed = threading.Event()

    def send(self, message: bytes) -> None:
        """An encoded `PlayRequest`."""
        self._outbox.put(message)

    def close(self) -> None:
        """From any thread."""
        self._closed.set()
        if self._stream:
            self._stream.cancel()

    def messages(
        self, broke: "Callable[[grpc.RpcError, int], None]"
    ) -> Generator[pb.PlayResponse, None, None]:
        """Until the referee ends the stream. Raises `Refused`.

        Before each new dial, `broke` is told why, and how many have failed in a row. To give up,
        it raises.
        """
        failures = 0
        while not self._closed.is_set():
            outbox = self._outbox = queue.SimpleQueue()
            outbox.put(pb.PlayRequest(hello=self._hello).SerializeToString())
            with self._dial() as channel:
                import grpc  # only now, since `open_channel` sets it up

                play: grpc.StreamStreamMultiCallable[bytes, pb.PlayResponse] = (
                    channel.stream_stream(f"/{SERVICE}/Play", None, pb.PlayResponse.FromString)
                )
                self._stream = play(iter(outbox.get, None))
                try:
                    for message in self._stream:
                        if message.HasField("welcome"):
                            self._hello.session_id = message.welcome.session_id
                            self.welcomed, failures = True, 0
                        yield message
                    return
                except grpc.RpcError as error:
                    if error.code().name not in (
                        _PASSING_LATER if self._hello.session_id else _PASSING
                    ):
                        raise Refused(error) from None
                    self.welcomed = False
                    broke(error, failures)
                finally:
                    outbox.put(None)
            self._closed.wait(_PAUSES[failures] if failures < len(_PAUSES) else 1.0)
            failures += 1
