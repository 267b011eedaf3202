"""Takes an upload that has ended through its build and its check, also after a restart."""

import time
from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import partial
from typing import IO

import trio

from zsir.v1 import ladder_pb2 as pb
from zsir_arena.authoring.check import BuildAndCheck
from zsir_arena.bots.cache import BuildCache
from zsir_arena.common.errors import ArenaError, BotError, Unfit
from zsir_arena.common.failure import AtFault
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import name_key
from zsir_arena.ladder.background_jobs import unpack_upload
from zsir_arena.ladder.config import Config
from zsir_arena.ladder.monitoring import Monitor
from zsir_arena.ladder.quotas import Quotas
from zsir_arena.store.store import Store
from zsir_arena.store.uploads import Upload
from zsir_arena.transport.link import Refusal, Status
from zsir_arena.workers.jobs import Build, Compute
from zsir_arena.workers.pool import Pool, prepare

FIRST_RETRY_SECONDS = 10.0
_LAST_RETRY_SECONDS = 600.0
_KEPT = (
    "is kept, and waits through no fault of its own: the ladder's machine cannot prepare it just "
    "now. The organiser's log says why. It is tried again, and counts from the end of this upload"
)

Outcome = pb.SubmitResponse | Refusal


@dataclass
class Submissions:
    _store: Store
    _config: Config
    _cache: BuildCache
    _builders: Pool
    _tables: Pool
    _background: Pool
    _connected: Container[str]
    """This holds the name keys of the remote bots that are connected."""
    _monitor: Monitor
    _nursery: trio.Nursery
    """This is the ladder's nursery, so a submission goes on if its author's connection breaks."""

    def __post_init__(self) -> None:
        self.progress: dict[str, pb.GetProgressResponse] = {}
        """This has the progress of each account whose upload is being examined."""
        self._examined = Counter[str]()
        self._quotas = Quotas(self._store, self._config)

    def resume(self) -> None:
        """Go on with the uploads that were waiting when the ladder last stopped."""
        for upload in self._store.uploads.waiting():
            self._nursery.start_soon(self._see_through, upload, None)

    def is_busy_with(self, owner: str) -> bool:
        return self._examined[owner] > 0

    async def keep(
        self, owner: str, name: str, name_is_final: bool, params: str, file: IO[bytes]
    ) -> Upload:
        """Put an upload that has just ended into the store."""
        ended, uploads = time.time(), self._store.uploads

        def write() -> Upload:
            file.seek(0)
            archive = file.read()
            with self._store.database.writing():
                self._store.uploads.count_submission(owner, 1)
                return uploads.add(
                    Upload(0, owner, name, name_is_final, params, ended, "", 1, ""), archive
                )

        with trio.CancelScope(shield=True):  # even a ladder that is stopping keeps it
            upload = await trio.to_thread.run_sync(write)
        return upload  # noqa: RET504  # mypy cannot know that this scope swallows nothing

    async def outcome_of(self, upload: Upload) -> Outcome:
        send, outcome = trio.open_memory_channel[Outcome](1)
        self._nursery.start_soon(self._see_through, upload, send.send_nowait)
        return await outcome.receive()

    async def _see_through(self, upload: Upload, tell: Callable[[Outcome], None] | None) -> None:
        """Examine an upload, and again after each fault of the arena's. Tell the first outcome."""
        seconds = FIRST_RETRY_SECONDS
        while True:
            outcome: Outcome
            is_decided = True
            self._examined[upload.owner] += 1
            try:
                outcome = await self._examine(upload)
            except ArenaError as trouble:
                is_decided, outcome = False, pb.SubmitResponse(name=upload.name, failure=_KEPT)
                self._monitor.log("held", bot=upload.name, account=upload.owner, why=str(trouble))
            finally:
                self._examined[upload.owner] -= 1
                self.progress.pop(upload.owner, None)
            if tell:
                tell(outcome)
            if is_decided:
                return
            await trio.sleep(seconds)
            tell, seconds = None, min(2 * seconds, _LAST_RETRY_SECONDS)

    async def _examine(self, upload: Upload) -> Outcome:
        limit, store = self._config.max_bytes, self._store
        unpack = partial(unpack_upload, store.folder, upload.id, limit, self._cache.store)
        try:
            upload = await self._background.run(Compute(unpack))
        except Unfit as unfit:
            await trio.to_thread.run_sync(store.uploads.remove, upload.id)
            return Refusal(Status.INVALID_ARGUMENT, f"cannot be entered: {unfit}")
        entrant = Entrant(
            upload.name, upload.hash, upload.params, upload.owner, entered=upload.time
        )

        def reach(stage: str, output: str = "") -> None:
            self.progress[upload.owner] = pb.GetProgressResponse(stage=stage, output=output)

        reach("waiting for other builds")
        built = await prepare(self._builders, Build((entrant,)), partial(reach, "building"))
        if isinstance(built, BotError):
            error: BotError | None = built
        else:
            reach("being checked, once a table is free")
            entrant = entrant._replace(remark=built)
            error = await prepare(self._tables, BuildAndCheck((entrant,), self._config.format))
        if error and error.failure.at_fault is AtFault.ARENA:
            raise error
        response = pb.SubmitResponse(
            name=upload.name, version=upload.hash, params_json=upload.params
        )
        if error:
            response.failure, response.detail = error.trouble, error.detail
        if refusal := await trio.to_thread.run_sync(self._decide, upload, entrant, error):
            response.failure = refusal.reason
        who = {"bot": entrant.name, "version": entrant.hash, "account": entrant.owner}
        self._monitor.log("submitted", **who, failure=response.failure)
        return response

    def _decide(self, upload: Upload, entrant: Entrant, error: BotError | None) -> Refusal | None:
        """The upload leaves the store in the same transaction that enters its version."""
        with self._store.database.writing():
            try:
                self._enter(entrant, error)
            except Refusal as refusal:
                return refusal
            finally:
                self._store.uploads.remove(upload.id)
        return None

    def _enter(self, entrant: Entrant, error: BotError | None) -> None:
        bots = self._store.bots
        bot = self._quotas.claim(entrant.owner, entrant.name)
        if error:
            passed = [known.identity for known in bots.versions_of(bot) if not known.failure]
            if entrant.identity not in passed:  # or it stays as it was
                failed = entrant._replace(failure=error.reason)
                version = bots.add_version(bot, failed, error.failure.kind)
                bots.add_to_log(version, f"{error}\n".encode(errors="replace"))
            return
        version = bots.add_version(bot, entrant)
        bots.accept(version, entrant.entered)
        if entrant.remark:
            bots.note_prepared(version, remark=entrant.remark)
            bots.add_to_log(version, f"[zsir: {entrant.remark}]\n".encode())
        if name_key(entrant.name) not in self._connected:
            bots.set_connected(bot, None)
