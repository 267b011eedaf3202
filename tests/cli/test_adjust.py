import os
import re
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from kit.bots import write, write_bot
from kit.commands import eventually
from zsir_arena.match.luck import is_cheap


def width(result):
    low, high = result["win_interval"]
    return high - low


def test_the_corrected_result_is_surer_and_leaves_the_raw_one_alone(zsir):
    command = "match", "greedy", "greedy", "--matches=400", "--seed=1", "--jobs=1", "--json"
    raw, both = zsir(*command, "--no-adjust").json, zsir(*command, "--adjust").json
    assert "adjusted" not in raw
    assert both["win_interval"] == raw["win_interval"]
    low, high = both["adjusted"]["win_interval"]
    assert low < both["adjusted"]["win_share"] < high
    assert low < 0.5 < high
    assert width(both["adjusted"]) < 0.85 * width(raw)


def test_both_figures_are_those_of_the_side_that_is_named(zsir):
    shown = zsir("match", "random", "greedy", "--matches=200", "--seed=1", "--adjust").out
    assert "greedy is stronger than random" in shown
    for words in "It won", "Without the luck of the cards:":
        figures = re.search(rf"{words} (.+)% \(95% interval (.+?)% to (.+?)%\)", shown).groups()
        share, low, high = map(float, figures)
        assert 75 < low < share < high


def test_forfeits_stay_in(zsir):
    write_bot("bot.py", "if match % 2: raise ValueError", stateless=True)
    run = zsir("match", "random", "bot.py", "--matches=200", "--seed=1", "--adjust", "--json")
    assert run.json["forfeits"] == [0, 100]
    assert run.json["adjusted"]["win_share"] == pytest.approx(run.json["win_share"], abs=0.05)


def test_it_is_the_default_where_it_is_cheap(zsir):
    write_bot("slow.py", "if first: time.sleep(0.8)")
    assert (
        "adjusted" in zsir("match", "slow.py", "random", "--matches=3", "--jobs=1", "--json").json
    )
    assert not is_cheap(deals=20_000, run_seconds=12)
    assert not is_cheap(deals=10, run_seconds=1)


def test_it_needs_records_to_read(zsir):
    run = zsir("match", "greedy", "random", "--adjust", f"--out={os.devnull}", status=2)
    assert "--out must be a file" in run.message


@pytest.mark.parametrize(
    ("meddling", "message"),
    [("os.unlink({})", "cannot read"), ("open({}, 'w').close()", "was changed during the run")],
)
def test_the_raw_result_outlives_its_records(zsir, meddling, message):
    records = Path("out.jsonl").absolute()
    write_bot("bot.py", f"if match == 3 and first: {meddling.format(repr(str(records)))}")
    options = "--matches=5", "--jobs=1", "--adjust", f"--out={records}", "--json"
    run = zsir("match", "bot.py", "random", *options, status=1)
    assert message in run.err
    assert run.json["matches"] == 5
    assert "adjusted" not in run.json


def test_ctrl_c_skips_the_luck_and_keeps_the_result(start_zsir):
    # The bot puts a pipe in the records' place, which shows when they are read.
    write("out.jsonl", "")
    swap = "os.rename('out.jsonl', 'moved.jsonl'); os.mkfifo('out.jsonl')"
    write_bot("bot.py", f"if match == 1 and first: {swap}")
    options = "--matches=2", "--jobs=1", "--adjust", "--out=out.jsonl", "--json"
    run = start_zsir("match", "bot.py", "random", *options)
    eventually(Path("out.jsonl").is_fifo)
    with suppress(BrokenPipeError), Path("out.jsonl").open("wb") as pipe:
        run.process.send_signal(signal.SIGINT)
        for _ in range(5000):
            pipe.write(Path("moved.jsonl").read_bytes())
    result = run.finish(status=130).json
    assert (result["matches"], "adjusted" in result) == (2, False)
