import signal
from pathlib import Path
from time import sleep

import pytest

from kit.bots import write_bot
from kit.commands import eventually
from kit.network import READY, RawBot, answer
from zsir.v1 import referee_pb2 as pb
from zsir_arena.referee.clock import Clock


@pytest.mark.parametrize(
    ("think_ms", "reserve_ms"), [(0, 500), (100, 500), (101, 499), (600, 0), (900, 0)]
)
def test_overruns_come_out_of_the_reserve(think_ms, reserve_ms):
    assert Clock(100, 500).after(think_ms * 1000) == Clock(100, reserve_ms)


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


def test_loading_is_off_the_clock(zsir):
    write_bot("slow.py", top="time.sleep(3)", act="if first: print(view.move_time, view.reserve)")
    run = zsir(
        "match", "slow.py", "random", "--matches=1", "--move-time=100ms", "--reserve=2s", "--json"
    )
    assert run.endings == ["played"]
    assert run.log("slow") == "0.1 2.0\n"


def test_the_reserve_pays_for_overruns_until_it_is_gone(zsir):
    write_bot("slow.py", "if match == 0: print(view.reserve); time.sleep(0.7)")
    run = zsir(
        "match", "slow.py", "random", "--matches=2", "--jobs=1", "--move-time=100ms",
        "--reserve=1.1s", "--json",
    )  # fmt: skip
    first, second = map(float, run.log("slow").splitlines()[:2])
    assert first == 1.1
    assert second < 0.9  # not 0.5: the clock skips any time in which the referee was starved
    assert run.endings == ["timeout", "played"]
    assert run.records[0]["think_us"][0] > 300_000
    assert run.records[0]["deals"][0]["game_points"] == [0, 0]
    assert run.json["forfeits"] == [1, 0]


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


def test_a_slow_hook_does_not_cost_the_next_match(zsir):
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
