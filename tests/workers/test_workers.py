import subprocess
import sys
from pathlib import Path

import pytest
import trio

from kit.jobs import FailsAsItIsCancelled
from zsir_arena.bots.cache import BuildCache
from zsir_arena.common.errors import ArenaError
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


@pytest.mark.parametrize("module", ["zsir_arena.workers.worker", "zsir_arena.web.process"])
def test_a_process_orphaned_before_its_first_order_leaves_quietly(module):
    run = subprocess.run([sys.executable, "-m", module], input=b"", capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")
