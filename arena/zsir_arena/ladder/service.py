"""Serves LadderService: takes uploads, and answers an account's calls about its own bots."""

import tempfile
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import trio
from google.protobuf.message import Message

from zsir.v1 import ladder_pb2 as pb
from zsir_arena.bots.cache import BuildCache
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.identity import canonical
from zsir_arena.common.text import size
from zsir_arena.ladder import background_jobs
from zsir_arena.ladder.config import Config
from zsir_arena.ladder.monitoring import Monitor
from zsir_arena.ladder.quotas import Quotas, read_sent_params
from zsir_arena.ladder.submissions import Outcome, Submissions
from zsir_arena.store.accounts import token_hash
from zsir_arena.store.admin import BotAdmin
from zsir_arena.store.store import Store
from zsir_arena.transport.grpc_calls import Call, Handler
from zsir_arena.transport.link import Refusal, Status
from zsir_arena.workers.jobs import Compute
from zsir_arena.workers.pool import Pool

SERVICE = pb.DESCRIPTOR.services_by_name["LadderService"].full_name
_SILENCE_SECONDS = 60
_CALLS_AT_ONCE = 4  # for each account
_RECORD_BYTES = 1024 * 1024

_Outcome = TypeVar("_Outcome")
_Request = TypeVar("_Request", bound=Message)


@dataclass
class LadderService:
    _store: Store
    _config: Config
    _cache: BuildCache
    _submissions: Submissions
    _background: Pool
    _monitor: Monitor

    def __post_init__(self) -> None:
        self._quotas = Quotas(self._store, self._config)
        self._uploading: set[str] = set()  # accounts
        self._calls = Counter[str]()
        self.token_hashes: dict[trio.CancelScope, str] = {}  # of the calls under way

    def handlers(self) -> dict[str, Handler]:
        methods = {
            "Submit": self._submit,
            "GetProgress": self._get_progress,
            "ListVersions": self._list_versions,
            "GetLog": self._get_log,
            "GetRecords": self._get_records,
            "RollBack": self._roll_back,
            "Retire": self._retire,
        }
        return {name: partial(self._authorised, method) for name, method in methods.items()}

    def review(self, revoked: set[str]) -> None:
        for scope, hash in self.token_hashes.items():
            if hash in revoked:
                scope.cancel()

    async def _authorised(self, method: Callable[[Call, str], Awaitable[None]], call: Call) -> None:
        scope = trio.CancelScope()
        try:
            owner = await trio.to_thread.run_sync(self._quotas.holder, call.token)
            self._calls[owner] += 1
            self.token_hashes[scope] = token_hash(call.token)
            try:
                if self._calls[owner] > _CALLS_AT_ONCE:
                    raise Refusal(Status.RESOURCE_EXHAUSTED, "has too many calls under way")
                with scope:
                    return await method(call, owner)
                raise Refusal(Status.UNAUTHENTICATED, "has a token that was revoked")
            finally:
                self._calls[owner] -= 1
                del self.token_hashes[scope]
        except Refusal as refusal:
            self._monitor.refused(refusal)
            raise Refusal(refusal.status, f"this bot {refusal.reason}.") from None
        except ArenaError as error:
            raise Refusal(Status.INVALID_ARGUMENT, str(error)[:1000]) from None
        except OSError as error:
            raise Refusal(Status.UNAVAILABLE, f"the ladder's disk: {error.strerror}.") from None

    async def _submit(self, call: Call, owner: str) -> None:
        await trio.to_thread.run_sync(self._quotas.check_submission, owner)
        if owner in self._uploading or self._submissions.is_busy_with(owner):
            raise Refusal(Status.RESOURCE_EXHAUSTED, "must wait for its account's last submission")
        self._uploading.add(owner)
        try:
            outcome = await self._receive(call, owner)
        finally:
            self._uploading.remove(owner)
        if isinstance(outcome, Refusal):
            raise outcome
        await call.write(outcome)

    async def _receive(self, call: Call, owner: str) -> Outcome:
        limit, piece = self._config.max_bytes, await _request(call, pb.SubmitRequest)
        name, is_final = piece.name.strip(), piece.name_is_final
        params = canonical(read_sent_params(piece.params_json))
        await trio.to_thread.run_sync(self._quotas.check_name, owner, name)
        # It has no name, so that not even a kill leaves it behind.
        with tempfile.TemporaryFile(dir=self._store.folder) as file:
            while piece.chunk:
                if file.tell() + len(piece.chunk) > limit:
                    raise Refusal(Status.RESOURCE_EXHAUSTED, f"is over {size(limit)}")
                await trio.to_thread.run_sync(file.write, piece.chunk)
                piece = await _request(call, pb.SubmitRequest)
            upload = await self._submissions.keep(owner, name, is_final, params, file)
        return await self._submissions.outcome_of(upload)

    async def _compute(self, function: Callable[..., _Outcome], *arguments: object) -> _Outcome:
        return await self._background.run(Compute(partial(function, *arguments)))

    async def _get_progress(self, call: Call, owner: str) -> None:
        await call.write(self._submissions.progress.get(owner, pb.GetProgressResponse()))

    async def _list_versions(self, call: Call, owner: str) -> None:
        versions = await self._compute(background_jobs.list_versions, self._store.folder, owner)
        await call.write(pb.ListVersionsResponse(versions=[pb.VersionInfo(**v) for v in versions]))

    async def _get_log(self, call: Call, owner: str) -> None:
        asked, admin = await _request(call, pb.GetLogRequest), BotAdmin(self._store, owner)
        output = await trio.to_thread.run_sync(admin.log, asked.name, asked.version)
        await call.write(pb.GetLogResponse(output=output))

    async def _get_records(self, call: Call, owner: str) -> None:
        asked, folder = await _request(call, pb.GetRecordsRequest), self._store.folder
        with ExitStack() as held:
            scratch = await trio.to_thread.run_sync(held.enter_context, self._cache.store.scratch())
            path = scratch / "records"
            which = owner, asked.name, asked.version
            await self._compute(background_jobs.write_records, folder, *which, path)
            with path.open(encoding="utf-8") as file:
                while lines := await trio.to_thread.run_sync(file.readlines, _RECORD_BYTES):
                    await call.write(pb.GetRecordsResponse(records=map(str.rstrip, lines)))

    async def _roll_back(self, call: Call, owner: str) -> None:
        asked = await _request(call, pb.RollBackRequest)

        def roll_back() -> str:
            with self._store.database.writing():
                self._quotas.check_name(owner, asked.name)
                return BotAdmin(self._store, owner).roll_back(asked.name, asked.version)

        await call.write(pb.RollBackResponse(version=await trio.to_thread.run_sync(roll_back)))

    async def _retire(self, call: Call, owner: str) -> None:
        asked, admin = await _request(call, pb.RetireRequest), BotAdmin(self._store, owner)
        await trio.to_thread.run_sync(admin.retire, asked.name)
        await call.write(pb.RetireResponse())


async def _request(call: Call, kind: type[_Request]) -> _Request:
    """Return the caller's next request, or an empty one after its last."""
    with trio.move_on_after(_SILENCE_SECONDS):
        return await call.read(kind) or kind()
    raise Refusal(Status.DEADLINE_EXCEEDED, f"sent nothing for {_SILENCE_SECONDS} s")
