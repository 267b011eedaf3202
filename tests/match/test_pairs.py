"""Paired deals, and going on with a run."""

import json
import os
import re
import shlex
import signal
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import zsir as sdk
from kit.bots import write_bot
from kit.commands import eventually, games, verified
from kit.network import RawBot
from zsir.bots import greedy, random
from zsir_arena import ArenaError, play_match


@pytest.mark.parametrize("format", [["--players=2"], ["--players=4", "--target=5"]])
def test_a_bot_against_itself_makes_the_same_moves_with_the_other_sides_cards(zsir, format):
    run = zsir("match", "random", "random", "--paired", "--matches=7", *format, "--json")
    records, players = run.records, run.json["players"]
    assert run.json["wins"] == [4, 4]
    assert run.json["pairs"]["same_moves"] == 4
    for one, other in zip(records[::2], records[1::2], strict=True):
        assert other["seats"] == one["seats"]
        for deal, again in zip(one["deals"], other["deals"], strict=True):
            assert (again["deck"], again["moves"]) == (deal["deck"], deal["moves"])
            assert again["leader"] == (deal["leader"] + 1) % players
    assert len({record["deals"][0]["deck"] for record in records}) == 4


@pytest.mark.parametrize("stateless", [False, True])
def test_no_process_sees_a_deck_from_both_sides(zsir, stateless):
    write_bot("bot.py", "return view.legal[0].with_note(str(os.getpid()))", stateless=stateless)
    run = zsir("match", "bot.py", "bot.py", "--paired", "--matches=200", "--jobs=2", "--json")
    decks = defaultdict(list)
    for record in run.records:
        for process in set(record["notes"].values()):
            decks[process].append(record["deals"][0]["deck"])
    assert len(decks) >= 4
    assert all(len(seen) == len(set(seen)) for seen in decks.values())


def test_evaluate_plays_the_same_pairs(zsir):
    run = zsir("match", "greedy", "random", "--paired", "--matches=40", "--seed=2", "--json").json
    result = sdk.evaluate([greedy.act, random.act], matches=39, seed=2, paired=True)
    assert (list(result.wins), list(result.win_interval)) == (run["wins"], run["win_interval"])


def test_a_remote_bot_gets_no_pairs(zsir, start_zsir):
    assert "both sides" in zsir("match", "remote", "random", "--paired", status=2).message
    arena = start_zsir("match", "remote", "random", "--sprt", "0", "5", "--matches=2", "--json")
    RawBot.seated(arena.invitation()).play_on()
    assert len({record["deals"][0]["deck"] for record in arena.finish().records}) == 2


def test_equal_bots_are_said_to_be(zsir):
    out = zsir("match", "greedy", "greedy", "--sprt", "0", "50").out
    matches = int(out.split()[0])
    assert f"they made the same moves in all {matches // 2} pairs" in out
    assert "H0 is accepted" in out


def test_turned_pairs_name_the_first_move_that_differs(zsir):
    write_bot("old.py")
    write_bot("new.py", "if view.move_number == 3: return view.legal[-1]")
    run = zsir("match", "new.py", "old.py", "--paired", "--matches=120", "--seed=1", "--json")
    pairs, records = run.json["pairs"], run.records
    assert pairs["won_both"][0] - pairs["won_both"][1] == run.json["wins"][0] - 60
    assert {turned["winner"] for turned in pairs["turned"]} == {0, 1}
    for turned in pairs["turned"]:
        played = [records[int(id)]["deals"][0]["moves"].split()[2] for id in turned["matches"]]
        assert (turned["move"], turned["moves"]) == (3, played)
    listed = Path(pairs["all_turned"]).read_text().splitlines()
    assert len(listed) == 2 * sum(pairs["won_both"])
    shown = zsir(*shlex.split(listed[1], comments=True)[1:]).out
    mover, move = re.search(r"(?m)^ +3  \d (\w+) .* (\S+)$", shown).groups()
    assert (mover, f"new played {move}" in listed[0]) == ("new", True)


def test_a_forfeit_can_turn_a_pair(zsir):
    write_bot("old.py")
    write_bot("new.py", "if first and match < 8: 1 / 0")
    run = zsir("match", "old.py", "new.py", "--paired", "--matches=2", "--jobs=1")
    assert re.search(r"Won by old. At move 1, old played .., new forfeited", run.out)


def test_a_resumed_test_ends_as_an_unbroken_one(zsir):
    options = "greedy", "random", "--sprt", "0", "10", "--seed=4", "--json"
    whole = zsir("match", *options)
    begun = zsir("match", *options, "--matches=6", "--out=m.jsonl")
    assert "zsir match --resume m.jsonl" in begun.err
    assert zsir("match", "--resume=m.jsonl", "--matches=10", "--json").json["matches"] == 10
    lines = Path("m.jsonl").read_text().splitlines()
    Path("m.jsonl").write_text("\r".join([*lines[:9], lines[9][:50]]))  # a power cut
    resumed = zsir("match", "--resume=m.jsonl", "--matches=1000", "--json")
    assert games(resumed.records) == games(whole.records)
    for key in "sprt", "adjusted", "win_interval", "moves":
        assert resumed.json[key] == whole.json[key]
    again = zsir("match", "--resume=m.jsonl", "--matches=2000", "--json")
    assert (again.json["matches"], "is over" in again.err) == (whole.json["matches"], True)


def test_an_interrupted_run_goes_on_with_the_bot_as_it_was(zsir, start_zsir, here):
    write_bot("bot.py", f"while match == 5 and not os.path.exists('{here}/go'): time.sleep(0.01)")
    options = "--matches=12", "--reserve=60s", "--jobs=1", "--out=m.jsonl"
    arena = start_zsir("match", "mine=bot.py,depth=2", "greedy", *options)
    eventually(lambda: Path("m.jsonl").exists() and Path("m.jsonl").read_text().count("\n") == 5)
    assert "still playing" in zsir("match", "--resume=m.jsonl", status=1).message
    os.killpg(arena.pid, signal.SIGINT)
    assert "To go on" in arena.finish(130).err
    Path("go").touch()
    write_bot("bot.py", "1 / 0")
    run = zsir("match", "--resume", here / "m.jsonl", "--json")
    assert "plays as it was" in run.err
    assert run.endings == ["played"] * 12
    assert len({json.dumps([r["seats"], r["versions"], r["params"]]) for r in run.records}) == 1
    assert len({record["deals"][0]["deck"] for record in run.records}) == 12


def test_what_resume_refuses(zsir):
    folder = zsir("match", "greedy", "random", "--matches=4", "--json").json["logs"]
    records = Path(folder, "matches.jsonl")
    for more, words in [
        (["--sprt", "0", "5"], "own --sprt"),
        (["--target=5"], "own --target"),
        (["greedy", "sampler"], "own bots"),
        (["--matches=4"], "has 4 matches already"),
        (["--out=x.jsonl"], "no --out"),
    ]:
        assert words in zsir("match", "--resume", records, *more, status=2).message
    assert "is finished" in zsir("match", "greedy", "random", "--resume", folder).err
    assert "approximate interval" in zsir("match", "--resume", records, "--matches=6").out
    Path("copy.jsonl").write_text(text := records.read_text())
    assert "needs the run.json" in zsir("match", "--resume=copy.jsonl", status=1).message
    records.write_text(text + text)
    assert "line 7: match 6" in zsir("match", "--resume", records, status=1).message
    assert len(verified(records)) == 12


def test_slips_are_named(zsir):
    options = "--matches=2", "--memory=1GiB", "--listen=127.0.0.1:0", "--jobs=2", "--out=a.jsonl"
    run = zsir("match", "greedy", "random", *options)
    assert "--memory limits nothing" in run.err
    assert "--jobs adds no tables" in run.err
    assert "takes the file of records" in zsir("match", "--resume=a-logs", status=2).message


def test_resume_refuses_a_change_to_an_options_default(zsir):
    own = {"target": 5, "move_time": "2s", "reserve": "1s", "batch": False, "memory": "2GiB"}
    records = play_match(["greedy", "random"], matches=1, jobs=1, **own).records
    for name, default, typed in [
        ("target", 1, "--target=1"),
        ("move_time", "1s", "--move-time=1s"),
        ("reserve", "5s", "--reserve=5s"),
        ("batch", True, "--batch"),
        ("memory", "1GiB", "--memory=1GiB"),
    ]:
        words = f"own {typed.partition('=')[0]}"
        assert words in zsir("match", "--resume", records, typed, status=2).message
        with pytest.raises(ArenaError, match=words):
            play_match(resume=records, **{name: default})
    assert play_match(resume=records, matches=2, jobs=1, **own).matches == 2


@pytest.mark.parametrize("share", [0, 0.5, 1])
@pytest.mark.parametrize("out", [[], ["--out=m.jsonl"]])
def test_a_run_that_is_killed_in_its_first_record_goes_on(zsir, spawn, share, out):
    killed = f"""if True:
        import json, os
        from zsir_arena.cli import main
        from zsir_arena.records.writer import RecordWriter

        def write(self, record):
            line = json.dumps(record).encode() + b"\\n"
            self._file.write(line[: int(len(line) * {share})])
            os.kill(os.getpid(), {signal.SIGKILL:d})

        RecordWriter.write = write
        main()
    """
    if out:  # an earlier run, of which only the logs are left
        zsir("match", "random", "random", "--matches=1", *out)
        Path("m.jsonl").unlink()
    options = "greedy", "random", "--matches=3", "--jobs=1", *out
    spawn(sys.executable, "-c", killed, "match", *options).finish(-signal.SIGKILL)
    (records,) = Path().rglob("*.jsonl")
    run = zsir("match", "--resume", records, "--jobs=1", "--json")
    assert [record["seats"] for record in run.records] == [["greedy", "random"]] * 3


def test_rate_gives_pairs_the_interval_that_the_match_gave(zsir):
    write_bot("old.py", stateless=True)
    write_bot("new.py", "if view.move_number == 3: return view.legal[-1]", stateless=True)
    options = "--paired", "--matches=400", "--seed=1", "--jobs=1", "--json"
    run = zsir("match", "new.py", "greedy=old.py", *options).json
    rated = zsir("rate", run["records"], "--json")
    (interval,) = (row["interval"] for row in rated.json["ratings"] if row["name"] == "new")
    assert [end - 1500 for end in interval] == pytest.approx(run["elo_interval"], abs=1)
    assert rated.err == ""
