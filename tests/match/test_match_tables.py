"""How `zsir match` shares its matches between tables, on a virtual clock."""

import pytest
import trio

from zsir_arena.match import tables
from zsir_arena.referee.match import MatchSettings, Result
from zsir_arena.referee.series import Enough
from zsir_arena.workers.jobs import Played, StopBots


def result(number):
    return Result({"id": str(number)}, [])


class Worker:
    """Loads for `loading` seconds, and then does one job after another."""

    def __init__(self, match_seconds, loading=1):
        self.shares, self.let_bots_exit, self.stopped = [], False, False
        self._match_seconds, self._loading = match_seconds, loading
        self._turn = trio.StrictFIFOLock()

    async def run(self, job, report=None):
        if isinstance(job, StopBots):
            self.let_bots_exit = True
            return None
        if not job.numbers:
            await trio.sleep(self._loading)
            return Played()
        self.shares.append(job.numbers)
        async with self._turn:
            for number in job.numbers:
                await trio.sleep(self._match_seconds)
                try:
                    report(result(number))
                except Enough:
                    break
        return Played()

    async def stop(self):
        self.stopped = True


@pytest.fixture
def play(monkeypatch):
    async def run(matches, match_seconds, workers, last=None, at_once=1):
        class FirstTable:
            def __init__(self, seats, settings, order, say):
                self._order = order

            async def play(self):
                while not self._order.all_taken:
                    await self._order.wait_for_room()
                    for number in self._order.take(at_once):
                        await trio.sleep(match_seconds)
                        self._order.finish(number, result(number))

        def report(result):
            reported.append(int(result.record["id"]))
            if reported[-1] == last:
                raise Enough

        reported = []
        monkeypatch.setattr(tables, "Table", FirstTable)
        schedule = tables.Tables((), MatchSettings(), True, range(matches), report)
        await schedule.play_all((), lambda: workers)
        return reported

    return run


async def test_quick_tables_get_long_shares_and_finish_together(play, autojump_clock):
    workers = [Worker(0.002), Worker(0.002)]
    assert await play(5000, 0.002, workers) == list(range(5000))
    assert trio.current_time() == pytest.approx(1 + 4500 * 0.002 / 3, abs=0.02)
    assert all(max(map(len, worker.shares)) >= 20 for worker in workers)
    assert all(worker.let_bots_exit and worker.stopped for worker in workers)


async def test_slow_tables_get_one_match_at_a_time(play, autojump_clock):
    worker = Worker(10)
    assert await play(6, 10, [worker]) == list(range(6))
    assert worker.shares == [range(1, 2), range(3, 4), range(5, 6)]


async def test_bots_that_take_batches_get_shares_that_fill_them(play, autojump_clock):
    worker = Worker(10)
    assert await play(1000, 10, [worker], at_once=100) == list(range(1000))
    assert worker.shares[0] == range(100, 200)


async def test_no_match_waits_for_a_worker_that_is_still_loading(play, autojump_clock):
    worker = Worker(1, loading=100)
    assert await play(3, 1, [worker]) == [0, 1, 2]
    assert (trio.current_time(), worker.shares, worker.stopped) == (3, [], True)


@pytest.mark.parametrize("last", range(1000, 1050, 10))
async def test_nothing_counts_after_a_verdict(play, autojump_clock, last):
    worker = Worker(0.002)
    assert await play(10**9, 0.002, [worker], last) == list(range(last + 1))
    assert trio.current_time() < 1.6
    assert worker.let_bots_exit
