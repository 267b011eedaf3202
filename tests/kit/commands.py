"""Running commands, and reading what they leave."""

import json
import os
import re
import shutil
import subprocess
import threading
import time
import urllib.request
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
import trio

from zsir_arena.bots.load import Loader
from zsir_arena.bots.spec import read_spec
from zsir_arena.records.reader import parse_record, read_records
from zsir_arena.records.replay import verify
from zsir_arena.store.store import Store

ROOT = Path(__file__).parents[2]
PATIENCE = 60


def need(*tools):
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{missing[0]} is not installed")


def eventually(condition, seconds=PATIENCE):
    """A dear condition is tried less often, so that it does not slow what it waits for."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.monotonic()
        if found := condition():
            return found
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(min(max(0.02, 10 * (time.monotonic() - began)), 0.25))


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def fetch(url, data=None, context=None, **headers):
    """The status and the text, through no proxy."""
    handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    request = urllib.request.Request(
        url, data, {k.replace("_", "-"): v for k, v in headers.items()}
    )
    try:
        response = urllib.request.build_opener(*handlers).open(request, timeout=PATIENCE)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode()


def verified(path):
    records = [record for _, record in read_records(Path(path))]
    for record in records:
        verify(record)
    return records


def games(records):
    """The deals and moves, without the times and ids that differ between runs."""
    return [(record["id"], record["deals"], record["winner"]) for record in records]


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda name: 1 / 0)

    @property
    def records(self):
        return verified(self.json["records"])

    @property
    def endings(self):
        return [record["ending"] for record in self.records]

    @property
    def message(self):
        """The one line of a command that refused to start."""
        assert self.out == ""
        assert len(self.err.splitlines()) == 1, self.err
        return self.err.strip()

    def log(self, name):
        return Path(self.json["logs"], f"{name}.log").read_text(errors="replace")


class Running:
    """A process in a group of its own, as a shell's job is."""

    def __init__(self, command, env=None, **options):
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | (env or {}),
            start_new_session=True,
            text=True,
            errors="replace",
            **{"stdin": subprocess.DEVNULL} | options,
        )
        self.pid = self.process.pid
        self._lines = [], []
        pipes = self.process.stdout, self.process.stderr
        self._readers = [
            threading.Thread(target=self._read, args=pair, daemon=True)
            for pair in zip(pipes, self._lines, strict=True)
        ]
        for reader in self._readers:
            reader.start()

    @staticmethod
    def _read(pipe, lines):
        with pipe:
            for line in pipe:
                lines += [line]  # one at a time, so that a test sees each as it comes

    @property
    def out(self):
        return "".join(self._lines[0])

    @property
    def err(self):
        return "".join(self._lines[1])

    def expect(self, pattern):
        """Wait for this on stderr."""

        def found():
            over = not self._readers[1].is_alive()
            match = re.search(pattern, self.err)
            assert match or not over, self.err
            return match

        return eventually(found)

    def invitation(self, seat=0):
        """The environment for the remote bot of this seat."""
        found = self.expect(rf"at seat {seat}\. .*\n +ZSIR_ADDRESS=(\S+) ZSIR_TOKEN=(\S+)")
        return {"ZSIR_ADDRESS": found[1], "ZSIR_TOKEN": found[2]}

    def finish(self, status=0, seconds=PATIENCE):
        self.process.wait(seconds)
        for reader in self._readers:
            reader.join(PATIENCE)
        assert self.process.returncode == status, self.err
        return Finished(status, self.out, self.err)

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


def stored(folder):
    """A store's records, each verified."""
    with Store(Path(folder)) as store:
        records = list(map(parse_record, store.matches.records()))
    for record in records:
        verify(record)
    assert len({(record["run"], record["id"]) for record in records}) == len(records)
    return records


def meetings(records):
    return Counter(" ".join(sorted(record["seats"][:2])) for record in records)


def find_bots(*texts):
    with Loader() as loader:
        return trio.run(loader.load, list(map(read_spec, texts)))


def find_bot(text):
    return find_bots(text)[0]
