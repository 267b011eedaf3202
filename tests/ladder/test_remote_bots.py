import json
import sys
from time import sleep

import grpc
import psutil
import pytest

from kit.bots import write_bot
from kit.commands import eventually, stored
from kit.ladder import Served
from kit.network import READY, RawBot, answer, hello
from zsir.channel import open_channel
from zsir.v1 import referee_pb2 as pb


@pytest.mark.slow
def test_strangers_disturb_nobody(start_zsir, spawn):
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], settled_within=1)
    write_bot("direct.py")
    env = {"ZSIR_ADDRESS": ladder.address, "ZSIR_TOKEN": ladder.account("direct")}
    spawn(sys.executable, "direct.py", env=env)
    direct = json.loads(ladder.process.expect('.*"connected".*')[0])["bot"]
    ladder.await_matches(direct)
    memory = psutil.Process(ladder.process.pid).memory_info
    before, token = memory().rss, ladder.account("rude")

    for _ in range(300):
        assert ladder.dial("guess").ending()[0] == "UNAUTHENTICATED"
    assert 0 < ladder.process.err.count('"refused"') <= 120
    for messages, status in [
        ([READY], "INVALID_ARGUMENT"),
        ([hello(token, name="a"), hello(token)], "INVALID_ARGUMENT"),
        ([hello(token, name="a"), b""], "INVALID_ARGUMENT"),
        ([hello("x" * 5_000_000)], "RESOURCE_EXHAUSTED"),
        ([hello(token, name="a"), *[answer(pb.Question())] * 100_000], "RESOURCE_EXHAUSTED"),
        ([hello(token, name="greedy")], "PERMISSION_DENIED"),
    ]:
        bot = RawBot(ladder.address)
        bot.send(*messages)
        assert bot.ending()[0] == status
    assert memory().rss - before < 50e6
    ladder.await_matches(direct, more_than=len(stored("l")))
    assert ladder.ratings()[direct]["forfeits"] == 0


@pytest.mark.slow
def test_an_idle_guest_that_pings_stays_until_its_token_is_revoked(zsir, start_zsir):
    ladder = Served(start_zsir, "--trusted", built_ins=[], connections_per_account=1)
    token = ladder.account("anna")
    pings = ("grpc.keepalive_time_ms", 5500), ("grpc.http2.max_pings_without_data", 0)
    remote = ladder.remote_bot(token, *pings)
    assert "1 connections" in ladder.dial(token, name="second").ending()[1]
    stolen = ladder.dial(ladder.account("bela"), name="anna", session_id=remote.welcome.session_id)
    assert stolen.ending()[0] == "PERMISSION_DENIED"
    silent = RawBot(ladder.address)
    sleep(24)  # by default, the fourth ping ends the connection
    assert silent.ending()[0] == "DEADLINE_EXCEEDED"
    assert "zsir_connections 1.0" in ladder.get("metrics")
    zsir("user", "revoke", "anna", "--dir=l")
    assert remote.ending() == ("UNAUTHENTICATED", "This bot has a token that was revoked.")
    assert ladder.dial(token).ending()[0] == "UNAUTHENTICATED"


def test_leaving_in_mid_match_forfeits_and_saying_so_first_does_not(start_zsir):
    ladder = Served(start_zsir, "--trusted", built_ins=["random"], reserve="1s")
    token = ladder.account("anna")
    rude = ladder.remote_bot(token)
    rude.receive("question")
    rude.close()
    eventually(lambda: stored("l"))

    polite = ladder.remote_bot(token)
    question = polite.receive("question")
    polite.send(pb.PlayRequest(leave=pb.Leave()), answer(question))
    assert sum(message.HasField("match_end") for message in polite.play_on()) == 1
    eventually(lambda: stored("l")[1:])
    assert [record["ending"] for record in stored("l")] == ["disconnect", "played"]


@pytest.mark.slow
def test_four_players_means_hosted_bots_only(start_zsir):
    ladder = Served(start_zsir, "--trusted", players=4, built_ins=["random", "greedy"])
    assert "must be submitted" in ladder.dial(ladder.account("anna")).ending()[1]
    ladder.await_matches("greedy")
    assert stored("l")[0]["players"] == 4


@pytest.mark.parametrize(
    ("address", "ca", "insecure", "opened"),
    [
        ("127.0.0.1:1", False, False, "insecure_channel"),
        ("[::1]:1", False, False, "insecure_channel"),
        ("localhost:1", True, False, "secure_channel"),
        ("127.example.invalid:1", False, False, "secure_channel"),
        ("ladder.invalid:1", False, True, "insecure_channel"),
    ],
)
def test_no_token_leaves_in_the_clear_unasked(here, monkeypatch, address, ca, insecure, opened):
    for kind in ("insecure_channel", "secure_channel"):  # so that nothing is really dialled
        monkeypatch.setattr(grpc, kind, lambda *_, kind=kind: kind)
    (here / "ca").touch()
    assert open_channel(address, here / "ca" if ca else None, insecure) == opened
