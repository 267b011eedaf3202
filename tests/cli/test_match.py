import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from kit.bots import write, write_bot
from kit.commands import ROOT, games, verified


def test_the_main_job(zsir):
    run = zsir("match", "greedy", "random")
    assert "greedy is stronger than random" in run.out
    (path,) = Path().glob("runs/*/matches.jsonl")
    assert str(path) in run.out
    records = verified(path)
    assert len(records) == 1000
    assert [record["deals"][0]["leader"] for record in records[:4]] == [0, 1, 0, 1]


def test_the_json_agrees_with_the_records_and_its_seed_repeats_the_run(zsir):
    arguments = "match", "greedy", "random", "sampler", "random", "--matches=2", "--json"
    run = zsir(*arguments)
    result, records = run.json, run.records
    assert records[0]["seats"] == ["greedy", "random", "sampler", "random"]
    assert result["names"] == ["greedy+sampler", "random"]
    assert result["wins"] == [sum(r["winner"] == side for r in records) for side in (0, 1)]
    assert result["moves"] == sum(len(r["deals"][0]["moves"].split()) for r in records)
    assert {"win_interval", "elo", "elo_interval", "seconds", "forfeits"} <= set(result)
    assert len(set(records[0]["random_seeds"] + records[1]["random_seeds"])) == 8
    again = zsir(*arguments, "--seed", result["seed"], "--jobs=1")
    assert games(again.records) == games(records)
    assert again.json["records"] != result["records"]
    assert again.records[0]["run"] != records[0]["run"]


@pytest.mark.parametrize(
    ("bot", "players", "least"), [("greedy", 2, 0.88), ("greedy", 4, 0.80), ("starter", 2, 0.8)]
)
def test_strength_against_random(zsir, bot, players, least):
    if bot == "starter":  # as its own comment suggests, which is many times quicker
        source = (ROOT / "example_bots/python/bot.py").read_text()
        bot = write("starter.py", source.replace("interleaved=False", "interleaved=True"))
    run = zsir(
        "match", bot, "random", f"--players={players}", "--matches=2000", "--seed=1", "--json"
    )
    assert run.json["win_share"] >= least
    assert run.json["forfeits"] == [0, 0]


def test_losing_every_match_gives_valid_json(zsir):
    write_bot("bot.py", "1 / 0", stateless=True)
    result = zsir("match", "bot.py", "random", "--matches=5", "--jobs=1", "--json").json
    assert result["wins"] == [0, 5]
    assert result["elo_interval"][0] < result["elo"] < 0


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("gredy random", 1, "Did you mean greedy?"),
        ("greedy random random", 2, "2 or 4 bots, not 3"),
        ("greedy random random random --players 2", 2, "four bots need --players 4"),
        ("greedy random --players 3", 2, "--players is 2 or 4, not 3"),
        ("greedy random --target 7", 2, "--target is 1, 5 or 10 game points, not 7"),
        ("greedy random --move-time fast", 2, "--move-time is a time with a unit"),
        ("greedy random --move-time 100", 2, "--move-time is a time with a unit"),
        ("greedy random --move-time 0", 2, "at least 1ms"),
        ("greedy random --reserve -1s", 2, "--reserve is a time"),
        ("greedy random --listen nowhere", 2, "not an address"),
        ("greedy random --sprt 5 0", 2, "above ELO0"),
        ("greedy random --sprt 0 1e9", 2, "from -1000 to 1000"),
        ("greedy random --sprt nan 5", 2, "from -1000 to 1000"),
        ("greedy random --sprt 0 5 --alpha 0", 2, "above 0 and below 0.5"),
        ("greedy random --beta 0.1", 2, "need --sprt"),
        ("greedy,depth=3 random", 2, "has no parameters"),
        ("champion,guess=3 random", 2, "one parameter is guesses, not guess"),
        ("champion,guesses=many random", 2, "from 0 to 512, not 'many'"),
        ("champion,guesses=-1 random", 2, "from 0 to 512, not '-1'"),
        ("remote random --seed 42", 2, "could work out"),
        ("greedy random --out .", 1, "Is a directory"),
    ],
)
def test_bad_usage_gets_one_message_and_leaves_nothing(zsir, here, arguments, status, words):
    assert words in zsir("match", *arguments.split(), status=status).message
    assert list(here.iterdir()) == []


def test_no_matches_is_refused(zsir):
    assert "--matches" in zsir("match", "greedy", "random", "--matches=0", status=2).err


def test_an_earlier_runs_file_is_left_alone(zsir):
    Path("m.jsonl").write_text("precious")
    assert "already exists" in zsir("match", "greedy", "random", "--out=m.jsonl", status=1).message
    assert Path("m.jsonl").read_text() == "precious"


def test_a_full_disk_stops_the_run_and_leaves_whole_records(spawn):
    command = f"ulimit -f 40; exec '{sys.executable}' -m zsir_arena match greedy random --json"
    run = spawn("sh", "-c", command).finish(1)
    assert "cannot write records" in run.err
    assert len(run.records) == run.json["matches"] > 0


def test_a_terminal_gets_a_progress_bar(here):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "zsir_arena", "match", "greedy", "random", "--matches=20"]
    env = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stderr=theirs, stdout=subprocess.PIPE, env=env) as arena:
        os.close(theirs)
        drawn = b""
        with suppress(OSError):  # how a terminal says that it is closed
            while chunk := os.read(ours, 4096):
                drawn += chunk
        assert b"\x1b" not in arena.stdout.read()
    os.close(ours)
    assert b"0/20" in drawn


@pytest.mark.parametrize(("bots", "verdict"), [("greedy random", "H1"), ("random greedy", "H0")])
def test_sprt_stops_at_the_match_that_decides(zsir, bots, verdict):
    wald = "--no-paired", "--no-adjust"
    run = zsir("match", *bots.split(), "--sprt", "-5", "5", *wald, "--seed=1", "--json")
    sprt, wins = run.json["sprt"], run.json["wins"]
    assert sprt["verdict"] == verdict
    assert abs(wins[0] - wins[1]) == 103  # each is worth 0.0288, and the bound is 2.944
    assert len(run.records) == sum(wins)


def test_an_undecided_sprt_says_so(zsir):
    out = zsir("match", "greedy", "random", "--sprt", "0", "5", "--matches=3").out
    assert "has not decided" in out
    assert "approximate interval" in out


def test_the_summary_adds_up(zsir):
    write_bot("slow.py", "if first and match == 1: time.sleep(1.5)", stateless=True)
    run = zsir(
        "match", "slow.py", "random", "--matches=3", "--target=5", "--move-time=200ms", "--json"
    )
    result, records = run.json, run.records
    points = [deal["game_points"] for record in records for deal in record["deals"]]
    assert result["deals_won"] == [
        [sum(scored[side] == award for scored in points) for award in (1, 2, 3)] for side in (0, 1)
    ]
    assert result["led_first"] == [2, 1]
    assert result["wins_leading_first"][1] == records[1]["winner"]
    assert result["think_seconds"]["slow"]["p50"] < 0.2 < result["think_seconds"]["slow"]["max"]
    assert result["reserve"]["slow"]["matches"] >= 1
    assert result["reserve"]["slow"]["most_seconds"] > 0


@pytest.mark.parametrize("group", [[], ["bot"], ["user"]])
def test_no_command_is_cut_short_in_the_help(zsir, monkeypatch, group):
    monkeypatch.setenv("COLUMNS", "80")
    assert "..." not in zsir(*group, "--help").out.split("Commands:")[1]
