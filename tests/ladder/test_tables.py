"""Tables are shared by time, on a virtual clock."""

from collections import Counter
from types import SimpleNamespace

import pytest
import trio

from zsir_arena.ladder.tables import Tables


class SleepingPool:
    def __init__(self, size):
        self.size, self.busy, self.seconds = size, 0, Counter()

    async def run(self, job, report):
        self.busy += 1
        try:
            assert self.busy <= self.size
            await trio.sleep(job.seconds)
            self.seconds[job.name] += job.seconds
        finally:
            self.busy -= 1


async def keep_busy(share, name, seconds, after=0):
    """As a scheduler does, which takes a moment to choose each job."""
    await trio.sleep(after)
    async with trio.open_nursery() as nursery:
        while True:
            if len(share.waiting) + len(share.running) < share.size:
                nursery.start_soon(share.run, SimpleNamespace(name=name, seconds=seconds))
            await trio.sleep(0.025)


async def share_out(size, *users, seconds=60):
    pool = SleepingPool(size)
    tables = Tables(pool)
    with trio.move_on_after(seconds):
        async with trio.open_nursery() as nursery:
            for name, weight, *job in users:
                nursery.start_soon(keep_busy, tables.share(weight), name, *job)
    assert [(list(share.waiting), share.running) for share in tables.shares] == [([], [])] * 2
    return {name: time / size / seconds for name, time in pool.seconds.items()}


@pytest.mark.parametrize("size", [1, 3])
async def test_quick_and_slow_divisions_get_the_same_time(autojump_clock, size):
    shares = await share_out(size, ("quick", 1, 0.1), ("slow", 1, 5))
    assert shares == pytest.approx({"quick": 0.5, "slow": 0.5}, abs=0.09)


async def test_time_goes_by_weight(autojump_clock):
    shares = await share_out(2, ("heavy", 3, 0.5), ("light", 1, 0.5))
    assert shares == pytest.approx({"heavy": 0.75, "light": 0.25}, abs=0.03)


async def test_a_share_saves_nothing_up_while_it_is_idle(autojump_clock):
    shares = await share_out(1, ("early", 1, 0.5), ("late", 1, 0.5, 40))
    assert shares["late"] == pytest.approx(10 / 60, abs=0.03)
