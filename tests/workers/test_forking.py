"""A forked worker is as one that was started afresh would be."""

import os
import signal
import socket
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

from kit.commands import alive, eventually
from zsir_arena.bots.cache import BuildCache
from zsir_arena.workers.jobs import Compute
from zsir_arena.workers.pool import LocalPool, WorkerLost

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def new_worker():
    return LocalPool([BuildCache(Path("cache"), None)])


async def call(worker, function, *arguments):
    return await worker.run(Compute(partial(function, *arguments)))


async def server_of(worker):
    return psutil.Process(await call(worker, os.getppid)).ppid()


async def test_it_has_the_folder_environment_and_stderr_of_its_own_start(here, monkeypatch, capfd):
    monkeypatch.setenv("EARLIER", "1")
    async with new_worker() as first, new_worker() as second:
        server = await server_of(first)
        (here / "later").mkdir()
        monkeypatch.chdir("later")
        monkeypatch.delenv("EARLIER")
        monkeypatch.setenv("LATER", "é")
        assert await server_of(second) == server
        assert await call(second, Path.cwd) == here / "later"
        assert [await call(second, os.getenv, name) for name in ("EARLIER", "LATER")] == [None, "é"]
        assert await call(second, os.getsid, 0) == await call(second, os.getpid)
        await call(second, os.write, 2, b"a complaint")
        assert capfd.readouterr().err == "a complaint"
        own = psutil.Process(await call(second, os.getpid))
        kinds = [held.type for held in own.net_connections("unix")]
        assert socket.SOCK_SEQPACKET not in kinds, "it cannot read the server's requests"


async def test_workers_outlive_their_server_and_later_ones_get_another(here):
    async with new_worker() as first, new_worker() as second:
        server = await server_of(first)
        os.kill(server, signal.SIGKILL)
        eventually(lambda: not alive(server))
        assert await server_of(second) != server
        with pytest.raises(WorkerLost, match="status 3"):
            await call(first, os._exit, 3)
