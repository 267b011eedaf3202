import signal
from pathlib import Path
from time import sleep

import pytest

from kit.bots import write_bot, write_stdio_bot
from kit.commands import eventually
from kit.network import READY, RawBot, answer
from zsir.v1 import referee_pb2 as pb


def test_a_frozen_referee_forfeits_nobody(start_zsir):
    arena = start_zsir(
        "match", "remote", "random", "--matches=1", "--move-time=1s", "--reserve=0", "--json"
    )
    bot = RawBot.seated(arena.invitation())
    question = bot.receive("question")
    arena.process.send_signal(signal.SIGSTOP)
    bot.send(answer(question))
    sleep(2)
    arena.process.send_signal(signal.SIGCONT)
    bot.play_on()
    assert arena.finish().endings == ["played"]


@pytest.mark.parametrize("way", ["socket", "grpc", "stdio"])
def test_a_frozen_referee_forfeits_no_launched_bot(start_zsir, here, way):
    freeze = f"os.kill(os.getppid(), 19); Path('{here}/frozen').touch()"  # SIGSTOP
    if way == "stdio":
        write_stdio_bot(
            ".", f"if table['moveNumber'] == 1: {freeze}", top="from pathlib import Path"
        )
    else:
        write_bot("bot.py", f"if first: {freeze}")
    options = "--matches=1", "--move-time=1s", "--reserve=0", "--json", "--out=/dev/null"
    arena = start_zsir(
        "match", ".", "random", *options, env={"ZSIR_TRANSPORT": "grpc" * (way == "grpc")}
    )
    eventually(Path("frozen").exists)
    sleep(1.5)
    arena.process.send_signal(signal.SIGCONT)
    assert arena.finish().json["forfeits"] == [0, 0]


@pytest.mark.usefixtures("also_interleaved")
def test_loading_is_off_the_clock(zsir, transport):
    write_bot("slow.py", top="time.sleep(3)", act="if first: print(view.move_time, view.reserve)")
    run = zsir(
        "match", "slow.py", "random", "--matches=1", "--move-time=100ms", "--reserve=2s", "--json"
    )
    assert run.endings == ["played"]
    assert run.log("slow") == "0.1 2.0\n"


def test_a_late_answer_never_counts_for_a_later_turn(start_zsir):
    arena = start_zsir(
        "match", "remote", "random", "--matches=2", "--move-time=1s", "--reserve=0", "--json"
    )
    bot = RawBot.seated(arena.invitation())
    missed = bot.receive("question")
    end = bot.receive("match_end")
    assert (end.ending, end.winner) == (pb.ENDING_TIMEOUT, 1)
    bot.send(READY)
    question = bot.receive("question")
    stale, meant = question.turns[0].legal[:2]
    bot.send(answer(missed, stale), answer(question, meant))
    bot.play_on()
    run = arena.finish()
    assert run.endings == ["timeout", "played"]
    assert run.records[1]["deals"][0]["moves"].split()[1] == meant


def test_a_slow_hook_does_not_cost_the_next_match(zsir, transport):
    Path("tidy.py").write_text(
        "import time, zsir\n"
        "class Bot:\n"
        "    def act(self, view): return view.legal[0]\n"
        "    def match_over(self, result): time.sleep(1); print('tidied', result.match_id)\n"
        "zsir.run(Bot)\n"
    )
    run = zsir(
        "match", "tidy.py", "random", "--matches=2", "--jobs=1", "--move-time=700ms", "--reserve=0",
        "--json",
    )  # fmt: skip
    assert run.endings == ["played", "played"]
    assert eventually(lambda: run.log("tidy")) == "tidied 0\ntidied 1\n"
