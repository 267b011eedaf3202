"""A bot that ran for its author plays, and a fault of the organiser's pip is never a bot's."""

import csv
import socket
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from kit.bots import write, write_bot
from kit.commands import meetings, stored
from kit.wheels import write_wheel

pytestmark = pytest.mark.slow

NEWER = f"Requires-Python: >=3.{sys.version_info.minor + 1}\n"


@pytest.fixture
def index(here, monkeypatch):
    """A package index on loopback with the package `tiny`, and none of this machine's settings."""
    write_wheel("tiny")
    Path("simple").mkdir()
    Path("simple/tiny").symlink_to("../wheels")
    for name in "PIP_NO_INDEX", "PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL":
        monkeypatch.delenv(name, raising=False)
    for name, value in ("PIP_CONFIG_FILE", "/dev/null"), ("PIP_RETRIES", "0"), ("no_proxy", "*"):
        monkeypatch.setenv(name, value)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=here)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("PIP_INDEX_URL", url := f"http://127.0.0.1:{server.server_port}/simple")
        yield url
        server.shutdown()


def play(zsir, **requirements):
    for name, text in requirements.items():
        write_bot(f"{name}/bot.py", top="import tiny")
        write(f"{name}/requirements.txt", text)
    run = zsir(
        "tournament", *requirements, "random", "greedy", "--dir=t", "--matches=1", "--trusted"
    )
    rows = csv.DictReader(zsir("export", "t", "--standings").out.splitlines())
    return run, {row["name"]: row for row in rows}


def test_a_freeze_from_elsewhere_gets_the_nearest_and_says_so(zsir, index):
    write_wheel("tiny", NEWER, version="2.0")
    write_wheel("backport", NEWER)
    Path("simple/backport").symlink_to("../wheels")
    _, rows = play(zsir, cpu="tiny==1.0+cpu", newer="tiny==2.0\nbackport==1.0", typo="tinny")
    assert [(rows[name]["status"], rows[name]["remark"]) for name in ("cpu", "newer", "typo")] == [
        ("active", "it got tiny 1.0 for tiny==1.0+cpu"),
        ("active", "it got nothing for backport==1.0, tiny 1.0 for tiny==2.0"),
        ("failed", ""),
    ]


def test_the_organisers_own_path_and_habits_do_not_count(zsir, index, here, monkeypatch):
    zipfile.ZipFile(write_wheel("tiny")).extractall("modules")
    for name, value in ("PYTHONPATH", str(here / "modules")), ("PIP_USER", "1"):
        monkeypatch.setenv(name, value)
    assert play(zsir, needy="tiny")[1]["needy"]["status"] == "active"


@pytest.mark.parametrize("fault", ["closed port", "wrong address", "setting"])
def test_a_fault_of_the_machine_holds_an_entry_until_it_is_mended(zsir, index, monkeypatch, fault):
    with socket.socket() as closed, monkeypatch.context() as broken:
        closed.bind(("127.0.0.1", 0))
        name, value, cause = {
            "closed port": (
                "PIP_INDEX_URL",
                f"http://127.0.0.1:{closed.getsockname()[1]}/",
                "cannot reach",
            ),
            "wrong address": ("PIP_INDEX_URL", f"{index}x", "finds no index"),
            "setting": ("PIP_REQUIRE_HASHES", "1", "pip failed"),
        }[fault]
        broken.setenv(name, value)
        run, rows = play(zsir, needy="tiny")
    assert (rows["needy"]["status"], rows["needy"]["rating"]) == ("held", "")
    assert (cause in run.err, cause in rows["needy"]["reason"]) == (True, True)
    assert meetings(stored("t")) == {"greedy random": 1}
    assert play(zsir, needy="tiny")[1]["needy"]["matches"] == "2"
