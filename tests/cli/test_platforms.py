"""Other systems and their limits. What only Windows or macOS does is imitated."""

import ntpath
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from kit.bots import write
from zsir_arena.common import system


@pytest.fixture
def as_on_windows(monkeypatch):
    monkeypatch.setattr(system, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(system, "shutil", SimpleNamespace(which={"npm": r"C:\js\npm.CMD"}.get))
    monkeypatch.setattr(system, "os", SimpleNamespace(path=ntpath))


def test_cmd_gets_a_builds_quotes_as_they_were_written(as_on_windows):
    launched = system.as_launched(system.shell('"my cc" -o "my bot" && echo "done"'))
    assert launched == 'cmd /s /c ""my cc" -o "my bot" && echo "done""'


def test_a_tool_that_is_a_cmd_file_is_found(as_on_windows):
    assert system.as_launched(("npm", "start")) == [r"C:\js\npm.CMD", "start"]
    assert system.as_launched(("missing", "start")) == ["missing", "start"]


def test_a_path_on_another_drive_stays_whole(as_on_windows):
    assert system.relative_path(Path(r"Q:\bots\net.bin")) == r"Q:\bots\net.bin"


@pytest.mark.parametrize(
    ("own", "files", "cores"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 2),
        ("0::/a/b", {"a/b/cpu.max": "300000 100000"}, 3),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "50000 100000"}, 1),
        ("0::/a/b", {"a/c/cpu.max": "100000 100000"}, 8),
        ("1:cpu:/a", {"cpu/a/cpu.cfs_quota_us": "400", "cpu/a/cpu.cfs_period_us": "100"}, 4),
        ("1:cpu:/a", {"cpu/a/cpu.cfs_quota_us": "-1", "cpu/a/cpu.cfs_period_us": "100"}, 8),
    ],
)
def test_cores_keep_to_the_quota_of_any_group_above(here, monkeypatch, own, files, cores):
    monkeypatch.setattr(system, "_OWN_CGROUPS", write("own", own))
    monkeypatch.setattr(system, "_CGROUPS", here)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8))
    for name, text in files.items():
        write(name, text)
    assert system.cores() == cores


def test_a_process_that_psutil_fails_on_is_passed_over(zsir, monkeypatch):
    def fail(*_, **__):
        raise SystemError

    monkeypatch.setattr(psutil.Process, "environ", fail)
    monkeypatch.setattr(psutil.Process, "children", fail)
    assert (
        zsir("match", "greedy", "random", "--matches=2", "--jobs=1", "--json").json["matches"] == 2
    )


def test_the_champion_plays_the_same_under_a_limit_on_addresses(spawn):
    play = "-m", "zsir_arena", "match", "champion", "random", "--matches=1", "--seed=1", "--json"
    limited, free = (
        spawn("sh", "-c", f'{limit}; exec "$@"', "sh", sys.executable, *play).finish().records[0]
        for limit in ("ulimit -v 4000000", "true")
    )
    assert (limited["ending"], limited["deals"]) == ("played", free["deals"])
