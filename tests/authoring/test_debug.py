import json
import subprocess
from pathlib import Path

import pytest

from kit.bots import write_bot
from kit.deals import foreign_record
from kit.network import RawBot


def test_a_bot_gets_exactly_the_turns_it_saw(zsir):
    write_bot(
        "bot.py",
        """
        with open("seen", "a") as seen:
            print(view._message, zsir.params, view.rng.random(), file=seen)
        if first:
            time.sleep(0.3)
        return view.rng.choice(view.legal).with_call(zsir.Call.BEAT)
        """,
    )
    bots = "greedy", "bot.py,depth=2", "greedy", "random"
    clock = "--move-time=1ms", "--reserve=1m"
    zsir("match", *bots, "--matches=1", "--target=5", *clock, "--out=m.jsonl")
    seen = Path("seen").read_text()
    assert len({line for line in seen.splitlines() if "reserve_ms" in line}) > 1
    Path("seen").unlink()
    assert "It moved as recorded" in zsir("debug", "bot.py", "m.jsonl", "--match=0").out
    assert Path("seen").read_text() == seen


def test_the_forfeited_turn_is_given_again_and_a_change_is_shown(zsir):
    write_bot("bot.py", "if view.move_number > 4: 1 / 0", stateless=True)
    run = zsir("match", "random", "bot.py", "--matches=1", "--seed=1", "--out=m.jsonl")
    assert "zsir debug bot.py m.jsonl --match 0" in run.err
    again = zsir("debug", "bot.py", "m.jsonl")
    assert "ZeroDivisionError" in again.err
    assert "was forfeited, now forfeits" in again.out
    write_bot("bot.py", "return view.legal[-1].with_note('mended')", stateless=True)
    lines = zsir("debug", "bot.py", "m.jsonl", "--move=2").out.splitlines()
    assert [line[:8] for line in lines[1:]] == ["move   2", "Of 1 tur"]
    assert ", now " in lines[1]
    assert lines[1].endswith("# mended")


@pytest.fixture
def records(here):
    Path("m.jsonl").write_text(json.dumps(foreign_record()))
    return "m.jsonl"


def test_a_breakpoint_works(records, start_zsir):
    write_bot("bot.py", "breakpoint()")
    debug = start_zsir("debug", "bot.py", records, "--move=1", stdin=subprocess.PIPE)
    with debug.process.stdin as keyboard:
        keyboard.write("p len(view.hand) * 1111\ncontinue\n")
    assert "(Pdb) 4444" in debug.finish().out


def test_a_bot_started_from_elsewhere_gets_the_recorded_parameters(here, start_zsir, spawn):
    Path("m.jsonl").write_text(json.dumps(foreign_record() | {"params": [{}, {"depth": 7}]}))
    debug = start_zsir("debug", "remote", "m.jsonl", "--seat=1")
    bot = RawBot.seated(debug.invitation())
    assert json.loads(bot.welcome.params_json) == {"depth": 7}
    assert bot.play_on()[-1].HasField("match_end")
    assert "differ from the record" in debug.finish().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "say which --seat"),
        (["--seat=2"], "no seat 2"),
        (["--move=999"], "has moves 1 to"),
        (["--move=1", "--seat=1"], "is seat 0's"),
    ],
)
def test_bad_usage(zsir, records, arguments, words):
    assert words in zsir("debug", "greedy", records, *arguments, status=2).message


def test_another_suit_is_the_same_move(zsir):
    zsir("match", write_bot("mine.py"), "greedy", "--matches=1", "--target=5", "--out=m.jsonl")
    write_bot("mine.py", "return [m for m in view.legal if m.rank is view.legal[0].rank][-1]")
    assert "It moved as recorded" in zsir("debug", "mine.py", "m.jsonl").out
