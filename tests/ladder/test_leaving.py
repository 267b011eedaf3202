"""`zsir connect` ends on one signal, and waits only for a match that can be finished."""

import signal
import socket
from pathlib import Path
from time import sleep

import pytest

from kit.bots import write_bot
from kit.commands import eventually, stored
from kit.ladder import Served
from kit.network import Relay

HELD = """
Path("asked").touch()
while not Path("go").exists():
    time.sleep(0.01)
"""


@pytest.fixture
def connect(start_zsir):
    def start(address, token="any"):
        bot = write_bot("home.py", HELD)
        return start_zsir("connect", bot, f"--server={address}", env={"ZSIR_TOKEN": token})

    return start


def assert_ends(remote, number=signal.SIGTERM):
    remote.process.send_signal(number)
    remote.finish(128 + number, 15)  # sooner than gRPC gives up a dial


def test_while_a_dial_hangs(connect):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        remote = connect(f"127.0.0.1:{mute.getsockname()[1]}")
        with mute.accept()[0]:
            assert_ends(remote)


@pytest.mark.parametrize("in_match", [False, True], ids=["between matches", "in a match"])
def test_once_the_ladder_is_gone_or_silent(start_zsir, connect, in_match):
    ladder = Served(start_zsir, "--trusted", built_ins=["random"] * in_match, reserve="100s")
    with Relay(ladder.address) as relay:
        remote = connect(relay.address, ladder.account("anna"))
        remote.expect("is connected")
        if in_match:
            eventually(Path("asked").exists)
            relay.target = None
            relay.cut()
            Path("go").touch()
            remote.expect("Trying again")
        else:
            relay.silent = True
        assert_ends(remote, signal.SIGTERM if in_match else signal.SIGINT)


@pytest.mark.slow
def test_a_long_match_is_finished_first(start_zsir, connect):
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], reserve="100s")
    remote = connect(ladder.address, ladder.account("anna"))
    eventually(Path("asked").exists)
    remote.process.terminate()
    sleep(4)  # longer than it waits for a silent ladder
    Path("go").touch()
    assert "of 1 match" in remote.finish(128 + signal.SIGTERM).out
    assert [record["ending"] for record in eventually(lambda: stored("l"))] == ["played"]
