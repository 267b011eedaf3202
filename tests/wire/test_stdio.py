import io
import json
import os
import re
from random import Random

import pytest
from google.protobuf import json_format

from kit.bots import write_bot, write_stdio_bot
from kit.commands import ROOT, games
from zsir import Call, Ending
from zsir.dealer import Dealer
from zsir.dealing import Seed
from zsir.v1 import referee_pb2 as pb
from zsir_arena.common import system
from zsir_arena.transport.json_writer import response_as_json


@pytest.mark.parametrize("stateless", [False, True])
def test_stdio_plays_the_same_matches_as_the_sdk(zsir, stateless):
    write_stdio_bot("piped", heard="print(line, end='', file=sys.stderr)", stateless=stateless)
    write_bot("dialled.py", stateless=True)
    piped, dialled = (
        zsir("match", bot, "greedy", "--matches=8", "--jobs=1", "--seed=3", "--json")
        for bot in ("piped", "dialled.py")
    )
    assert games(piped.records) == games(dialled.records)
    turn = json.loads(piped.log("piped").splitlines()[1])["question"]["turns"][0]
    assert (turn["seat"], turn["moveTimeMs"], turn["table"]["trick"]["plays"]) == (0, 1000, [])


def test_the_conversation_in_the_docs_is_a_true_one(zsir):
    shown = re.search(r"```text\n(> .*?)```", (ROOT / "docs/protocol.md").read_text(), re.S)[1]
    lines = re.sub(r"\n +", "", shown).splitlines()
    said = [json.loads(line[2:]) for line in lines if line[0] == ">"]
    top = f"""
said, plainly = {said}, send
def send(**message):
    kind = next(iter(message))
    plainly(**(said.pop(0) if kind in said[0] else message))
"""
    write_stdio_bot("my-bot", top=top, heard="print(line, end='', file=sys.stderr)")
    run = zsir("match", "my-bot", "greedy", "--matches=1", "--seed=1", "--json")
    assert run.records[0]["notes"] == {"3": "the first that is legal"}
    heard = run.log("my-bot").splitlines()
    patterns = [re.escape(line[2:]).replace("…", ".*") for line in lines if line[0] == "<"]
    for pattern, line in zip(patterns, heard[:3] + heard[-2:], strict=True):
        assert re.fullmatch(pattern, line)


def test_stray_text_at_the_start_says_to_log_to_stderr(zsir):
    write_stdio_bot("chatty", top="print('Loading...', flush=True)")
    err = zsir("match", "chatty", "random", "--jobs=1", status=1).err
    assert "log to stderr" in err
    assert "Loading..." in err


@pytest.mark.parametrize(
    ("trouble", "ending", "words"),
    [
        ("print('thinking', flush=True)", "illegal", "log to stderr"),
        ("send(answer={'mvoe': 1})", "illegal", "a key that is none of number, choices"),
        ("send(hello={})", "illegal", "second Hello"),
        ("print('x' * 5_000_000, flush=True)", "illegal", "over 4 MiB"),
        ("[send(ready={}) for _ in range(10**6)]", "illegal", "unasked"),
        ("print('{\"answer', end='', flush=True); time.sleep(60)", "timeout", "did not answer"),
        ("send(answer={'number': 1, 'choices': 5})", "illegal", '"choices" is of the wrong type'),
        ("os._exit(4)", "crash", "status 4"),
    ],
)
def test_a_fault_on_the_pipe_costs_one_match(zsir, trouble, ending, words):
    write_stdio_bot("piped", f"if table['matchId'] == '0': {trouble}")
    run = zsir("match", "piped", "random", "--matches=2", "--jobs=1", "--reserve=0.5s", "--json")
    assert run.endings == [ending, "played"]
    assert words in run.records[0]["fault"]["reason"]


def test_our_json_is_protobufs():
    messages = [pb.PlayResponse(welcome=pb.Welcome(params_json='{"é": "\\n"}'))]
    for number, players in enumerate([2, 4, 4]):
        dealer, rng = Dealer.of_run(Seed("json"), number, players, 5), Random(number)
        deal = dealer.start_deal()
        while not deal.over:
            turn = pb.Turn.FromString(dealer.turn((1000, 0)))
            messages.append(pb.PlayResponse(question=pb.Question(number=2**31, turns=[turn] * 2)))
            dealer.play(rng.choice(deal.legal).with_call(rng.choice([None, *Call])))
        endings = dealer.deal_end(1), dealer.match_end(0, 1, Ending.CRASH, 'a "reason"')
        messages += map(pb.PlayResponse.FromString, endings)
    for message in messages:
        wanted = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
        assert json.loads(response_as_json(message.SerializeToString())) == wanted


def test_pipes_passed_through_sockets_as_on_windows(zsir, monkeypatch):
    def as_on_windows():
        (bot_in, ours_out), (ours_in, bot_out) = os.pipe(), os.pipe()
        ours = io.FileIO(ours_in, "r"), io.FileIO(ours_out, "w")
        return (bot_in, bot_out), *map(system._through_a_socket, ours)

    monkeypatch.setattr("zsir_arena.launch.launched_seat.stdio_pipes", as_on_windows)
    write_stdio_bot("piped", stateless=True, end="print('ended', file=sys.stderr)")
    run = zsir("match", "piped", "random", "--matches=200", "--jobs=1", "--json")
    assert (run.json["forfeits"], run.log("piped")) == ([0, 0], "ended\n")


def test_unasked_messages_do_not_add_up_over_a_processs_life(zsir):
    top = """
plainly = send
def send(**message):
    for _ in range(17 if "answer" in message else 1):
        plainly(**message)
"""
    write_stdio_bot("echo", top=top)
    run = zsir("match", "echo", "random", "--matches=10", "--jobs=1", "--json")
    assert run.endings == ["played"] * 10
