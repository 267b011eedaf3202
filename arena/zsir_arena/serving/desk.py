"""LadderService: submissions, and an account's view of its own bots."""

import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Container
from functools import partial
from pathlib import Path
from typing import TypeVar

import trio
from google.protobuf.message import Message

from zsir.v1 import ladder_pb2 as pb
from zsir_arena.errors import ArenaError, BotError
from zsir_arena.hosting.archives import Unfit
from zsir_arena.hosting.names import name_key
from zsir_arena.hosting.workshop import Entry, Workshop
from zsir_arena.ladder.accounts import token_hash
from zsir_arena.ladder.office import Office
from zsir_arena.ladder.store import Store
from zsir_arena.serving import clerks
from zsir_arena.serving.config import Config
from zsir_arena.serving.rights import Rights
from zsir_arena.serving.watch import Watch
from zsir_arena.stats.standings import canonical
from zsir_arena.text import size
from zsir_arena.transport.calls import Call, Handler
from zsir_arena.transport.link import Refusal, Status
from zsir_arena.work.crew import Crew
from zsir_arena.work.jobs import Prepare

SERVICE = pb.DESCRIPTOR.services_by_name["LadderService"].full_name
_SILENCE_SECONDS = 60
_CALLS_AT_ONCE = 4  # for each account
_RECORD_BYTES = 1024 * 1024

_Request = TypeVar("_Request", bound=Message)


class Desk:
    def __init__(
        self,
        store: Store,
        config: Config,
        workshop: Workshop,
        builders: Crew,
        clerk: Crew,
        connected: Container[str],
        watch: Watch,
        nursery: trio.Nursery,
    ) -> None:
        """`connected` has the name keys of the remote bots that are here."""
        self.examined: set[str] = set()
        """Versions that failed, and whose builds can go."""
        self._store = store
        self._config = config
        self._rights = Rights(store, config)
        self._workshop = workshop
        self._builders = builders
        self._clerk = clerk
        self._connected = connected
        self._watch = watch
        self._nursery = nursery
        self._submitting: set[str] = set()
        self._calls = Counter[str]()
        self._open: dict[trio.CancelScope, str] = {}

    def handlers(self) -> dict[str, Handler]:
        methods = {
            "Submit": self._submit,
            "ListVersions": self._list_versions,
            "GetLog": self._get_log,
            "GetRecords": self._get_records,
            "RollBack": self._roll_back,
            "Retire": self._retire,
        }
        return {name: partial(self._guard, method) for name, method in methods.items()}

    @property
    def busy(self) -> bool:
        return bool(self._submitting)

    @property
    def token_hashes(self) -> set[str]:
        return set(self._open.values())

    def review(self, revoked: set[str]) -> None:
        for scope, hash in self._open.items():
            if hash in revoked:
                scope.cancel()

    async def _guard(self, method: Callable[[Call, str], Awaitable[None]], call: Call) -> None:
        scope = trio.CancelScope()
        try:
            owner = await trio.to_thread.run_sync(self._rights.holder, call.token)
            self._calls[owner] += 1
            self._open[scope] = token_hash(call.token)
            try:
                if self._calls[owner] > _CALLS_AT_ONCE:
                    raise Refusal(Status.RESOURCE_EXHAUSTED, "has too many calls under way")
                with scope:
                    return await method(call, owner)
                raise Refusal(Status.UNAUTHENTICATED, "has a token that was revoked")
            finally:
                self._calls[owner] -= 1
                del self._open[scope]
        except Refusal as refusal:
            self._watch.refused(refusal)
            raise Refusal(refusal.status, f"this bot {refusal.reason}.") from None
        except ArenaError as error:
            raise Refusal(Status.INVALID_ARGUMENT, str(error)[:1000]) from None
        except OSError as error:
            raise Refusal(Status.UNAVAILABLE, f"the ladder's disk: {error.strerror}.") from None

    async def _submit(self, call: Call, owner: str) -> None:
        await trio.to_thread.run_sync(self._rights.check_submission, owner)
        if owner in self._submitting:
            raise Refusal(Status.RESOURCE_EXHAUSTED, "must wait for its account's last submission")
        self._submitting.add(owner)
        try:
            entry, submitted = await self._receive(call, owner)
        except BaseException:
            self._submitting.remove(owner)
            raise
        # A task of the ladder's own, so that it goes on if the author's connection breaks.
        send, outcome = trio.open_memory_channel[pb.SubmitResponse](1)
        self._nursery.start_soon(self._examine, owner, entry, submitted, send.send_nowait)
        await call.write(await outcome.receive())

    async def _receive(self, call: Call, owner: str) -> tuple[Entry, float]:
        limit = self._config.max_bytes
        with self._scratch() as scratch:
            upload, piece = Path(scratch, "upload.zip"), await _request(call, pb.SubmitRequest)
            name = piece.name.strip()
            await trio.to_thread.run_sync(self._rights.check_name, owner, name)
            with upload.open("wb") as file:
                while piece.chunk:
                    if file.tell() + len(piece.chunk) > limit:
                        raise Refusal(Status.RESOURCE_EXHAUSTED, f"is over {size(limit)}")
                    await trio.to_thread.run_sync(file.write, piece.chunk)
                    piece = await _request(call, pb.SubmitRequest)
            submitted = time.time()
            await trio.to_thread.run_sync(self._rights.accounts.count_submission, owner)
            entry = await self._clerk.run(clerks.Receive(upload, name, limit))
        if isinstance(entry, Unfit):
            raise Refusal(Status.INVALID_ARGUMENT, f"cannot be entered: {entry}")
        return entry, submitted

    async def _examine(
        self, owner: str, entry: Entry, submitted: float, tell: Callable[[pb.SubmitResponse], None]
    ) -> None:
        response = pb.SubmitResponse(name=entry.name, version=entry.version)
        try:
            error = await self._builders.run(Prepare(entry, self._config.format.clock))
            await trio.to_thread.run_sync(self._enter, owner, entry, submitted, error)
            if error:
                response.failure, response.detail = error.trouble, error.output
        except Refusal as refusal:
            response.failure = refusal.reason
        except ArenaError as trouble:
            response.failure = f"could not be taken in, through no fault of its own: {trouble}"
            response.failure = response.failure.rstrip(".")
        finally:
            self._submitting.remove(owner)
        if response.failure:
            self.examined.add(entry.version)
        self._watch.log(
            "submitted",
            bot=entry.name,
            version=entry.version,
            account=owner,
            failure=response.failure,
        )
        tell(response)

    def _enter(self, owner: str, entry: Entry, submitted: float, error: BotError | None) -> None:
        registry, params = self._store.registry, canonical(entry.params)
        with self._store.database.writing():
            bot = self._rights.claim(owner, entry.name)
            if error and any(
                e.hash == entry.version and not e.failure for e in registry.versions_of(bot)
            ):
                return  # it passed before, and stays as it was
            failure = error.trouble if error else ""
            version = registry.add_version(bot, "hosted", entry.version, params, failure, submitted)
            if error:
                registry.add_to_log(version, f"{error}\n".encode(errors="replace"))
                return
            archive = self._workshop.snapshot_path(entry.version).read_bytes()
            registry.keep_snapshot(entry.version, archive)
            registry.make_current(version, submitted)
            if name_key(entry.name) not in self._connected:
                registry.set_connected(bot, None)
            registry.set_state(bot, "active", submitted)

    async def _list_versions(self, call: Call, owner: str) -> None:
        versions = await self._clerk.run(clerks.ListVersions(self._store.folder, owner))
        await call.write(pb.ListVersionsResponse(versions=[pb.VersionInfo(**v) for v in versions]))

    async def _get_log(self, call: Call, owner: str) -> None:
        asked, office = await _request(call, pb.GetLogRequest), Office(self._store, owner)
        output = await trio.to_thread.run_sync(office.log, asked.name, asked.version)
        await call.write(pb.GetLogResponse(output=output))

    async def _get_records(self, call: Call, owner: str) -> None:
        asked, folder = await _request(call, pb.GetRecordsRequest), self._store.folder
        with self._scratch() as scratch:
            path = Path(scratch, "records")
            await self._clerk.run(
                clerks.WriteRecords(folder, owner, asked.name, asked.version, path)
            )
            with path.open(encoding="utf-8") as file:
                while lines := await trio.to_thread.run_sync(file.readlines, _RECORD_BYTES):
                    await call.write(pb.GetRecordsResponse(records=map(str.rstrip, lines)))

    async def _roll_back(self, call: Call, owner: str) -> None:
        asked = await _request(call, pb.RollBackRequest)

        def roll_back() -> str:
            with self._store.database.writing():
                self._rights.check_name(owner, asked.name)
                return Office(self._store, owner).roll_back(asked.name, asked.version)

        await call.write(pb.RollBackResponse(version=await trio.to_thread.run_sync(roll_back)))

    async def _retire(self, call: Call, owner: str) -> None:
        asked, office = await _request(call, pb.RetireRequest), Office(self._store, owner)
        await trio.to_thread.run_sync(office.retire, asked.name)
        await call.write(pb.RetireResponse())

    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        self._workshop.folder.mkdir(mode=0o700, exist_ok=True)
        return tempfile.TemporaryDirectory(dir=self._workshop.folder)


async def _request(call: Call, kind: type[_Request]) -> _Request:
    """An empty one after the last."""
    with trio.move_on_after(_SILENCE_SECONDS):
        return await call.read(kind) or kind()
    raise Refusal(Status.DEADLINE_EXCEEDED, f"sent nothing for {_SILENCE_SECONDS} s")
