"""Runs zsir as a user would, and measures the whole command."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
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


def run_match(*arguments: object, folder: Path | None = None) -> Run:
    output, seconds, peak_mb = run_zsir("match", *arguments, "--json", folder=folder)
    return Run(json.loads(output), seconds, peak_mb)


def run_zsir(*arguments: object, folder: Path | None = None) -> tuple[bytes, float, float]:
    """Give its output, its seconds, and the megabytes of its largest process.

    It runs in a new folder, unless it is given one that holds earlier builds.
    """
    command = [*ZSIR, *map(str, arguments)]
    with tempfile.TemporaryDirectory() as new, tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        arena = subprocess.Popen(command, cwd=folder or new, stdout=output)
        _, status, usage = os.wait4(arena.pid, 0)
        seconds = time.perf_counter() - started
        arena.returncode = os.waitstatus_to_exitcode(status)
        if arena.returncode:
            raise subprocess.CalledProcessError(arena.returncode, command)
        output.seek(0)
        return output.read(), seconds, usage.ru_maxrss / 1024


@contextmanager
def serving(folder: Path, settings: str) -> Iterator[tuple[str, str, int]]:
    """A ladder's address for bots, its URL and its process id."""
    (folder / "ladder.toml").write_text(settings)
    command = [*ZSIR, "serve", str(folder), "--listen=127.0.0.1:0", "--web=127.0.0.1:0"]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as ladder,
    ):
        try:
            assert ladder.stdout
            web, address = re.findall(r"127\.0\.0\.1:\d+", ladder.stdout.readline())
            yield address, f"http://{web}/", ladder.pid
        finally:
            ladder.terminate()


def fetch(url: str) -> str:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return str(response.read().decode())


def metric(url: str, name: str) -> float:
    """Over all its labels."""
    return sum(
        map(float, re.findall(rf"(?m)^{re.escape(name)}(?:{{.*}})? (.*)", fetch(f"{url}metrics")))
    )
