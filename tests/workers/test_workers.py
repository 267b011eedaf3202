import subprocess
import sys
from pathlib import Path

import pytest
import trio

from kit.jobs import FailsAsItIsCancelled
from zsir_arena.bots.built_in import built_in
from zsir_arena.bots.cache import BuildCache
from zsir_arena.common.errors import ArenaError
from zsir_arena.common.system import Exit
from zsir_arena.referee.match import MatchSettings
from zsir_arena.referee.series import Enough
from zsir_arena.workers.jobs import Play
from zsir_arena.workers.match_table import MatchTable
from zsir_arena.workers.pool import Worker


@pytest.mark.parametrize(
    ("error", "shown"),
    [(BrokenPipeError(), False), (OSError(), False), (ArenaError(), False), (KeyError(), True)],
)
async def test_a_dismissed_worker_speaks_only_of_bugs(here, monkeypatch, capfd, error, shown):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    with trio.CancelScope() as wanted:
        await Worker(BuildCache(here, None)).run(
            FailsAsItIsCancelled(error), lambda _: wanted.cancel()
        )
    assert ("Traceback" in capfd.readouterr().err) == shown


@pytest.mark.parametrize("module", ["zsir_arena.workers.worker", "zsir_arena.web.ladder_process"])
def test_a_process_orphaned_before_its_first_order_leaves_quietly(module):
    run = subprocess.run([sys.executable, "-m", module], input=b"", capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")


async def test_a_worker_takes_a_second_job_ahead_and_ends_one_that_has_had_enough(here):
    bots = [built_in(name, name) for name in ("greedy", "random")]
    worker = Worker(BuildCache(here, None), table=MatchTable(here / "logs", None))
    reported = []

    def until_the_third(result):
        reported.append(result.record["id"])
        if result.record["id"] == "12":
            raise Enough

    try:
        async with trio.open_nursery() as nursery:
            for numbers in range(2), range(10, 10**9):
                job = Play(bots, numbers, MatchSettings())
                nursery.start_soon(worker.run, job, until_the_third)
                await trio.lowlevel.checkpoint()
    finally:
        ending = await worker.stop()
    assert reported == ["0", "1", "10", "11", "12"]
    assert ending == str(Exit(0))
    assert sorted(log.name for log in (here / "logs").iterdir()) == ["greedy.log", "random.log"]
