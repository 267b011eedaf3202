"""Serves the calls of ladder.proto: checks each caller's token, and passes it to the service."""

import tempfile
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

import trio
from google.protobuf.message import Message

from zsir.v1 import ladder_pb2 as pb
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import canonical
from zsir_arena.ladder import background_jobs
from zsir_arena.ladder.challenge_scheduler import ChallengeScheduler
from zsir_arena.ladder.challenges import SentBot
from zsir_arena.ladder.machine import Machine
from zsir_arena.ladder.quotas import holder, read_sent_params
from zsir_arena.ladder.service import Service
from zsir_arena.ladder.submissions import Submissions
from zsir_arena.store.store import Store
from zsir_arena.store.tokens import token_hash
from zsir_arena.transport.grpc_calls import Call, Handler
from zsir_arena.transport.link import Refusal, Status
from zsir_arena.workers.jobs import Compute

SERVICE = pb.DESCRIPTOR.services_by_name["LadderService"].full_name
_SILENCE_SECONDS = 60
_CALLS_AT_ONCE = 8  # for each account
_RECORD_BYTES = 1024 * 1024

_Outcome = TypeVar("_Outcome")
_Request = TypeVar("_Request", bound=Message)
_Method = Callable[[Call, Service, Any], Awaitable[None]]
"""A method is given its call, the service for the caller's account, and the first request."""


class GrpcService:
    def __init__(
        self,
        store: Store,
        machine: Machine,
        submissions: Submissions,
        challenges: ChallengeScheduler,
    ) -> None:
        self.token_hashes: dict[trio.CancelScope, str] = {}  # of the calls under way
        self._store = store
        self._machine = machine
        self._submissions = submissions
        self._challenges = challenges
        self._calls = Counter[str]()

    def handlers(self) -> dict[str, Handler]:
        methods: dict[str, _Method] = {
            "Submit": self._submit,
            "GetProgress": self._get_progress,
            "ListVersions": self._list_versions,
            "GetLog": self._get_log,
            "GetRecords": self._get_records,
            "RollBack": self._roll_back,
            "Retire": self._retire,
            "Choose": self._choose,
            "Challenge": self._challenge,
            "GetChallenge": self._get_challenge,
            "GetChallengeRecords": self._get_challenge_records,
        }
        return {
            name: partial(self._authorised, method, getattr(pb, f"{name}Request"))
            for name, method in methods.items()
        }

    def review(self, revoked: set[str]) -> None:
        for scope, hash in self.token_hashes.items():
            if hash in revoked:
                scope.cancel()

    async def _authorised(self, method: _Method, kind: type[Any], call: Call) -> None:
        scope = trio.CancelScope()
        try:
            owner = await trio.to_thread.run_sync(holder, self._store, call.token)
            self._calls[owner] += 1
            self.token_hashes[scope] = token_hash(call.token)
            try:
                if self._calls[owner] > _CALLS_AT_ONCE:
                    raise Refusal(Status.RESOURCE_EXHAUSTED, "has too many calls under way")
                with scope:
                    asked = await _request(call, kind)
                    find = self._store.divisions.find_public
                    store = self._store.of(await trio.to_thread.run_sync(find, asked.division))
                    return await method(call, Service(store, owner), asked)
                raise Refusal(Status.UNAUTHENTICATED, "has a token that was revoked")
            finally:
                self._calls[owner] -= 1
                del self.token_hashes[scope]
        except Refusal as refusal:
            self._machine.monitor.refused(refusal)
            raise Refusal(refusal.status, f"this bot {refusal.reason}.") from None
        except ArenaError as error:
            raise Refusal(Status.INVALID_ARGUMENT, str(error)[:1000]) from None
        except OSError as error:
            raise Refusal(Status.UNAVAILABLE, f"the ladder's disk: {error.strerror}.") from None

    async def _submit(self, call: Call, service: Service, piece: pb.SubmitRequest) -> None:
        name, is_final = piece.name.strip(), piece.name_is_final
        params = canonical(read_sent_params(piece.params_json))
        await trio.to_thread.run_sync(service.check_upload, name)
        async with _receiving(call, service, piece) as file:
            with trio.CancelScope(shield=True):  # even a ladder that is stopping keeps it
                upload = await trio.to_thread.run_sync(service.upload, name, is_final, params, file)
        outcome = await self._submissions.outcome_of(upload)
        if isinstance(outcome, Refusal):
            raise outcome
        await call.write(outcome)

    async def _compute(self, function: Callable[..., _Outcome], *arguments: object) -> _Outcome:
        return await self._machine.background.run(Compute(partial(function, *arguments)))

    async def _get_progress(self, call: Call, service: Service, _: pb.GetProgressRequest) -> None:
        progress = pb.GetProgressResponse()
        if queue := await trio.to_thread.run_sync(service.queue):
            progress.stage, progress.output = queue[-1].stage
            progress.place = queue[-1].place
        await call.write(progress)

    async def _list_versions(self, call: Call, service: Service, _: pb.ListVersionsRequest) -> None:
        whose = self._store.folder, service.store.division, service.owner
        listed = await self._compute(background_jobs.list_versions, *whose)
        await call.write(
            pb.ListVersionsResponse(
                versions=[pb.VersionInfo(**version) for version in listed["versions"]],
                division=listed["division"],
                other_divisions=listed["other_divisions"],
            )
        )

    async def _get_log(self, call: Call, service: Service, asked: pb.GetLogRequest) -> None:
        output = await trio.to_thread.run_sync(service.log, asked.name, asked.version)
        await call.write(pb.GetLogResponse(output=output))

    async def _get_records(self, call: Call, service: Service, asked: pb.GetRecordsRequest) -> None:
        whose = self._store.folder, service.store.division, service.owner
        write = partial(background_jobs.write_records, *whose, asked.name, asked.version)
        await self._send_records(call, write, pb.GetRecordsResponse)

    async def _send_records(
        self, call: Call, write: Callable[[Path], None], response: Callable[..., Message]
    ) -> None:
        """Have a worker write records to a file, and send its lines."""
        with ExitStack() as held:
            scratch = self._machine.cache.store.scratch()
            path = await trio.to_thread.run_sync(held.enter_context, scratch) / "records"
            await self._compute(write, path)
            with path.open(encoding="utf-8") as file:
                while lines := await trio.to_thread.run_sync(file.readlines, _RECORD_BYTES):
                    await call.write(response(records=map(str.rstrip, lines)))

    async def _roll_back(self, call: Call, service: Service, asked: pb.RollBackRequest) -> None:
        version = await trio.to_thread.run_sync(service.roll_back, asked.name, asked.version)
        await call.write(pb.RollBackResponse(version=version))

    async def _retire(self, call: Call, service: Service, asked: pb.RetireRequest) -> None:
        await trio.to_thread.run_sync(service.retire, asked.name)
        await call.write(pb.RetireResponse())

    async def _choose(self, call: Call, service: Service, asked: pb.ChooseRequest) -> None:
        await trio.to_thread.run_sync(service.choose, asked.name)
        await call.write(pb.ChooseResponse())

    async def _challenge(self, call: Call, service: Service, asked: pb.ChallengeRequest) -> None:
        challenges, matches, sent = service.challenges, asked.matches or None, None
        if asked.chunk:
            params = canonical(read_sent_params(asked.params_json))
            await trio.to_thread.run_sync(challenges.check, asked.rival, matches)
            async with _receiving(call, service, asked) as file:
                file.seek(0)
                sent = SentBot(params, await trio.to_thread.run_sync(file.read))
        elif asked.params_json:
            raise ArenaError(
                "a submitted bot plays with the parameters that it was submitted with."
            )
        ask = partial(challenges.ask, asked.name, asked.rival, matches, sent)
        number = await trio.to_thread.run_sync(ask)
        await self._challenges.review()  # so that it need not wait for the ladder's next look
        await call.write(pb.ChallengeResponse(id=number))

    async def _get_challenge(
        self, call: Call, service: Service, asked: pb.GetChallengeRequest
    ) -> None:
        await call.write(await trio.to_thread.run_sync(_describe_challenge, service, asked.id))

    async def _get_challenge_records(
        self, call: Call, service: Service, asked: pb.GetChallengeRecordsRequest
    ) -> None:
        which = self._store.folder, service.owner, asked.id
        write = partial(background_jobs.write_challenge_records, *which)
        await self._send_records(call, write, pb.GetChallengeRecordsResponse)


def _describe_challenge(service: Service, number: int) -> pb.GetChallengeResponse:
    view = service.challenges.view(number)
    response = pb.GetChallengeResponse(
        names=view.names,
        side=view.side,
        matches=view.matches,
        played=view.played,
        seconds=view.seconds,
        is_over=view.is_over,
    )
    if view.is_over:
        response.log, response.peak_memory = view.log(), view.peak_memory()
    if view.failure:
        response.failed_side = view.names.index(view.failure.name)
        response.failure, response.detail = view.failure.trouble, view.failure.detail
    return response


@asynccontextmanager
async def _receiving(
    call: Call, service: Service, piece: pb.SubmitRequest | pb.ChallengeRequest
) -> AsyncIterator[IO[bytes]]:
    """Gather the zip that begins in this request, in a file that lasts as long as the block."""
    # It has no name, so that not even a kill leaves it behind.
    with tempfile.TemporaryFile(dir=service.store.folder) as file:
        while piece.chunk:
            service.check_size(file.tell() + len(piece.chunk))
            await trio.to_thread.run_sync(file.write, piece.chunk)
            piece = await _request(call, type(piece))
        yield file


async def _request(call: Call, kind: type[_Request]) -> _Request:
    """Return the caller's next request, or an empty one after its last."""
    with trio.move_on_after(_SILENCE_SECONDS):
        return await call.read(kind) or kind()
    raise Refusal(Status.DEADLINE_EXCEEDED, f"sent nothing for {_SILENCE_SECONDS} s")
