"""Runs `zsir match` as a user would, and measures the whole command."""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple

ZSIR = [sys.executable, "-m", "zsir_arena"]


class Run(NamedTuple):
    result: dict[str, Any]
    seconds: float
    peak_mb: float
    """Of its largest process."""

    @property
    def moves_a_second(self) -> float:
        return float(self.result["moves"] / self.seconds)


def run_match(*arguments: object) -> Run:
    command = [*ZSIR, "match", *map(str, arguments), "--json"]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        arena = subprocess.Popen(command, cwd=folder, stdout=output)
        _, status, usage = os.wait4(arena.pid, 0)
        seconds = time.perf_counter() - started
        arena.returncode = os.waitstatus_to_exitcode(status)
        if arena.returncode:
            raise subprocess.CalledProcessError(arena.returncode, command)
        output.seek(0)
        return Run(json.load(output), seconds, usage.ru_maxrss / 1024)
