"""What a bot's requirements.txt installs is limited before it can fill the disk."""

import json
import sys
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from kit.bots import write, write_bot
from kit.commands import PATIENCE, stored
from kit.wheels import write_wheel
from zsir_arena.bots import packages, pip
from zsir_arena.bots.version_store import VersionStore
from zsir_arena.common.errors import Unfit


@pytest.fixture(autouse=True)
def elsewhere(here, monkeypatch):
    """Where pip would keep its cache and its temporary files."""
    (here / "elsewhere").mkdir()
    for name in ("TMPDIR", "PIP_CACHE_DIR"):
        monkeypatch.setenv(name, str(here / "elsewhere"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(here / "wheels"))
    return here / "elsewhere"


def write_needy_bot(**size):
    write_wheel("huge", **size)
    write_bot("needy/bot.py")
    write("needy/requirements.txt", "huge")


@pytest.mark.slow
def test_a_small_wheel_that_unpacks_hugely_fails_only_its_own_bot(zsir):
    write_needy_bot(stated=4_000_000_001)
    run = zsir("tournament", "needy", "greedy", "random", "--dir=t", "--matches=2", "--json")
    (failed,) = run.json["failed"]
    assert "over the limit of 4,000 MB" in failed["reason"]
    assert "--base-env" in failed["reason"]
    assert [record["ending"] for record in stored("t")] == ["played"] * 2
    assert list(Path("t/cache/packages").iterdir()) == []


@pytest.mark.slow
def test_packages_within_the_limit_do_not_fill_a_small_disk(spawn, here):
    write_needy_bot(zeros=100_000_000)
    (here / "small").mkdir()
    disk = "bwrap", "--dev-bind", "/", "/", "--size", 50_000_000, "--tmpfs", here / "small"
    play = "tournament", "needy", "greedy", "random", "--dir=small/t", "--matches=2", "--trusted"
    told = json.loads(
        spawn(*disk, sys.executable, "-m", "zsir_arena", *play, "--json").finish().out
    )
    assert "disk has too little room" in told["held"][0]["reason"]
    assert {rating["name"] for rating in told["ratings"]} == {"greedy", "random"}


async def test_a_download_is_stopped_at_the_limit(here, elsewhere, monkeypatch):
    hung_up = threading.Event()

    class Unfinished(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.connection.settimeout(PATIENCE)
            with suppress(TimeoutError):
                with suppress(ConnectionError):
                    self.wfile.write(bytes(20_000_000))
                    self.rfile.read(1)
                hung_up.set()

    monkeypatch.setattr(pip, "LARGEST_INSTALL", 10_000_000)
    with ThreadingHTTPServer(("127.0.0.1", 0), Unfinished) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/huge-1.0-py3-none-any.whl"
        write("wheels/index.html", f'<a href="{url}">huge</a>')
        monkeypatch.setenv("PIP_FIND_LINKS", str(here / "wheels/index.html"))
        store = VersionStore.at(here / "cache")
        with ExitStack() as held, pytest.raises(Unfit, match="over the limit of 10 MB"):
            await packages.install(["huge"], sys.executable, store, held)
        assert hung_up.wait(PATIENCE), "no process of pip's is left to go on"
    assert [*elsewhere.iterdir(), *Path("cache").glob("*/*")] == []
