"""What a round robin and a final share: their bots are built, and one that keeps failing is out."""

from collections.abc import Callable, Iterable

from zsir_arena.common.errors import ArenasFault, BotError
from zsir_arena.common.failure import FailureKind
from zsir_arena.common.identity import Entrant
from zsir_arena.common.labels import with_id
from zsir_arena.store.results import ResultWriter
from zsir_arena.store.store import Store
from zsir_arena.tournament.contest import Contest, Pairing
from zsir_arena.workers.jobs import Build
from zsir_arena.workers.pool import Pool, WorkerLost, prepare

_TRIES = 3
_REST_SECONDS = 1.0
_MOST_WORKERS_LOST = 5  # in a row


class ClosedContest(Contest):
    """Its field is known when it starts, and it comes to an end."""

    def __init__(self, store: Store, pool: Pool, say: Callable[[str], None]) -> None:
        super().__init__(ResultWriter(store, _REST_SECONDS), pool)
        self._store = store
        self._say = say
        self._out: set[int] = set()
        self._workers_lost = 0

    def take_out(self, entrant: Entrant) -> None:
        self._out.add(entrant.id)

    async def worker_lost(self, error: WorkerLost) -> None:
        self._workers_lost += 1
        if self._workers_lost >= _MOST_WORKERS_LOST:
            raise error
        self._say(f"Matches under way are void and will be replaced, as {error}")

    def ended(self, pairing: Pairing) -> None:
        for entrant in pairing.entrants:
            health = self.results.health[entrant.id]
            if health.failures >= _TRIES:
                self._fail(entrant, health.reason, health.kind)

    async def _build(self, entrant: Entrant) -> bool:
        """Build a bot, and say whether it can play."""
        built = await prepare(self._pool, Build((entrant,)))
        if isinstance(built, ArenasFault):
            self.take_out(entrant)
            self._store.bots.note_prepared(entrant.id, held=built.trouble)
            name = with_id(entrant)
            self._say(f"{name} is held, through no fault of its own: it {built.trouble}.")
        elif isinstance(built, BotError):
            self.results.note(entrant.id, built.trouble, built.detail)
            self._fail(entrant, built.reason, built.failure.kind)
        elif entrant.failure or entrant.held or built != entrant.remark:
            self._store.bots.note_prepared(entrant.id, remark=built)
        return not isinstance(built, BotError)

    def _may_play(self, entrants: Iterable[Entrant]) -> bool:
        """A bot can also be retired or excluded while the contest runs."""
        may_play = True
        for entrant in entrants:
            state = self._store.bots.version(entrant.id).state
            if state != "active" and entrant.id not in self._out:
                self.take_out(entrant)
                self._say(f"{with_id(entrant)} is out: it was {state}.")
            may_play = may_play and entrant.id not in self._out
        return may_play

    def _fail(self, entrant: Entrant, failure: str, kind: FailureKind) -> None:
        if entrant.id not in self._out:
            self.take_out(entrant)
            self._store.bots.set_failure(entrant.id, failure, kind)
            self._say(f"{with_id(entrant)} is out: it {failure}.")
