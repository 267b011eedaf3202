"""Does all that an account can do with its bots in one division, under the division's rules.

The gRPC calls and the pages both go through this. It needs only the store, which the running
ladder follows. So the pages call it in their own process, and hold up no referee.
"""

import hashlib
import time
from collections.abc import Iterator
from typing import IO, NamedTuple

from zsir_arena.common.text import size
from zsir_arena.ladder.challenges import ChallengeService
from zsir_arena.ladder.config import config_of
from zsir_arena.ladder.quotas import Quotas, check_open
from zsir_arena.store.activity import Activity, Stage
from zsir_arena.store.admin import BotAdmin
from zsir_arena.store.listed_version import ListedVersions
from zsir_arena.store.standings import Standings
from zsir_arena.store.store import Store
from zsir_arena.store.uploads import Upload
from zsir_arena.transport.link import Refusal, Status

MOST_WAITING = 3
"""An account may have this many uploads in the queue for one division."""


class Queued(NamedTuple):
    upload: Upload
    place: int
    """This is its place among the uploads of all accounts, from 1."""
    stage: Stage


class Allowance(NamedTuple):
    what: str
    used: int
    most: int


def queue_of(store: Store, owner: str | None = None) -> list[Queued]:
    """List the uploads that wait for a verdict, or only an account's."""
    stages, waiting = Activity.of(store).stages, Stage("waiting in the queue")
    return [
        Queued(upload, place, stages.get(upload.id, waiting))
        for place, upload in store.uploads.places(owner)
    ]


class Service:
    def __init__(self, store: Store, owner: str) -> None:
        self.store = store
        self.owner = owner
        self.config = config_of(store.division)
        self.challenges = ChallengeService(store, owner)
        self._quotas = Quotas(store)
        self._admin = BotAdmin(store, owner)

    def check_upload(self, name: str | None, ended: float | None = None) -> None:
        """Refuse, before it is sent, an upload that could not be entered under this name."""
        check_open(self.store, self.owner, ended)
        self._quotas.check_submission(self.owner)
        if name is not None:
            self._quotas.check_name(self.owner, name)

    def check_size(self, octets: int) -> None:
        if octets > self.config.max_bytes:
            raise Refusal(Status.RESOURCE_EXHAUSTED, f"is over {size(self.config.max_bytes)}")

    def upload(self, name: str, name_is_final: bool, params: str, file: IO[bytes]) -> Upload:
        """Keep a zip that has just arrived. It is on the disk when this returns.

        If the same is waiting already, as after a double click, that one stands for it.
        """
        ended, store, division = time.time(), self.store, self.store.division.id
        file.seek(0)
        archive = file.read()
        self.check_size(len(archive))
        digest = hashlib.sha256(ascii((name, name_is_final, params)).encode())
        digest.update(archive)
        sent = name, name_is_final, params
        upload = Upload(0, self.owner, *sent, ended, "", division, digest.hexdigest())
        with store.database.writing():
            waiting = [queued.upload for queued in self.queue()]
            if waiting and waiting[-1].digest == upload.digest:
                return waiting[-1]
            if len(waiting) >= MOST_WAITING:
                why = f"must wait: its account has {MOST_WAITING} uploads in the queue"
                raise Refusal(Status.RESOURCE_EXHAUSTED, why)
            self.check_upload(name if name_is_final else None, ended)
            store.uploads.count_submission(self.owner, division)
            return store.uploads.add(upload, archive)

    def queue(self) -> list[Queued]:
        own = queue_of(self.store, self.owner)
        return [queued for queued in own if queued.upload.division == self.store.division.id]

    def allowances(self) -> list[Allowance]:
        store, config = self.store, self.config
        today = store.uploads.submissions_today(self.owner, store.division.id)
        allowances = [
            Allowance("bots", store.bots.count_active(self.owner), config.bots_per_account),
            Allowance("new versions in 24 hours", today, config.submissions_per_day),
        ]
        if self.challenges.is_offered:
            made = store.challenges.count_today(self.owner, store.division.id)
            allowances.append(Allowance("challenges in 24 hours", made, config.challenges_per_day))
        return allowances

    def list_versions(self, standings: Standings | None = None) -> ListedVersions:
        return self._admin.list_versions(standings)

    def log(self, name: str, version: str = "") -> bytes:
        return self._admin.log(name, version)

    def records(self, name: str, version: str = "") -> Iterator[str]:
        return self._admin.records(name, version)

    def roll_back(self, name: str, version: str = "") -> str:
        with self.store.database.writing():
            check_open(self.store, self.owner)
            earlier = self._admin.version_to_go_back_to(name, version)
            self._quotas.check_name(self.owner, name)
            self._quotas.check_files(self.owner, earlier)
            return self._admin.roll_back(name, version)

    def retire(self, name: str) -> None:
        check_open(self.store, self.owner)
        self._admin.retire(name)

    def choose(self, name: str) -> None:
        check_open(self.store, self.owner)
        self._admin.choose(name)
