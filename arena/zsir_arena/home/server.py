"""A ladder, as seen from an author's machine."""

import hmac
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import grpc
from google.protobuf import json_format
from google.protobuf.message import Message

from zsir.channel import open_channel
from zsir.v1 import ladder_pb2 as pb
from zsir_arena.errors import ArenaError

_SERVICE = pb.DESCRIPTOR.services_by_name["LadderService"].full_name
_CHUNK = 1024 * 1024
_Response = TypeVar("_Response", bound=Message)


@dataclass(frozen=True)
class Server:
    address: str
    token: str = field(repr=False)
    ca: Path | None = None
    insecure: bool = False

    def channel(self) -> grpc.Channel:
        try:
            return open_channel(self.address, self.ca, self.insecure)
        except OSError as error:
            raise ArenaError(f"cannot read {self.ca}: {error.strerror}.") from None

    def sealed(self, private: str) -> str:
        """A hash for a public version, which nobody without the token can test a guess against."""
        return hmac.new(self.token.encode(), private.encode(), "sha256").hexdigest()[:16]

    def explain(self, error: grpc.RpcError) -> str:
        if "http2 header" in (error.details() or ""):
            return f"{self.address} is a web server. The ladder's join page gives the right port."
        if error.code() is not grpc.StatusCode.UNAVAILABLE:
            return f"the ladder at {self.address} says: {error.details()}"
        return (
            f"cannot reach a ladder at {self.address} ({error.details()}). If its certificate is "
            "its own, or it has one on this machine, give --ca FILE."
        )

    def submit(self, name: str, archive: bytes) -> pb.SubmitResponse:
        pieces = (
            pb.SubmitRequest(name=name, chunk=archive[start : start + _CHUNK])
            for start in range(0, len(archive), _CHUNK)
        )
        (response,) = self._call("Submit", pieces, pb.SubmitResponse)
        return response

    # The rest is as the ladder's own `Office` does it.

    def list_versions(self) -> list[dict[str, Any]]:
        (listed,) = self._call("ListVersions", [pb.ListVersionsRequest()], pb.ListVersionsResponse)
        return [
            json_format.MessageToDict(version, always_print_fields_with_no_presence=True)
            for version in listed.versions
        ]

    def log(self, name: str, version: str = "") -> bytes:
        request = pb.GetLogRequest(name=name, version=version)
        (response,) = self._call("GetLog", [request], pb.GetLogResponse)
        return response.output

    def records(self, name: str, version: str = "") -> Iterator[str]:
        request = pb.GetRecordsRequest(name=name, version=version)
        for response in self._call("GetRecords", [request], pb.GetRecordsResponse):
            yield from response.records

    def roll_back(self, name: str, version: str = "") -> str:
        request = pb.RollBackRequest(name=name, version=version)
        (response,) = self._call("RollBack", [request], pb.RollBackResponse)
        return response.version

    def retire(self, name: str) -> None:
        (_,) = self._call("Retire", [pb.RetireRequest(name=name)], pb.RetireResponse)

    def _call(
        self, method: str, requests: Iterable[Message], kind: type[_Response]
    ) -> Iterator[_Response]:
        with self.channel() as channel:
            call: grpc.StreamStreamMultiCallable[bytes, _Response] = channel.stream_stream(
                f"/{_SERVICE}/{method}", response_deserializer=kind.FromString
            )
            sent = (request.SerializeToString() for request in requests)
            try:
                yield from call(sent, metadata=(("authorization", f"Bearer {self.token}"),))
            except grpc.RpcError as error:
                raise ArenaError(self.explain(error)) from None
