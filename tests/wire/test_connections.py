import sys
from pathlib import Path
from time import sleep

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from kit.bots import write_bot
from kit.commands import eventually
from kit.network import RawBot, Relay, answer, dial, hello


def test_the_sdk_reconnects_and_no_time_is_refunded(start_zsir, spawn):
    write_bot(
        "bot.py",
        """
        print(view.move_number, view.reserve, flush=True)
        while not Path("go").exists():
            time.sleep(0.01)
        """,
    )
    arena = start_zsir(
        "match", "remote", "random", "--matches=1", "--move-time=100ms", "--reserve=30s", "--json"
    )
    invitation = arena.invitation()
    with Relay(invitation["ZSIR_ADDRESS"]) as relay:
        bot = spawn(sys.executable, "bot.py", env=invitation | {"ZSIR_ADDRESS": relay.address})
        eventually(lambda: bot.out)
        relay.target = None
        relay.cut()
        Path("go").touch()
        sleep(1)
        relay.target = invitation["ZSIR_ADDRESS"]
        run = arena.finish()
        turns = [line.split() for line in bot.finish().out.splitlines()]
    assert run.endings == ["played"]
    assert [number for number, _ in turns].count("1") == 1, "it is not made to act twice"
    assert float(turns[1][1]) < 29.9


def test_staying_away_forfeits_one_match(start_zsir):
    arena = start_zsir(
        "match", "remote", "random", "--matches=2", "--move-time=1s", "--reserve=0", "--json"
    )
    bot = RawBot.seated(arena.invitation(), name="wanderer")
    bot.receive("question")
    bot.close()
    arena.expect("wanderer .seat 0. forfeited match 0")
    RawBot.seated(arena.invitation(), name="wanderer").play_on()
    assert arena.finish().endings == ["disconnect", "played"]


def test_only_the_session_id_replaces_a_stream(start_zsir):
    arena = start_zsir("match", "remote", "random", "--matches=1", "--reserve=60s", "--json")
    address, token = arena.invitation().values()
    old = RawBot.seated(arena.invitation())
    question = old.receive("question")

    rival = RawBot(address)
    rival.send(hello(token))
    assert rival.ending()[0] == "ALREADY_EXISTS"
    changed = RawBot(address)
    changed.send(hello(token, session_id=old.welcome.session_id, version="2"))
    assert changed.ending()[0] == "FAILED_PRECONDITION"

    new = RawBot.seated(arena.invitation(), session_id=old.welcome.session_id)
    assert old.ending()[0] == "ABORTED"
    assert new.receive("question") == question
    new.send(answer(question))
    new.play_on()
    assert arena.finish().endings == ["played"]


def test_a_local_match_ignores_proxies(start_zsir):
    with Relay() as proxy:
        names = ["http_proxy", "https_proxy", "grpc_proxy", "all_proxy"]
        env = dict.fromkeys(names + [name.upper() for name in names], f"http://{proxy.address}")
        env |= {"no_proxy": "", "NO_PROXY": "", "ZSIR_TRANSPORT": "grpc"}
        run = start_zsir("match", "greedy", "random", "--matches=1", "--json", env=env).finish()
    assert run.endings == ["played"]
    assert proxy.connections == 0


@pytest.mark.parametrize("listen", ["localhost:0", "unix:a b%20.sock"])
def test_a_second_referee_cannot_take_the_address(start_zsir, zsir, listen):
    first = start_zsir("match", "remote", "random", "--matches=1", "--listen", listen, "--json")
    port = first.invitation()["ZSIR_ADDRESS"].rpartition(":")[2]
    again = listen.replace(":0", f":{port}")
    assert (
        "already in use" in zsir("match", "random", "random", "--listen", again, status=1).message
    )
    RawBot.seated(first.invitation()).play_on()
    assert first.finish().endings == ["played"]


def test_health_and_reflection(start_zsir):
    with dial(start_zsir("match", "remote", "remote").invitation()["ZSIR_ADDRESS"]) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health.SERVING
        reflected = ProtoReflectionDescriptorDatabase(channel)
        assert "zsir.v1.RefereeService" in reflected.get_services()
        assert reflected.FindFileContainingSymbol("zsir.v1.Turn").name == "zsir/v1/referee.proto"


def test_a_bot_started_by_hand_says_how_to_play(spawn):
    assert "zsir match bot.py" in spawn(sys.executable, write_bot("bot.py")).finish(1).err


def test_grpc_is_not_torn_down_under_its_event_loop(spawn):
    script = """if True:
        import gc, threading, trio
        from zsir_arena.transport.address import LOOPBACK
        from zsir_arena.transport.grpc_server import serve
        from zsir_arena.transport.router import Router

        async def serve_briefly():
            async with serve(LOOPBACK, Router()):
                return set(threading.enumerate())

        serving = trio.run(serve_briefly)
        trio.run(serve_briefly)
        gc.collect()
        print([thread for thread in serving if not thread.is_alive()])
    """
    run = spawn(sys.executable, "-c", script).finish()
    assert (run.out, run.err) == ("[]\n", "")
