"""Calls a ladder from an author's machine, to upload a bot or to look after their own."""

import json
import math
import os
import re
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar, cast

import grpc
from google.protobuf import json_format
from google.protobuf.message import Message

from zsir.channel import open_channel
from zsir.v1 import ladder_pb2 as pb
from zsir_arena.common.errors import ArenaError, BotError, UsageError, trying_to
from zsir_arena.common.identity import Entrant
from zsir_arena.common.notices import say
from zsir_arena.common.system import hide_own_environment
from zsir_arena.common.text import count, duration, size
from zsir_arena.records.format import Record
from zsir_arena.store.listed_version import ListedVersions

_SERVICE = pb.DESCRIPTOR.services_by_name["LadderService"].full_name
SILENCE = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)
# Something listens, but no connection came of it. gRPC tells that only in words.
_FAILED_HANDSHAKE = re.compile("failed to connect(?!.* to remote host)")
_HTTP_STATUS = re.compile(r"http2 header with status: (\d+)")
_PROGRESS_SECONDS, _QUIET_SECONDS = 2.0, 30.0
_IS_KEPT = "The ladder has the whole upload, and will go on with it. zsir bot list will show it."
_CHALLENGE_POLL_SECONDS, _CHALLENGE_NEWS_SECONDS = 0.2, 10.0
_CHUNK = 1024 * 1024
_Response = TypeVar("_Response", bound=Message)


def where_to_find(challenge: int) -> str:
    return (
        f"Challenge {challenge} goes on if you leave. Its result is then on the ladder's My page, "
        f"or add your --server to: zsir challenge --resume {challenge}"
    )


def _is_silence(error: ArenaError) -> bool:
    """Say whether a call failed because the ladder did not answer."""
    return isinstance(error.__context__, grpc.RpcError) and error.__context__.code() in SILENCE


@dataclass(frozen=True)
class LadderClient:
    address: str
    token: str = field(repr=False)
    ca: Path | None = None
    insecure: bool = False
    division: str = ""

    @classmethod
    def of(
        cls, address: str | None, ca: Path | None, insecure: bool, division: str = ""
    ) -> "LadderClient":
        """Make a client from a command's options and the account's token in ZSIR_TOKEN."""
        if not address:
            raise UsageError("say which ladder, with --server HOST:PORT.")
        is_host = "/" not in address and address.split(":")[-1].isdigit()
        if not is_host and not address.startswith("unix:"):
            raise UsageError(
                f"--server is HOST:PORT, as the ladder's join page gives it, not {address}."
            )
        # Taken out, so that neither a bot nor its build inherits it.
        token = os.environ.pop("ZSIR_TOKEN", "").strip()
        hide_own_environment()
        if not token or not token.isascii() or not token.isprintable():
            raise UsageError("put a token in ZSIR_TOKEN. You can make one on the ladder's My page.")
        return cls(address, token, ca, insecure, division or os.environ.get("ZSIR_DIVISION", ""))

    def channel(self) -> grpc.Channel:
        with trying_to(f"read {self.ca}"):
            return open_channel(self.address, self.ca, self.insecure)

    def health(self, seconds: float) -> grpc.StatusCode:
        """Return the status of a health check, which is OK from a ladder.

        Any other code that is not in `SILENCE` means that some other server answered.
        """
        with self.channel() as channel:
            check: grpc.UnaryUnaryMultiCallable[bytes, bytes]
            check = channel.unary_unary("/grpc.health.v1.Health/Check")
            try:
                check(b"", timeout=seconds)
            except grpc.RpcError as error:
                return error.code()
        return grpc.StatusCode.OK

    def explain(self, error: grpc.RpcError) -> str:
        if found := _HTTP_STATUS.search(error.details() or ""):  # a ladder never sends one
            if found[1] == "413":
                return (
                    f"a proxy at {self.address} refuses an upload of this size (HTTP 413). "
                    "Ask the organiser to raise its limit: in nginx, client_max_body_size."
                )
            if found[1] in ("502", "503", "504"):
                return (
                    f"a proxy at {self.address} gets no answer from the ladder (HTTP {found[1]})."
                )
        if error.code() not in SILENCE and self.health(5) not in (grpc.StatusCode.OK, *SILENCE):
            return (
                f"{self.address} does not answer as a ladder does ({error.details()}). Its join "
                "page gives the port for bots, which is not the one for pages."
            )
        if error.code() is not grpc.StatusCode.UNAVAILABLE:
            return f"the ladder at {self.address} says: {error.details()}"
        trouble = f"cannot reach a ladder at {self.address} ({error.details()})."
        if not _FAILED_HANDSHAKE.match(error.details() or ""):
            return trouble
        return (
            f"{trouble} If its certificate is its own, or it has one on this machine, "
            "give --ca FILE."
        )

    def submit(self, entrant: Entrant, archive: bytes) -> pb.SubmitResponse:
        """Upload a bot and wait for the ladder's verdict. Raise `BotError` if it is rejected."""
        pieces = (
            pb.SubmitRequest(chunk=archive[at : at + _CHUNK])
            for at in range(0, len(archive), _CHUNK)
        )
        first = next(pieces)
        first.name, first.name_is_final, first.params_json = entrant.name, True, entrant.params
        say(f"Uploading {entrant.name} ({size(len(archive))}), for the ladder to build and check.")
        done, examined = threading.Event(), threading.Event()
        threading.Thread(target=self._tell_progress, args=[done, examined], daemon=True).start()
        try:
            (outcome,) = self._call(pb.SubmitResponse, chain([first], pieces))
        except ArenaError as error:
            if examined.is_set() and _is_silence(error):
                raise ArenaError(f"{error}\n{_IS_KEPT}") from None
            raise
        finally:
            done.set()
        if outcome.failure:
            raise BotError(outcome.name, f"was not accepted: it {outcome.failure}", outcome.detail)
        return outcome

    def _tell_progress(self, done: threading.Event, examined: threading.Event) -> None:
        """Report each step of the ladder's build and check, and repeat a step that takes long."""
        started = told_at = time.monotonic()
        told = ""
        with suppress(ArenaError):
            while not done.wait(_PROGRESS_SECONDS):
                (progress,) = self._call(pb.GetProgressResponse, [pb.GetProgressRequest()])
                news = ": ".join(filter(None, [progress.stage, progress.output]))
                if progress.place > 1 and not progress.output:
                    news += f" (place {progress.place:,})"
                now = time.monotonic()
                if news:
                    examined.set()
                if news and not done.is_set() and (news != told or now - told_at > _QUIET_SECONDS):
                    say(f"After {duration(round(now - started))}, {news}")
                    told, told_at = news, now

    def challenge(self, request: pb.ChallengeRequest, archive: bytes) -> int:
        """Ask for a challenge, with the bot's zip unless it is submitted, and give its number."""
        request.chunk = archive[:_CHUNK]
        rest = (
            pb.ChallengeRequest(chunk=archive[at : at + _CHUNK])
            for at in range(_CHUNK, len(archive), _CHUNK)
        )
        (stored,) = self._call(pb.ChallengeResponse, chain([request], rest))
        return stored.id

    def await_challenge(self, number: int) -> pb.GetChallengeResponse:
        """Wait until a challenge is over, even through a restart of the ladder."""
        told_at = time.monotonic()
        heard_at = -math.inf
        while True:
            now = time.monotonic()
            try:
                (state,) = self._call(pb.GetChallengeResponse, [pb.GetChallengeRequest(id=number)])
            except ArenaError as error:
                if not _is_silence(error):
                    raise
                if now - heard_at > _QUIET_SECONDS:
                    raise ArenaError(f"{error}\n{where_to_find(number)}") from None
            else:
                heard_at = time.monotonic()
                if state.is_over:
                    return state
                if now - told_at > _CHALLENGE_NEWS_SECONDS:
                    told_at = now
                    played = f"{state.played:,} of {count(state.matches, 'match')} played."
                    say(played if state.played else "It waits to be built, or for a table.")
            time.sleep(_CHALLENGE_POLL_SECONDS)

    def challenge_records(self, number: int) -> Iterator[Record]:
        request = pb.GetChallengeRecordsRequest(id=number)
        for response in self._call(pb.GetChallengeRecordsResponse, [request]):
            yield from map(json.loads, response.records)

    # The methods below match those of `BotAdmin`, so that `zsir bot` can use either.

    def list_versions(self) -> ListedVersions:
        (listed,) = self._call(pb.ListVersionsResponse, [pb.ListVersionsRequest()])
        as_dict = json_format.MessageToDict(
            listed, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
        )
        return cast(ListedVersions, as_dict)

    def log(self, name: str, version: str = "") -> bytes:
        (log,) = self._call(pb.GetLogResponse, [pb.GetLogRequest(name=name, version=version)])
        return log.output

    def records(self, name: str, version: str = "") -> Iterator[str]:
        request = pb.GetRecordsRequest(name=name, version=version)
        for response in self._call(pb.GetRecordsResponse, [request]):
            yield from response.records

    def roll_back(self, name: str, version: str = "") -> str:
        (now,) = self._call(pb.RollBackResponse, [pb.RollBackRequest(name=name, version=version)])
        return now.version

    def choose(self, name: str) -> None:
        (_,) = self._call(pb.ChooseResponse, [pb.ChooseRequest(name=name)])

    def retire(self, name: str) -> None:
        (_,) = self._call(pb.RetireResponse, [pb.RetireRequest(name=name)])

    def _call(self, kind: type[_Response], requests: Iterable[Any]) -> Iterator[_Response]:
        method = kind.__name__.removesuffix("Response")
        with self.channel() as channel:
            call: grpc.StreamStreamMultiCallable[bytes, _Response] = channel.stream_stream(
                f"/{_SERVICE}/{method}", response_deserializer=kind.FromString
            )
            sent = map(self._encode, requests)
            try:
                yield from call(sent, metadata=(("authorization", f"Bearer {self.token}"),))
            except grpc.RpcError as error:
                raise ArenaError(self.explain(error)) from None

    def _encode(self, request: Any) -> bytes:
        request.division = self.division
        return bytes(request.SerializeToString())
