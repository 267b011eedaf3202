"""Serves LadderService: takes uploads, and answers an account's calls about its own bots."""

import time
from collections import Counter
from collections.abc import Awaitable, Callable, Container
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import trio
from google.protobuf.message import Message

from zsir.v1 import ladder_pb2 as pb
from zsir_arena.authoring.check import BuildAndCheck
from zsir_arena.bots.cache import BuildCache
from zsir_arena.errors import ArenaError, BotError, Unfit
from zsir_arena.identity import Entrant, canonical
from zsir_arena.labels import name_key
from zsir_arena.ladder import background_jobs
from zsir_arena.ladder.config import Config
from zsir_arena.ladder.monitoring import Monitor
from zsir_arena.ladder.quotas import Quotas, read_sent_params
from zsir_arena.store.accounts import token_hash
from zsir_arena.store.admin import BotAdmin
from zsir_arena.store.store import Store
from zsir_arena.text import size
from zsir_arena.transport.grpc_calls import Call, Handler
from zsir_arena.transport.link import Refusal, Status
from zsir_arena.workers.jobs import Build, Compute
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
    _builders: Pool
    _tables: Pool
    _background: Pool
    _connected: Container[str]
    """The name keys of the remote bots that are here."""
    _monitor: Monitor
    _nursery: trio.Nursery

    def __post_init__(self) -> None:
        self.rejected: set[str] = set()
        """Versions that failed, and whose builds can go."""
        self._quotas = Quotas(self._store, self._config)
        self.submitting: set[str] = set()
        self._progress: dict[str, pb.GetProgressResponse] = {}  # by account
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
        if owner in self.submitting:
            raise Refusal(Status.RESOURCE_EXHAUSTED, "must wait for its account's last submission")
        self.submitting.add(owner)
        try:
            entrant = await self._receive(call, owner)
        except BaseException:
            self.submitting.remove(owner)
            raise
        # A task of the ladder's own, so that it goes on if the author's connection breaks.
        send, outcome = trio.open_memory_channel[pb.SubmitResponse](1)
        self._nursery.start_soon(self._examine, entrant, send.send_nowait)
        await call.write(await outcome.receive())

    async def _receive(self, call: Call, owner: str) -> Entrant:
        limit = self._config.max_bytes
        with self._cache.store.scratch() as scratch:
            upload, piece = Path(scratch, "upload.zip"), await _request(call, pb.SubmitRequest)
            name, is_final = piece.name.strip(), piece.name_is_final
            params = read_sent_params(piece.params_json)
            await trio.to_thread.run_sync(self._quotas.check_name, owner, name)
            with upload.open("wb") as file:
                while piece.chunk:
                    if file.tell() + len(piece.chunk) > limit:
                        raise Refusal(Status.RESOURCE_EXHAUSTED, f"is over {size(limit)}")
                    await trio.to_thread.run_sync(file.write, piece.chunk)
                    piece = await _request(call, pb.SubmitRequest)
            submitted = time.time()
            await trio.to_thread.run_sync(self._store.accounts.count_submission, owner)
            try:
                found = await self._compute(
                    background_jobs.take_upload, upload, limit, self._store.folder
                )
            except Unfit as unfit:
                raise Refusal(Status.INVALID_ARGUMENT, f"cannot be entered: {unfit}") from None
        name, params = name if is_final else found.name or name, found.values | params
        return Entrant(name, found.hash, canonical(params), owner, entered=submitted)

    async def _examine(self, entrant: Entrant, tell: Callable[[pb.SubmitResponse], None]) -> None:
        response = pb.SubmitResponse(
            name=entrant.name, version=entrant.hash, params_json=entrant.params
        )

        def reach(stage: str, output: str = "") -> None:
            self._progress[entrant.owner] = pb.GetProgressResponse(stage=stage, output=output)

        try:
            try:
                reach("waiting for other builds")
                await self._builders.run(Build((entrant,)), partial(reach, "building"))
                reach("being checked, once a table is free")
                await self._tables.run(BuildAndCheck((entrant,), self._config.format.clock))
                error = None
            except BotError as raised:
                error, response.failure, response.detail = raised, raised.trouble, raised.detail
            await trio.to_thread.run_sync(self._enter, entrant, error)
        except Refusal as refusal:
            response.failure = refusal.reason
        except ArenaError as trouble:
            response.failure = f"could not be taken in, through no fault of its own: {trouble}"
            response.failure = response.failure.rstrip(".")
        finally:
            self.submitting.remove(entrant.owner)
            del self._progress[entrant.owner]
        if response.failure:
            self.rejected.add(entrant.hash)
        who = {"bot": entrant.name, "version": entrant.hash, "account": entrant.owner}
        self._monitor.log("submitted", **who, failure=response.failure)
        tell(response)

    def _enter(self, entrant: Entrant, error: BotError | None) -> None:
        bots = self._store.bots
        with self._store.database.writing():
            bot = self._quotas.claim(entrant.owner, entrant.name)
            if error:
                passed = [known.identity for known in bots.versions_of(bot) if not known.failure]
                if entrant.identity not in passed:  # or it stays as it was
                    version = bots.add_version(bot, entrant._replace(failure=error.reason))
                    bots.add_to_log(version, f"{error}\n".encode(errors="replace"))
                return
            bots.make_current(bots.add_version(bot, entrant), entrant.entered)
            if name_key(entrant.name) not in self._connected:
                bots.set_connected(bot, None)
            bots.set_state(bot, "active", entrant.entered)

    async def _compute(self, function: Callable[..., _Outcome], *arguments: object) -> _Outcome:
        return await self._background.run(Compute(partial(function, *arguments)))

    async def _get_progress(self, call: Call, owner: str) -> None:
        await call.write(self._progress.get(owner, pb.GetProgressResponse()))

    async def _list_versions(self, call: Call, owner: str) -> None:
        versions = await self._compute(background_jobs.list_versions, self._store.folder, owner)
        await call.write(pb.ListVersionsResponse(versions=[pb.VersionInfo(**v) for v in versions]))

    async def _get_log(self, call: Call, owner: str) -> None:
        asked, admin = await _request(call, pb.GetLogRequest), BotAdmin(self._store, owner)
        output = await trio.to_thread.run_sync(admin.log, asked.name, asked.version)
        await call.write(pb.GetLogResponse(output=output))

    async def _get_records(self, call: Call, owner: str) -> None:
        asked, folder = await _request(call, pb.GetRecordsRequest), self._store.folder
        with self._cache.store.scratch() as scratch:
            path = Path(scratch, "records")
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
    """An empty one after the last."""
    with trio.move_on_after(_SILENCE_SECONDS):
        return await call.read(kind) or kind()
    raise Refusal(Status.DEADLINE_EXCEEDED, f"sent nothing for {_SILENCE_SECONDS} s")
