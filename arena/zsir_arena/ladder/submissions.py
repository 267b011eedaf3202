"""Takes an upload that has ended through its build and its check, also after a restart."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

import trio

from zsir.v1 import ladder_pb2 as pb
from zsir_arena.authoring.check import BuildAndCheck
from zsir_arena.common.errors import BotError, Unfit, explained
from zsir_arena.common.failure import AtFault
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import name_key
from zsir_arena.ladder.background_jobs import unpack_upload
from zsir_arena.ladder.config import config_of
from zsir_arena.ladder.division import RunningDivision
from zsir_arena.ladder.machine import BUILDERS, Machine
from zsir_arena.ladder.quotas import Quotas, for_a_page
from zsir_arena.store.activity import Stage
from zsir_arena.store.store import Store
from zsir_arena.store.uploads import Upload
from zsir_arena.transport.link import Refusal, Status
from zsir_arena.workers.jobs import Build, Compute, WithMemory
from zsir_arena.workers.pool import prepare

FIRST_RETRY_SECONDS = 10.0
_LAST_RETRY_SECONDS = 600.0
_KEPT = (
    "is kept, and waits through no fault of its own: the ladder's machine cannot prepare it just "
    "now. The organiser's log says why. It is tried again, and counts from the end of this upload"
)

_HELD = Stage("held through no fault of its own, and tried again soon")
_CHECKS_WEIGHT = 4.0  # an entrant waits for a check, and nobody for one rated match
_REMEMBERED_SECONDS = 60.0

Outcome = pb.SubmitResponse | Refusal


@dataclass
class _Verdict:
    """This is the first outcome of examining an upload."""

    is_known: trio.Event = field(default_factory=trio.Event)
    outcome: Outcome = field(default_factory=pb.SubmitResponse)


class Submissions:
    def __init__(
        self,
        store: Store,
        machine: Machine,
        divisions: Mapping[int, RunningDivision],
        nursery: trio.Nursery,
    ) -> None:
        """The nursery is the ladder's, so a submission outlasts its author's connection."""
        self.stages: dict[int, Stage] = {}
        self._store = store
        self._machine = machine
        self._divisions = divisions
        self._nursery = nursery
        self._checks = machine.local_tables.share(_CHECKS_WEIGHT)
        self._verdicts: dict[int, _Verdict] = {}
        # A rush waits here in order, and not at each step, so that a place in the queue is true.
        self._examining = trio.Semaphore(2 * BUILDERS + machine.local_tables.pool.size)
        self._accounts = defaultdict[str, trio.StrictFIFOLock](trio.StrictFIFOLock)

    def take_up(self, uploads: Iterable[Upload]) -> None:
        """Begin to examine those of these uploads that are new, also after a restart."""
        if new := [upload for upload in uploads if upload.id not in self._verdicts]:
            self._verdicts |= {upload.id: _Verdict() for upload in new}
            self._nursery.start_soon(self._begin_in_order, new)

    async def _begin_in_order(self, uploads: Iterable[Upload]) -> None:
        for upload in uploads:
            await self._nursery.start(self._see_through, upload)

    async def outcome_of(self, upload: Upload) -> Outcome:
        self.take_up([upload])
        verdict = self._verdicts[upload.id]
        await verdict.is_known.wait()
        return verdict.outcome

    async def _see_through(self, upload: Upload, task_status: trio.TaskStatus[None]) -> None:
        """Examine an upload, and again after each fault of the arena's."""
        verdict, seconds = self._verdicts[upload.id], FIRST_RETRY_SECONDS
        task_status.started()
        while True:
            try:
                async with self._accounts[upload.owner], self._examining:
                    verdict.outcome = await self._examine(upload)
                break
            except Exception as trouble:  # even a bug, as the upload would stop every restart too
                who = {"bot": upload.name, "account": upload.owner}
                why = str(explained(trouble) or repr(trouble))
                self._machine.monitor.log("held", **who, why=why)
                verdict.outcome = pb.SubmitResponse(name=upload.name, failure=_KEPT)
                verdict.is_known.set()
                self.stages[upload.id] = _HELD
            await trio.sleep(seconds)
            seconds = min(2 * seconds, _LAST_RETRY_SECONDS)
        verdict.is_known.set()
        self.stages.pop(upload.id, None)
        await trio.sleep(_REMEMBERED_SECONDS)  # a list that was read before may still have it
        del self._verdicts[upload.id]

    async def _examine(self, upload: Upload) -> Outcome:
        machine = self._machine
        division = await trio.to_thread.run_sync(self._store.divisions.get, upload.division)
        store, config = self._store.of(division), config_of(division)
        limit, cache = config.max_bytes, machine.cache.store
        try:
            unpack = partial(unpack_upload, store.folder, upload.id, limit, cache)
            upload = await machine.background.run(Compute(unpack))
        except Unfit as unfit:
            refusal = Refusal(Status.INVALID_ARGUMENT, f"cannot be entered: {unfit}")
            await trio.to_thread.run_sync(_close, store, upload, refusal.reason, "")
            return refusal
        entrant = Entrant(
            upload.name, upload.hash, upload.params, upload.owner, entered=upload.time
        )

        def reach(words: str, output: str = "") -> None:
            self.stages[upload.id] = Stage(words, output)

        reach("waiting for other builds")
        built = await prepare(machine.builders, Build((entrant,)), partial(reach, "building"))
        if isinstance(built, BotError):
            error: BotError | None = built
        else:
            reach("built, and waiting for a table to be checked at")
            entrant = entrant._replace(remark=built)
            check = WithMemory(BuildAndCheck((entrant,), config.format), config.memory_bytes)
            error = await prepare(self._checks, check, partial(reach, "being checked"))
        if error and error.failure.at_fault is AtFault.ARENA:
            raise error
        response = pb.SubmitResponse(
            name=upload.name, version=upload.hash, params_json=upload.params
        )
        if error:
            response.failure, response.detail = error.trouble, error.detail
        await trio.to_thread.run_sync(self._decide, store, upload, entrant, error, response)
        who = {"bot": entrant.name, "version": entrant.hash, "account": entrant.owner}
        machine.monitor.log("submitted", **who, division=division.name, failure=response.failure)
        return response

    def _decide(
        self,
        store: Store,
        upload: Upload,
        entrant: Entrant,
        error: BotError | None,
        response: pb.SubmitResponse,
    ) -> None:
        """The upload leaves the store in the same transaction that enters its version."""
        with store.database.writing():
            try:
                self._enter(store, entrant, error)
            except Refusal as refusal:
                response.failure = refusal.reason
                _close(store, upload, for_a_page(refusal), response.detail)
            else:
                _close(store, upload, response.failure, response.detail)

    def _enter(self, store: Store, entrant: Entrant, error: BotError | None) -> None:
        bots, quotas = store.bots, Quotas(store)
        quotas.check_name(entrant.owner, entrant.name)  # whose refusal says more
        quotas.check_files(entrant.owner, entrant)
        bot = quotas.claim(entrant.owner, entrant.name)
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
        running = self._divisions.get(store.division.id)
        if not running or name_key(entrant.name) not in running.remote_bots.present:
            bots.set_connected(bot, None)


def _close(store: Store, upload: Upload, failure: str, detail: str) -> None:
    """Take an upload out of the queue, and leave its verdict for its account."""
    text = f"was accepted as version {upload.hash}"
    if failure:
        text = f"was not accepted: it {failure.rstrip('.')}"
    with store.database.writing():
        store.uploads.remove(upload.id)
        store.messages.add(upload.owner, upload.division, upload.name, text, detail, bool(failure))
