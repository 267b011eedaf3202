"""A bot is its content, its arguments and its parameters, whatever it is called."""

import json
import shutil
from pathlib import Path

from kit.bots import write, write_bot, write_stdio_bot
from kit.commands import find_bot
from kit.deals import foreign_record

FEW = "--matches=2", "--jobs=1"


def matches_by_name(zsir, *files):
    ratings = zsir("rate", *files, "--json").json["ratings"]
    assert {rating["group"] for rating in ratings} == {0}
    return {rating["name"]: rating["matches"] for rating in ratings}


def test_one_bot_stays_one_under_any_label(zsir):
    write_stdio_bot("my-bot")
    write("my-bot/bot.toml", 'run = "bot.py"\nprotocol = "stdio"\n[params]\ndepth = 3')
    zsir("match", "my-bot", "my-bot,depth=5", "--out=1", *FEW)
    zsir("match", "my-bot", "greedy", "--out=2", *FEW)
    assert matches_by_name(zsir, "1", "2") == {
        "my-bot,depth=3": 4,
        "my-bot,depth=5": 2,
        "greedy": 2,
    }

    shutil.copytree("my-bot", "old-bot")
    write("my-bot/better.txt", "")
    zsir("match", "my-bot", "old-bot", "--out=3", *FEW)
    zsir("match", "old-bot", "rival=greedy", "--out=4", *FEW)
    expected = {"old-bot": 6, "my-bot": 2, "greedy": 4}
    assert matches_by_name(zsir, "2", "3", "4") == matches_by_name(zsir, "4", "3", "2") == expected
    assert "greedy also played as rival" in zsir("rate", "2", "3", "4").err

    Path("all").write_text("".join(Path(file).read_text() for file in "234"))
    zsir("view", "all", "--static=www")
    shown = json.loads(Path("www/api/standings").read_text())["ratings"]
    assert {bot["name"]: bot["matches"] for bot in shown} == matches_by_name(zsir, "all")


def test_arguments_and_the_files_that_they_name_are_part_of_a_bot(here):
    def version(command):
        return find_bot(command).entrant.hash

    for name in "net.py", "a.bin", "b.bin", "pkg/__main__.py", "models/w":
        write(name, f"# {name}")
    commands = [
        f"python3 net.py {end}" for end in ("", "a.bin", "b.bin", "--model=a.bin", "--fast")
    ]
    commands += ["python3 -m pkg", "python3 net.py models"]
    before = list(map(version, commands))
    assert len(set(before)) == len(commands)
    for name in "a.bin", "pkg/__main__.py", "models/w":
        write(name, "# trained again")
    changed = [version(command) != old for command, old in zip(commands, before, strict=True)]
    assert changed == [False, True, False, True, False, True, True]
    shutil.copy("net.py", "other.py")
    assert version("net.py") == version("other.py")


def test_a_command_plays_in_a_tournament_with_the_files_that_it_names(zsir):
    write_bot("src/net.py", top="print(open(sys.argv[1].partition('=')[2]).read())")
    write("models/a.bin", "my weights")
    zsir("tournament", "python src/net.py --model=models/a.bin", "random", "--dir=t", "--matches=1")
    assert zsir("bot", "logs", "net", "--dir=t").out == "my weights\n"


def test_two_students_with_one_starter_stay_two(zsir):
    anna, bela = map(write_stdio_bot, ["anna", "bela"])
    zsir("tournament", anna, bela, "random", "--dir=t", "--trusted", "--matches=2")
    Path("cup").write_text(zsir("export", "t").out)
    assert matches_by_name(zsir, "cup") == {"anna": 4, "bela": 4, "random": 4}
    zsir("match", anna, "random", "--out=own", *FEW)
    assert matches_by_name(zsir, "cup", "own") == {"anna": 6, "bela": 4, "random": 6}


def test_remote_bots_that_give_one_version_label_stay_two(zsir):
    write("m", json.dumps(foreign_record() | {"versions": ["1.0", "1.0"]}))
    assert matches_by_name(zsir, "m") == {"a": 1, "b": 1}


def test_debug_gives_parameters_only_to_the_bot_that_had_them(zsir):
    write_bot("played.py", top="print(zsir.params)")
    write_bot("other.py", top="print('own', zsir.params)")
    zsir("match", "random", "played.py,depth=7", "--out=m", *FEW)
    assert "own {}" in zsir("debug", "other.py", "m", "--seat=1", "--move=2").out
    shutil.copy("played.py", "renamed.py")
    write_bot("played.py", top="print(zsir.params)  # edited")
    for bot, params in ("renamed.py", "{'depth': 7}"), ("played.py,depth=1", "{'depth': 1}"):
        out = zsir("debug", bot, "m").out
        assert ("seat 1" in out, params in out) == (True, True)
    assert "{}" in zsir("debug", "played.py", "m", "--seat=0").out
