"""A real Dask scheduler and two workers, on loopback."""

import signal
import socket
import sys
from contextlib import suppress

import psutil
import pytest

from kit.bots import write_stdio_bot
from kit.commands import alive, eventually, meetings, stored
from kit.ladder import Served

pytestmark = pytest.mark.slow


def bots_of(worker, mark="bot.py"):
    found = []
    for process in psutil.Process(worker.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if mark in process.cmdline()[:4]:
                found.append(process.pid)
    return found


def test_a_cluster_through_a_lost_worker_an_interrupt_and_a_ladder(spawn, start_zsir, here):
    dask = sys.executable, "-m", "dask"
    local = "--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"
    address = spawn(*dask, "scheduler", "--port=0", *local).expect(r"Scheduler at: +(\S+)")[1]
    alone = "--nthreads=1", "--no-nanny", *local
    doomed, survivor = (
        spawn(*dask, "worker", address, *alone, f"--local-directory={here / name}") for name in "ab"
    )
    for worker in (doomed, survivor):
        worker.expect("Registered to")
    bots = [write_stdio_bot(name, "time.sleep(0.005)", top=f"# {name}") for name in "xyz"]

    arena = start_zsir("tournament", *bots, "--dir=t", "--matches=24", f"--cluster={address}")
    playing = eventually(lambda: bots_of(doomed))
    doomed.process.kill()
    arena.finish(seconds=120)
    assert not any(map(alive, playing))
    assert meetings(stored("t")) == {"x y": 24, "x z": 24, "y z": 24}
    assert {record["ending"] for record in stored("t")} == {"played"}

    write_stdio_bot("x", "time.sleep(0.9)")
    arena = start_zsir("tournament", "x", "--dir=t", f"--cluster={address}")
    playing = eventually(lambda: bots_of(survivor))
    arena.process.send_signal(signal.SIGINT)
    assert "Traceback" not in arena.finish(130).err
    eventually(lambda: not any(map(alive, playing)) and not bots_of(survivor), seconds=10)

    ladder = Served(start_zsir, f"--cluster={address}", built_ins=["random", "greedy"])
    eventually(lambda: bots_of(survivor, "zsir.bots.greedy"))
    ladder.await_matches("greedy")


def test_an_unreachable_scheduler(zsir):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        run = zsir("tournament", "greedy", "random", "--dir=t", f"--cluster={address}", status=1)
    assert f"cannot reach a Dask scheduler at {address}" in run.err
