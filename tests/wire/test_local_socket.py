import socket
import time
from contextlib import asynccontextmanager, closing
from pathlib import Path

import pytest
import trio

from kit.bots import write, write_bot
from kit.commands import games
from zsir.v1 import referee_pb2 as pb
from zsir_arena.referee.seat import Fault
from zsir_arena.transport.arrival_time import ArrivalTime
from zsir_arena.transport.local_socket import LocalSocket
from zsir_arena.transport.router import Router

# As docs/protocol.md describes it, with no help from the SDK's client.
RAW = """
import os, socket, time
from zsir.v1 import referee_pb2 as pb

local = socket.socket(socket.AF_UNIX)
local.connect(os.environ["ZSIR_SOCKET"])
stream = local.makefile("rb")

def send(**message):
    data = pb.PlayRequest(**message).SerializeToString()
    for byte in len(data).to_bytes(4, "big") + data if {dribble} else ():
        local.sendall(bytes([byte]))
    if not {dribble}:
        local.sendall(len(data).to_bytes(4, "big") + data)

send(hello=dict(protocol_version=1))
while length := int.from_bytes(stream.read(4), "big"):
    message = pb.PlayResponse.FromString(stream.read(length))
    if message.HasField("question"):
        (turn,) = message.question.turns
        if turn.table.match_id == "0": {trouble}
        send(answer=dict(number=message.question.number, choices=[dict(move=turn.legal[0])]))
    elif not message.HasField("deal_end"):
        send(ready={{}})
"""


def test_the_sdk_takes_it_unless_it_is_withheld_or_hidden(zsir, monkeypatch):
    def play(bot):
        run = zsir("match", bot, "greedy", "--matches=4", "--jobs=1", "--seed=1", "--json")
        return games(run.records), set(run.log(Path(bot).stem).split())

    tell = "print('grpc' in sys.modules)"
    played, loaded = play(write_bot("sdk.py", tell))
    assert loaded == {"False"}
    assert play(write("raw.py", RAW.format(dribble=True, trouble="pass"))) == (played, set())
    hidden = write_bot("hidden.py", tell, top="os.environ['ZSIR_SOCKET'] += '-gone'")
    assert play(hidden) == (played, {"True"})
    monkeypatch.setenv("ZSIR_TRANSPORT", "gRPC")
    assert play("sdk.py") == (played, {"True"})
    monkeypatch.setenv("ZSIR_TRANSPORT", "pigeon")
    assert "grpc or empty" in zsir("match", "greedy", "random", status=2).message


def test_a_sandboxed_bot_takes_either(zsir, transport):
    write_bot("bot.py", "print('grpc' in sys.modules)")
    run = zsir("match", "bot.py", "random", "--matches=2", "--jobs=1", "--sandbox", "--json")
    assert run.endings == ["played"] * 2
    assert set(run.log("bot").split()) == {str(transport == "grpc")}


@pytest.mark.parametrize(
    ("trouble", "ending", "words"),
    [
        (r"local.sendall(b'\0\0\0\x09\x01'); time.sleep(60)", "timeout", "did not answer"),
        (r"local.sendall(b'\0\0\0\x01\xff')", "illegal", "not a PlayRequest"),
        ("local.sendall(b'text')", "illegal", "over 4 MiB"),
        ("send()", "illegal", "empty message"),
        ("send(hello={})", "illegal", "second Hello"),
        ("send(answer=dict(number=1, choices=[dict(call=99)]))", "illegal", "unknown call"),
        ("[send(ready={}) for _ in range(10**6)]", "illegal", "unasked"),
        ("local.shutdown(socket.SHUT_RDWR); time.sleep(60)", "disconnect", "disconnected"),
    ],
)
def test_a_fault_costs_one_match(zsir, trouble, ending, words):
    write("raw.py", RAW.format(dribble=False, trouble=trouble))
    run = zsir("match", "raw.py", "random", "--matches=2", "--jobs=1", "--reserve=0.5s", "--json")
    assert run.endings == [ending, "played"]
    assert words in run.records[0]["fault"]["reason"]


def framed(**message):
    data = pb.PlayRequest(**message).SerializeToString()
    return len(data).to_bytes(4) + data


@asynccontextmanager
async def connected(nursery):
    router = Router()
    session = router.open_session({})
    with closing(LocalSocket()) as offered, socket.socket(socket.AF_UNIX) as bot:
        nursery.start_soon(offered.serve, router, session)
        bot.connect(str(offered.path))
        bot.sendall(framed(hello={"protocol_version": 1}) + framed(ready={}))
        await session.wait_until(lambda: session.ready)
        assert not offered.path.parent.exists()
        yield session, bot


@pytest.fixture
async def seated(nursery):
    async with connected(nursery) as ends:
        yield ends


async def test_a_bot_that_never_reads_blocks_nothing_and_is_cut_off(seated):
    session, _ = seated
    for _ in range(100):
        session.announce(
            pb.PlayResponse(welcome={"params_json": "x" * 100_000}).SerializeToString()
        )
    assert "does not read" in session.fault.reason


async def test_a_table_may_outlast_a_link_that_was_cancelled():
    async with trio.open_nursery() as serving, connected(serving) as (session, _):
        link = session.link
        serving.cancel_scope.cancel()
    link.receive_briefly()
    session.announce(pb.PlayResponse(match_end={}).SerializeToString())
    with pytest.raises(Fault, match="disconnected"):
        await session.ask([b""], 0.01)


async def test_the_referees_work_for_another_table_is_not_charged(seated, nursery):
    session, bot = seated

    async def answer_and_hold_up_the_referee():
        bot.sendall(framed(answer={"number": 1, "choices": [{"move": "7a"}]}))
        time.sleep(1)  # noqa: ASYNC251

    nursery.start_soon(answer_and_hold_up_the_referee)
    assert (await session.ask([b""], 0.5))[1] < 0.5


async def test_a_poll_that_the_machine_holds_up_is_not_taken_for_a_wait():
    arrival = ArrivalTime()
    looked = arrival.earliest
    arrival.before_io_wait(0)
    await trio.sleep(0.01)
    arrival.after_io_wait(0)
    assert arrival.earliest == looked


async def test_a_bots_own_time_is_charged(seated, nursery):
    session, bot = seated

    def think():
        time.sleep(0.2)
        bot.sendall(framed(answer={"number": 1, "choices": [{"move": "7a"}]}))

    nursery.start_soon(trio.to_thread.run_sync, think)
    assert (await session.ask([b""], 60))[1] > 0.1
