import csv
import signal
import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest

from kit.bots import write, write_bot, write_stdio_bot, write_zip
from kit.commands import alive, eventually, meetings, stored
from zsir_arena.common.identity import Entrant
from zsir_arena.tournament import closed_contest
from zsir_arena.tournament.pairs_left import PairsLeft
from zsir_arena.tournament.passes import targets


def ratings_from_records(zsir):
    Path("all.jsonl").write_text(zsir("export", "t").out)
    return figures(zsir("rate", "all.jsonl", "--json").json["ratings"])


def figures(ratings):
    """Not the ranks: records do not say which versions were replaced."""
    return {
        r["name"]: [r[key] for key in ("version", "rating", "interval", "wins")] for r in ratings
    }


@pytest.mark.parametrize("size", [2, 5, 8])
def test_any_stop_is_balanced(size):
    field = [Entrant(str(number), id=number) for number in range(size)]
    left, played, order = PairsLeft(field, 20, {}, None, {}), Counter(dict.fromkeys(field, 0)), []
    while pair := left.next_pair([True] * size, ()):
        left.note_played(pair, 20)
        order.append(pair)
        played.update(pair)
        assert max(played.values()) - min(played.values()) <= 1 + size % 2
    assert len(set(order)) == len(order) == size * (size - 1) // 2
    assert list(targets(500)) == [20, 60, 180, 380, 500]


@pytest.mark.slow
def test_it_plays_only_what_an_added_or_changed_bot_needs(zsir):
    write_stdio_bot("mine", stateless=True)
    first = zsir("tournament", "greedy", "mine", "--dir=t", "--matches=24", "--players=4")
    assert "% won against" in first.out
    assert Counter(record["deals"][0]["leader"] for record in stored("t")) == dict.fromkeys(
        range(4), 6
    )
    assert "0 matches to play" in zsir("tournament", "greedy", "mine", "--dir=t").err

    write_stdio_bot("mine", "move = turn['legal'][-1]", stateless=True)
    zsir("tournament", "random", "--dir=t")
    assert meetings(stored("t")) == {"greedy mine": 24, "greedy random": 24, "mine random": 24}
    assert (
        len({r["versions"][r["seats"].index("mine")] for r in stored("t") if "mine" in r["seats"]})
        == 1
    )

    zsir("tournament", "mine", "--dir=t", "--gauntlet=mine")
    assert len(stored("t")) == 5 * 24
    ratings = zsir("tournament", "--dir=t", "--all-versions", "--json").json["ratings"]
    assert [rating["matches"] for rating in ratings] == [72] * 4
    assert sum(rating["name"].startswith("mine@") for rating in ratings) == 2
    assert figures(ratings) == ratings_from_records(zsir)
    rows = csv.DictReader(zsir("export", "t", "--standings").out.splitlines())
    assert [int(row["rank"]) for row in rows] == [rating["rank"] for rating in ratings[:3]]
    assert "another format" in zsir("tournament", "--dir=t", "--players=2", status=1).err


def test_retiring_and_excluding(zsir):
    zsir("tournament", "greedy", "random", "cheat=random", "--dir=t", "--matches=4", "--trusted")
    zsir("bot", "retire", "cheat", "--dir=t")
    run = zsir("tournament", "cheat=random", "--dir=t", "--matches=8", "--trusted", "--json")
    assert {r["name"]: r["matches"] for r in run.json["ratings"]} == {
        "greedy": 12,
        "random": 12,
        "cheat": 8,
    }
    zsir("bot", "exclude", "cheat", "--dir=t")
    listed = zsir("bot", "list", "--dir=t", "--json").json["versions"]
    assert [(v["status"], v["matches"]) for v in listed] == [
        ("excluded", 0),
        ("active", 8),
        ("active", 8),
    ]
    assert len(stored("t")) == 16
    assert "Is it cheat?" in zsir("bot", "logs", "chaet", "--dir=t", status=1).message


def test_a_class_as_it_really_arrives(zsir, monkeypatch):
    monkeypatch.setattr(closed_contest, "_REST_SECONDS", 0.01)
    source = Path(write_stdio_bot("sample", stateless=True), "bot.py").read_text()
    manifest = 'name = "my-bot"\nrun = "bot.py"\nprotocol = "stdio"'
    good = {"wrap/my-bot/bot.py": source, "wrap/my-bot/bot.toml": manifest}
    write_zip("in/Kovács Éva.zip", good | {"__MACOSX/wrap/my-bot/._bot.py": "junk"})
    write_bot("in/bare/bot.py", stateless=True)
    write("in/crash.py", "print('my last words')")
    write_bot("in/loser.py", "1 / 0", stateless=True)
    write("in/empty/notes.txt", "")
    write(
        "in/roster.csv",
        """
        Class list;;

        ID;Name;Path
        s1;Kovács Éva;Kovács Éva.zip
        s2;=1+1;bare
        s3;Crash;crash.py
        s4;Loser;loser.py
        s5;Empty;empty
        s6;Absent;
        """,
    )
    arguments = "tournament", "random", "--roster=in/roster.csv", "--dir=t", "--matches=12"
    rehearsal = zsir(*arguments, "--dry-run", "--json", status=1).json["entrants"]
    assert [row["status"] for row in rehearsal] == ["ok"] * 3 + ["failed"] * 4
    assert not Path("t/arena.sqlite").exists()

    zsir(*arguments)
    rows = {r["id"]: r for r in csv.DictReader(zsir("export", "t", "--standings").out.splitlines())}
    assert [rows[f"s{n}"]["status"] for n in range(1, 7)] == ["active"] * 2 + ["failed"] * 4
    assert (rows["s1"]["name"], rows["s2"]["name"]) == ("Kovács Éva", "'=1+1")
    assert 0 <= float(rows["s1"]["vs_random"]) <= 1
    assert "did not start" in rows["s3"]["reason"]
    assert "matches in a row" in rows["s4"]["reason"]
    assert rows["s4"]["forfeits"] == rows["s4"]["matches"] != "0"
    assert "no bot.toml" in rows["s5"]["reason"]
    played = meetings(stored("t"))
    assert played["Kovács Éva random"] == played["=1+1 random"] == played["=1+1 Kovács Éva"] == 12
    assert zsir("bot", "logs", "s3", "--dir=t").out.count("did not start") >= 3, "it was retried"
    assert "ZeroDivisionError" in zsir("bot", "logs", "Loser", "--dir=t").out


def test_a_bot_that_fails_for_a_while_is_retried_and_catches_up(zsir, here):
    write_bot(
        "shaky.py", top=f"if not os.path.exists('{here}/up'): sys.exit(os.mkdir('{here}/up'))"
    )
    run = zsir("tournament", "shaky.py", "random", "--dir=t", "--matches=2", "--trusted", "--json")
    assert (run.json["failed"], len(stored("t"))) == ([], 2)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.slow
def test_stopping_and_resuming_counts_every_match_once(zsir, start_zsir, stop):
    write_stdio_bot("slow", "time.sleep(0.002)")
    arena = start_zsir("tournament", "slow", "greedy", "random", "--dir=t", "--matches=60")
    arena.expect("to play")
    before = eventually(lambda: stored("t"))
    assert "another zsir is playing" in zsir("tournament", "--dir=t", status=1).err
    family = [process.pid for process in psutil.Process(arena.pid).children(recursive=True)]
    arena.process.send_signal(stop)
    arena.finish(130 if stop == signal.SIGINT else -stop)
    assert eventually(lambda: not any(map(alive, family)))
    assert len(stored("t")) < 180

    ratings = zsir("tournament", "--dir=t", "--json").json["ratings"]
    assert stored("t")[: len(before)] == before
    assert list(meetings(stored("t")).values()) == [60] * 3
    assert {record["ending"] for record in stored("t")} == {"played"}
    assert figures(ratings) == ratings_from_records(zsir)


def test_a_budget(zsir):
    run = zsir("tournament", "greedy", "random", "--dir=t", "--matches=99999999", "--budget=2s")
    assert "To go on: zsir tournament --dir t" in run.err


@pytest.mark.slow
def test_a_full_disk_is_a_clean_stop(spawn, here):
    (here / "small").mkdir()
    zsir = f"'{sys.executable}' -m zsir_arena"
    script = f"""
        {zsir} tournament greedy random --dir small/t --matches 999999 --trusted
        echo status $?; {zsir} export small/t > kept.jsonl
    """
    disk = "--dev-bind", "/", "/", "--size", 1_500_000, "--tmpfs", here / "small"
    run = spawn("bwrap", *disk, "sh", "-c", script).finish()
    assert run.out == "status 1\n"
    assert "disk is full" in run.err
    assert "Traceback" not in run.err
    assert "all by the rules" in spawn("sh", "-c", f"{zsir} verify kept.jsonl").finish().out


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("tournament greedy --dir t", 2, "at least two bots"),
        ("tournament greedy lost.py --dir t", 1, "cannot find the bot 'lost.py'"),
        ("tournament greedy remote --dir t", 2, "zsir serve"),
        ("tournament x=greedy x=random --dir t", 2, "two bots are given the name x"),
        ("tournament greedy random --dir t --budget 8", 2, "--budget is a time"),
        ("tournament greedy random --dir t --memory 1", 2, "--memory is a size"),
        ("tournament greedy random --dir t --gauntlet zed", 1, "no bot 'zed'"),
        ("export nowhere", 1, "holds no tournament"),
    ],
)
def test_bad_usage(zsir, arguments, status, words):
    assert words in zsir(*arguments.split(), status=status).message


def test_a_dry_run_finds_its_gauntlet_as_the_run_does(zsir):
    bots = [write_stdio_bot("a"), write_stdio_bot("b"), "greedy"]
    options = "--dir=t", "--matches=4", "--trusted"
    assert (
        "3 bots would play 8 matches"
        in zsir("tournament", *bots, *options, "--gauntlet=Greedy", "--dry-run").err
    )
    assert "3 bots, 8 matches" in zsir("tournament", *bots, *options, "--gauntlet=Greedy").err
    assert (
        "2 bots would play 4 matches"
        in zsir("tournament", write_stdio_bot("c"), *options, "--dry-run").err
    )
    assert (
        "can run no gauntlet"
        in zsir("tournament", "c", *options, "--gauntlet=d", "--dry-run", status=2).message
    )


@pytest.mark.slow
def test_a_class_of_thousands_can_be_stopped(start_zsir):
    for number in range(2400):
        write(f"class/s{number}.py", f"import zsir  # {number}\nzsir.run(act)")
    running = start_zsir("tournament", "--class=class", "--dir=t", "--matches=2", "--trusted")
    running.expect("2,400 bots, 5,757,600 matches to play")
    running.process.terminate()
    assert "Stopped with up to" in running.finish(143).err


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("target", [1, 5])
def test_an_entrant_is_checked_only_in_the_tournaments_format(zsir, players, target):
    write_bot("narrow.py", f"assert (view.players, view.target) == ({players}, {target})")
    write_bot("no-pass.py", "if view.legal == [zsir.PASS]: return view.hand[0]")
    options = "--dir=t", f"--players={players}", f"--target={target}", "--trusted", "--json"
    rows = zsir("tournament", "narrow.py", "no-pass.py", *options, "--dry-run", status=1).json[
        "entrants"
    ]
    assert rows[0]["status"] == "ok"
    assert 'the check "pass as the only move"' in rows[1]["reason"]


def test_a_bot_that_is_killed_for_its_memory_gets_no_advice_on_its_move(zsir):
    write_bot("hog.py", "hoard = b'x' * 300_000_000; time.sleep(60)")
    options = "--dir=t", "--memory=128MiB", "--reserve=30s", "--dry-run"
    told = zsir("tournament", "hog.py", *options, status=1).err
    assert ("Fix: Keep within the sandbox's limits" in told, "When you lead" in told) == (
        True,
        False,
    )
