"""Versions that played, and play again."""

import os
import re
from pathlib import Path

import pytest

from kit.bots import write, write_bot, write_zip
from zsir_arena.bots import versions

ONE = "--matches=1", "--json"


def folder_bot(word):
    write_bot("my bot/bot.py", top="print(open('made').read().strip(), zsir.params['depth'])")
    write("my bot/word", word)
    write("my bot/bot.toml", 'build = "cp word made"\nrun = "bot.py"\n[params]\ndepth = 1')
    return "my bot"


def lone_file(word):
    write("data.txt", "1")
    write("helper.py", f"WORD = '{word}'")
    top = "import helper; print(helper.WORD, zsir.params.get('depth', open('data.txt').read()))"
    return str(write_bot("lone.py", top=top))


def zipped(word):
    source = write_bot("scratch/bot.py", top=f"print('{word}', zsir.params.get('depth', 1))")
    return str(write_zip("bot.zip", {"bot.py": source.read_text()}))


def logs(run):
    return sorted(log.read_text().strip() for log in Path(run.json["logs"]).glob("*.log"))


@pytest.mark.parametrize("make", [folder_bot, lone_file, zipped])
def test_earlier_versions_play_again(zsir, make):
    bot = make("first")
    first = zsir("match", bot, "random", *ONE).records[0]["versions"][0]
    assert "no version but the present" in zsir("match", bot, f"{bot}@previous", status=1).message
    make("second")
    run = zsir("match", bot, f"{bot}@previous", *ONE)
    assert logs(run) == ["first 1", "second 1"]
    assert run.records[0]["versions"][1] == first
    assert run.json["names"][1].endswith(f"@{first[:8]}")
    make("third")
    run = zsir("match", f"{bot}@Previous,depth=3", f"old=any-name@{first[:8].upper()}", *ONE)
    assert (logs(run), run.json["names"][1]) == (["first 1", "second 3"], "old")
    listed = zsir("versions", bot, "--json").json["versions"]
    assert [(v["is"], v["version"] == first) for v in listed] == [("previous", False), (None, True)]


def test_a_version_that_never_played_a_match_out_is_not_the_previous_one(zsir):
    write_bot("bot.py", top="print('good')")
    zsir("match", "bot.py", "random", *ONE)
    write("bot.py", "def act(:")
    zsir("match", "bot.py", "random", status=1)
    write_bot("bot.py", top="print('mended')")
    assert logs(zsir("match", "bot.py", "bot.py@previous", *ONE)) == ["good", "mended"]


@pytest.mark.parametrize("make", [folder_bot, lone_file])
def test_a_restore_undoes_a_change_and_loses_nothing(zsir, make):
    bot = make("first")
    write("my bot/.zsirignore", "weights")
    write("my bot/weights", "mine")
    first = zsir("match", bot, "random", *ONE).records[0]["versions"][0]
    make("second")
    write("my bot/added.py", "")
    replaced = re.search(r"kept as .*(@\w+)", zsir("versions", f"{bot}@previous", "--restore").err)
    run = zsir("match", bot, f"never-played{replaced[1]}", *ONE)
    assert (logs(run), run.records[0]["versions"][0]) == (["first 1", "second 1"], first)
    assert Path("my bot/weights").read_text() == "mine"
    assert "needs a bot's path" in zsir("versions", bot, "--restore", status=2).message


def test_keeping_versions_does_not_change_the_bot_in_the_current_folder(zsir):
    write_bot("bot.py")
    hashes = {zsir("match", ".", "random", *ONE).records[0]["versions"][0] for _ in range(2)}
    assert len(hashes) == 1


def test_storage_is_shared_and_capped(zsir, monkeypatch):
    monkeypatch.setattr(versions, "MOST_BYTES", 250_000)
    Path("bot").mkdir()
    Path("bot/model").write_bytes(os.urandom(50_000))
    for _ in range(5):
        write_bot("bot/bot.py", top=f"'{os.urandom(30_000).hex()}'")
        zsir("match", "bot", "random", *ONE)
    assert len(re.findall("(?m)^bot@", zsir("versions").out)) == 3
    assert sum(file.stat().st_size for file in Path("runs/versions/files").iterdir()) < 250_000
    Path("bot/model").write_bytes(os.urandom(200_000))
    assert "is not kept for later" in zsir("match", "bot", "random", *ONE).err


@pytest.mark.parametrize(
    ("bot", "status", "words"),
    [
        ("greedy@previous", 2, "only the version"),
        ("gone@previous", 1, "no such file"),
        ("gone@12345678", 1, "zsir versions lists them"),
    ],
)
def test_versions_that_are_not_there(zsir, bot, status, words):
    assert words in zsir("match", bot, "random", status=status).message
