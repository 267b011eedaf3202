"""Writes a ladder's log as JSON lines on stderr, and keeps its Prometheus metrics."""

import json
import sys
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import prometheus_client as prometheus
import trio

from zsir import Ending
from zsir_arena.transport.bridge import Bridge
from zsir_arena.transport.link import Refusal

_MOST_A_MINUTE = 60  # lines for each kind of event
_PROBE_SECONDS = 0.1
_DELAY_BUCKETS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 5)


class Monitor:
    def __init__(self) -> None:
        self._registry = own = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=own)
        counter = partial(prometheus.Counter, registry=own)
        self.matches = counter("zsir_matches", "Matches finished.")
        self.forfeits = counter("zsir_forfeits", "Matches forfeited.", ["reason"])
        for ending in set(Ending) - {Ending.PLAYED}:
            self.forfeits.labels(ending)
        self._refusals = counter("zsir_refusals", "Hellos and calls turned away.", ["status"])
        self.connections = prometheus.Gauge("zsir_connections", "Remote bots.", registry=own)
        self.tables = prometheus.Gauge("zsir_tables", "Pairings under way.", registry=own)
        self._delay = prometheus.Histogram(
            "zsir_referee_delay_seconds",
            "How late the referee is in passing on a message, by the real clock.",
            buckets=_DELAY_BUCKETS,
            registry=own,
        )
        self._minute = 0
        self._logged = Counter[str]()

    def log(self, event: str, **facts: object) -> None:
        """Log an event, up to a limit a minute for each kind, so that nobody can flood the log."""
        if (minute := int(time.monotonic() // 60)) != self._minute:
            self._minute, self._logged = minute, Counter()
        self._logged[event] += 1
        if self._logged[event] > _MOST_A_MINUTE:
            return
        if self._logged[event] == _MOST_A_MINUTE:
            facts["note"] = "more of these are left out for up to a minute"
        line = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), "event": event}
        with suppress(OSError):
            print(json.dumps(line | facts), file=sys.stderr, flush=True)

    def refused(self, refusal: Refusal) -> None:
        self._refusals.labels(refusal.status.name).inc()
        self.log("refused", status=refusal.status.name, reason=refusal.reason)

    def metrics(self) -> bytes:
        return prometheus.generate_latest(self._registry)

    async def probe_delay(self) -> None:
        """Keep timing the hops between threads that lie between an answer and the next question."""
        bridge = Bridge()

        async def visit() -> None:
            """Do nothing, since only the trip to gRPC's thread and back is measured."""

        while True:
            due = time.perf_counter() + _PROBE_SECONDS
            await trio.to_thread.run_sync(time.sleep, _PROBE_SECONDS)
            await bridge.try_on_grpc(visit())
            self._delay.observe(time.perf_counter() - due)
