"""A pool on a Dask cluster. A job runs whole on one worker, and only its results come back."""

import logging
import secrets
from collections.abc import AsyncIterator, Callable
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar, cast

import trio

from zsir_arena.bots.cache import BuildCache
from zsir_arena.common.errors import ArenaError
from zsir_arena.transport.bridge import ToTrio
from zsir_arena.workers.jobs import Job, Report
from zsir_arena.workers.pool import Archives, Pool, WorkerLost, ignore

try:
    import dask.config
    import distributed
except ImportError:
    raise ArenaError("--cluster needs Dask: install zsir-arena with its [cluster] extra.") from None

from zsir_arena.workers.dask_task import Setup, do_job

_Outcome = TypeVar("_Outcome")
_CONNECT_SECONDS = 5
_COUNTING_SECONDS = 2
_CA = "distributed.comm.tls.ca-file"
_TLS_HINT = ". Set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, __CLIENT__CERT and __CLIENT__KEY."


class _Client(distributed.Client):
    def __init__(self, address: str) -> None:
        super().__init__(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]

    def __del__(self) -> None:
        """After a failed start, Dask's own holds up the exit for 10 s and prints a traceback."""


class DaskPool:
    size = 1

    def __init__(self, address: str, setup: Setup, archives: Archives) -> None:
        self._address = address
        self._setup = setup
        self._archives = archives
        self.client: Any = None
        self._snapshots: dict[str, Any] = {}
        self._sending = trio.Lock()

    async def connect(self) -> None:
        try:
            self.client = await trio.to_thread.run_sync(_Client, self._address)
            self._snapshots = {}
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            lacks_ca = self._address.startswith("tls:") and not dask.config.get(_CA, None)
            hint = _TLS_HINT if lacks_ca else ""
            trouble = f"cannot reach a Dask scheduler at {self._address}: {error}{hint}"
            raise ArenaError(trouble) from None

    async def count_workers(self, say: Callable[[str], None]) -> None:
        """Workers come and go, and a lost scheduler may come back."""
        idle = False
        while True:
            threads = 0
            with suppress(ArenaError, OSError, RuntimeError, CancelledError):
                if self.client.status == "closed":
                    await self.connect()
                counted = await trio.to_thread.run_sync(
                    self.client.nthreads, abandon_on_cancel=True
                )
                threads = sum(counted.values())
            if not threads and not idle:
                say(f"Waiting for a Dask worker to join {self._address}.")
            self.size, idle = max(1, threads), not threads
            await trio.sleep(_COUNTING_SECONDS)

    async def run(self, job: Job[_Outcome], report: Report = ignore) -> _Outcome:
        future = None
        try:
            snapshots = {
                e.hash: await self._send(e.hash) for e in job.entrants if e.kind == "hosted"
            }
            key = f"zsir-{secrets.token_hex(8)}"
            future = self.client.submit(do_job, job, self._setup, snapshots, key=key)
            done, to_trio = trio.Event(), ToTrio()
            future.add_done_callback(lambda _: to_trio.call(done.set))
            await done.wait()
            results, outcome = await trio.to_thread.run_sync(future.result, abandon_on_cancel=True)
        except ImportError as error:
            raise ArenaError(f"a Dask worker needs zsir-arena installed: {error}.") from None
        except (distributed.KilledWorker, CancelledError, OSError, RuntimeError) as error:
            self._snapshots = {}  # they may have gone with it
            await trio.sleep(_COUNTING_SECONDS)
            raise WorkerLost(f"the cluster lost a job: {error!s:.200}") from None
        finally:
            if future:
                future.release()  # which, if it is still running, tells its task to stop
        for result in results:
            report(result)
        return cast(_Outcome, outcome)

    async def _send(self, version: str) -> Any:
        """Send a snapshot to the cluster once. Dask copies it to each worker that needs it."""

        def scatter() -> Any:
            return self.client.scatter(self._archives(version), hash=False, timeout=86_400)

        async with self._sending:
            known = self._snapshots.get(version)
            if not known or known.status != "finished":
                known = await trio.to_thread.run_sync(scatter, abandon_on_cancel=True)
                self._snapshots[version] = known
            return known


@asynccontextmanager
async def open_cluster(
    address: str, cache: BuildCache, archives: Archives, say: Callable[[str], None]
) -> AsyncIterator[Pool]:
    """`cache` says how bots are run. Each worker keeps a folder of its own."""
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # we say what matters, in one line
    pool = DaskPool(address, Setup.like(cache), archives)
    await pool.connect()
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(pool.count_workers, say)
            yield pool
            nursery.cancel_scope.cancel()
    finally:
        with suppress(OSError):
            pool.client.close(timeout=_CONNECT_SECONDS)
