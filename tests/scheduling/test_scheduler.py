"""The scheduler under a round robin, with a real store, on a virtual clock."""

import pytest
import trio

from kit.commands import meetings, stored
from kit.deals import foreign_record
from kit.jobs import FailsAsItIsCancelled
from zsir_arena.authoring.pace import MeasurePace, Pace
from zsir_arena.common.errors import BotError
from zsir_arena.common.format import Format
from zsir_arena.common.identity import Entrant
from zsir_arena.referee.blame import FailedSeat
from zsir_arena.referee.match import Result
from zsir_arena.store.store import Store
from zsir_arena.tournament.contest import Absent
from zsir_arena.tournament.round_robin import RoundRobin
from zsir_arena.workers.jobs import Build, Played
from zsir_arena.workers.pool import WorkerLost


class Pool:
    """Plays each match in a second, unless `mishap` raises first."""

    size = 2

    def __init__(self, mishap):
        self.busy = self.most_busy = 0
        self._mishap = mishap

    async def run(self, job, report=None):
        if isinstance(job, Build):
            return ""
        if isinstance(job, MeasurePace):
            return Pace(move=1)
        self.busy += 1
        self.most_busy = max(self.most_busy, self.busy)
        try:
            for number in job.numbers:
                await trio.sleep(1)
                await self._mishap(job, number)
                record = foreign_record(number, [entrant.name for entrant in job.entrants])
                report(Result(record | {"fault": None, "run": "r"}, []))
        except BotError as error:
            side = [entrant.name for entrant in job.entrants].index(error.name)
            return Played(failed=FailedSeat(side, BotError("a", error.trouble)))  # not by its name
        finally:
            self.busy -= 1
        return Played()


@pytest.fixture
def hold(here, monkeypatch):
    # A virtual clock would race ahead while a thread writes, so these are done in place.
    async def in_place(function, *arguments):
        return function(*arguments)

    monkeypatch.setattr(trio.to_thread, "run_sync", in_place)

    async def run(mishap):
        with Store(here, create=True) as store:
            for name in "abc":
                store.bots.make_current(
                    store.bots.add_version(store.bots.add_bot(Entrant(name)), Entrant(name))
                )
            run.pool = Pool(mishap)
            run.robin = RoundRobin(store, run.pool, store.bots.versions(), Format(), 24, None)
            await run.robin.run()
            return {entrant.name: entrant.failure for entrant in store.bots.versions()}

    return run


async def test_what_a_lost_worker_left_unplayed_is_made_up(hold, autojump_clock, here):
    async def mishap(job, number):
        if number in (5, 30):
            raise WorkerLost("a worker was killed.")

    await hold(mishap)
    assert meetings(stored(here)) == {"a b": 24, "a c": 24, "b c": 24}
    assert hold.pool.most_busy == 2


async def test_a_bot_that_keeps_failing_is_rested_and_then_left_out(hold, autojump_clock, here):
    tries = []

    async def mishap(job, number):
        if "c" in [entrant.name for entrant in job.entrants]:
            tries.append(trio.current_time())
            raise BotError("c", "did not start")

    assert await hold(mishap) == {"a": "", "b": "", "c": "did not start"}
    assert meetings(stored(here)) == {"a b": 24}
    assert tries[-1] - tries[0] >= 1 + 2, "its rests doubled"


async def test_a_bot_that_hangs_after_every_match_is_left_out(hold, autojump_clock, here):
    async def mishap(job, number):
        if number != job.numbers[0] and "c" in [entrant.name for entrant in job.entrants]:
            raise BotError("c", "hung")

    assert await hold(mishap) == {"a": "", "b": "", "c": "hung"}
    played = meetings(stored(here))
    assert played.pop("a b") == 24
    assert sum(played.values()) < 8


async def test_it_gives_up_when_every_worker_is_lost(hold, autojump_clock):
    async def mishap(job, number):
        raise WorkerLost("a worker was killed.")

    with pytest.raises(ExceptionGroup) as raised:
        await hold(mishap)
    assert raised.group_contains(WorkerLost)


# Real processes cannot be made to fail in the very instant that a run stops.
@pytest.mark.parametrize("error", [Absent(), WorkerLost(), BotError("a", "did not start")])
async def test_a_mishap_as_it_stops_is_no_failure(hold, autojump_clock, error):
    with trio.CancelScope() as running:
        await hold(lambda *_: FailsAsItIsCancelled(error).run(None, lambda _: running.cancel()))
    assert running.cancelled_caught
    assert hold.robin.playing == []
