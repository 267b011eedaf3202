"""Versions that played, and play again."""

import os
import re
import shutil
from pathlib import Path

import pytest
import trio

from kit.bots import write, write_bot, write_zip
from kit.commands import eventually, find_bot, stored, verified
from kit.wheels import write_wheel
from zsir_arena.bots import resolver
from zsir_arena.bots.load import Loader
from zsir_arena.bots.pruning import Bounds
from zsir_arena.bots.spec import read_spec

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


def test_keeping_versions_does_not_change_the_bot_in_the_current_folder(zsir):
    write_bot("bot.py")
    hashes = {zsir("match", ".", "random", *ONE).records[0]["versions"][0] for _ in range(2)}
    assert len(hashes) == 1


def test_storage_is_shared_and_capped(zsir, monkeypatch):
    monkeypatch.setattr(resolver, "FOR_AN_AUTHOR", Bounds(500, 250_000, 32, 10**9))
    Path("bot").mkdir()
    Path("bot/model").write_bytes(os.urandom(50_000))
    for _ in range(5):
        write_bot("bot/bot.py", top=f"'{os.urandom(30_000).hex()}'")
        zsir("match", "bot", "random", *ONE)
    assert len(re.findall("(?m)^bot@", zsir("versions").out)) == 3
    assert sum(file.stat().st_size for file in Path("runs/versions/files").iterdir()) < 250_000
    Path("bot/model").write_bytes(os.urandom(300_000))
    zsir("match", "bot", "bot@previous", *ONE)  # a bot of any size plays, and has a previous one


def test_what_is_tagged_or_in_use_is_never_removed(zsir, monkeypatch):
    monkeypatch.setattr(resolver, "FOR_AN_AUTHOR", Bounds(1, 10**9, 1, 10**9))
    zsir("versions", folder_bot("tagged"), "--tag=best")
    with Loader() as loader:
        (in_use,) = trio.run(loader.load, [read_spec(folder_bot("in use"))])
        for word in "third", "fourth", "fifth":
            zsir("match", shutil.copytree(folder_bot(word), word), "random", *ONE)
        assert (in_use.folder / "made").read_text() == "in use"
        run = zsir("match", "my bot@best", f"@{in_use.entrant.hash}", *ONE)
        assert logs(run) == ["in use 1", "tagged 1"]
    zsir("match", folder_bot("last"), "random", *ONE)
    assert len(zsir("versions", "--json").json["versions"]) == 2
    assert len([path for path in Path("runs/versions/builds").iterdir() if path.is_dir()]) == 1


def test_tags_and_verdicts(zsir, here, monkeypatch):
    write_bot("project/bot/bot.py", "import zsir.bots.greedy as g; return g.act(view)")
    monkeypatch.chdir("project")
    zsir("match", "bot", "random", "--sprt", "0", "200", "--seed=1")
    zsir("versions", "bot", "--tag=Best")
    write_bot("bot/bot.py")
    zsir("match", "bot", "bot@best", "--sprt", "0", "200", "--seed=1")
    monkeypatch.chdir(shutil.move(here / "project", here / "moved"))
    listed = zsir("versions", "bot", "--json").json["versions"]
    assert [(v["tags"], v["verdict"]) for v in listed] == [([], "H0"), (["best"], "H1")]
    assert re.search(
        r"previous, best +H1: more than \+0 Elo against random", zsir("versions", "bot").out
    )

    listed = zsir("versions", "bot", "--tag=best", "--json").json["versions"]
    assert [version["tags"] for version in listed] == [["best"], []]
    assert "It has best" in zsir("match", "bot@bset", "random", status=1).message
    zsir("versions", "bot", "--untag=best")
    assert "no version tagged best" in zsir("match", "bot@best", "random", status=1).message
    for tag, words in ("beef", "start of a hash"), ("previous", "previous"), ("a b", "letters"):
        assert words in zsir("versions", "bot", f"--tag={tag}", status=2).message


def test_every_command_takes_an_earlier_version(zsir):
    first = zsir("match", folder_bot("first"), "random", "--out=m", *ONE).records[0]["versions"][0]
    zsir("versions", "my bot", "--tag=best")
    folder_bot("second")
    for bot in "my bot@previous", "my bot@best", f"my bot@{first[:6]}":
        assert zsir("review", "m", f"--bot={bot}", "--judge=sampler", "--json").json["matches"] == 1
    assert "first 1" in zsir("debug", "my bot@best", "m").out
    assert "passed them all" in zsir("check", "my bot@best").out
    assert "my bot@best.zip" in zsir("pack", "my bot@best").out
    assert find_bot("my bot@best.zip").entrant.hash == first
    zsir("pack", "deep=my bot@best,depth=4", "--out=deep.zip")
    assert logs(run := zsir("match", "deep.zip", "random", *ONE)) == ["", "first 4"]
    assert run.json["names"][0] == "deep"
    zsir("tournament", "my bot@best", "my bot", "--dir=t", "--matches=1", "--trusted")
    assert stored("t")[0]["versions"][0] == first


def test_an_earlier_version_has_its_own_folders_data(zsir):
    for name in "a", "b":
        write_bot(f"{name}/bot.py", top="print(open('weights').read())")
        write(f"{name}/.zsirignore", "weights")
        write(f"{name}/weights", f"of {name}")
        run = zsir("match", name, "random", f"--out={name}.jsonl", *ONE)
    hash = run.records[0]["versions"][0]
    write_bot("b/bot.py")
    Path("b/.zsirignore").unlink()
    assert logs(zsir("match", "b@previous", "random", *ONE)) == ["", "of b"]
    assert zsir("match", "--resume=b.jsonl", "--matches=2", "--json").log("b") == "of b\n" * 2
    assert "Put one of those paths" in zsir("match", f"x@{hash}", "random", status=2).message


def test_an_earlier_zip_has_its_packages(zsir, here, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(write_wheel("tiny").parent.absolute()))
    source = write_bot("scratch/bot.py", top="import tiny; print(tiny.WORD)").read_text()
    write_zip("bot.zip", {"bot.py": source, "requirements.txt": "tiny"})
    zsir("match", "bot.zip", "random", *ONE)
    zipped("second")
    assert logs(zsir("match", "bot.zip", "bot.zip@previous", *ONE)) == ["second 1", "tiny"]

    monkeypatch.setattr(resolver, "FOR_AN_AUTHOR", Bounds(1, 10**9, 1, 10**9))
    zsir("match", folder_bot("third"), "random", *ONE)
    assert list(Path("runs/versions/packages").iterdir()) == []


WAITS_FOR_AN_EDIT = """
while match and not os.path.exists({edited!r}): time.sleep(0.01)
if match == 2: os._exit(1)
import late
return view.legal[0].with_note(late.WORD + open("weights").read())
"""


@pytest.fixture
def edit_during(start_zsir, here):
    """Plays a bot whose files, and so those of its restart, are edited after its first match."""

    def play(bot, status, ignored=""):
        write_bot("bot.py", WAITS_FOR_AN_EDIT.format(edited=str(here / "edited")))
        write(".zsirignore", f"edited\n{ignored}")
        write("late.py", "WORD = 'old'")
        write("weights", "old")
        options = "--matches=5", "--jobs=1", "--move-time=60s", "--out=runs/m.jsonl", "--json"
        running = start_zsir("match", bot, "random", *options)
        eventually(lambda: os.path.exists("runs/m.jsonl") and Path("runs/m.jsonl").read_text())
        write("late.py", "WORD = 'old'")  # saved, and no different
        write("weights", "new")
        write("edited", "")
        return running.finish(status), verified("runs/m.jsonl")

    return play


def test_an_edit_during_a_run_changes_nothing_in_it(edit_during):
    run, records = edit_during(".", 0)
    assert [set(record["notes"].values()) for record in records[-2:]] == [{"oldold"}] * 2
    assert (run.json["changed_data"], Path("weights").read_text()) == ([], "new")


def test_after_an_edit_to_a_commands_files_no_match_counts(edit_during):
    run, records = edit_during("python bot.py weights", 1)
    assert (len(records), run.json["matches"]) == (1, 1)
    assert "bot was changed during the run (weights)" in run.err


def test_the_summary_tells_of_ignored_data_that_changed(edit_during, zsir, here):
    run, _ = edit_during(".", 0, ignored="weights")
    assert run.json["changed_data"] == [str(here / "weights")]
    told = zsir("match", "--resume=runs/m.jsonl", "--matches=6").out
    assert f"Ignored data changed during the run: {here / 'edited'}, {here / 'weights'}" in told


@pytest.mark.parametrize("holding", [None, ".DS_Store", "old.log"])
def test_an_empty_folder_is_part_of_a_bot(zsir, holding):
    write_bot("own/bot.py", top="open('logs/own.log', 'a')")
    write("own/.zsirignore", "*.log")
    without = find_bot("own").entrant.hash
    Path("own/logs").mkdir()
    if holding:
        write(f"own/logs/{holding}", "")
    hash = zsir("match", "own", "random", *ONE).records[0]["versions"][0]
    assert (Path("own/logs/own.log").exists(), hash == without) == (True, False)
    zsir("pack", "own")
    rows = zsir("tournament", "own", "z=own.zip", "--dir=t", "--dry-run", "--json").json["entrants"]
    assert [(row["version"], row["status"]) for row in rows] == [(hash, "ok")] * 2


def test_a_damaged_copy_never_plays(zsir):
    zsir("match", folder_bot("first"), "random", *ONE)
    shutil.rmtree("runs/versions/builds")
    next(f for f in Path("runs/versions/files").iterdir() if f.read_text() == "first").write_text(
        "frost"
    )
    assert "is damaged" in zsir("match", "my bot", "random", status=1).err
    assert logs(zsir("match", "my bot", "random", *ONE)) == ["", "first 1"]


def test_a_contest_keeps_only_the_builds_that_play(zsir):
    for word in "first", "second", "third":
        zsir("tournament", folder_bot(word), "random", "--dir=t", "--matches=1", "--trusted")
    assert [file.read_text() for file in Path("t/cache").rglob("made")] == ["third"]
    assert len(list(Path("t/cache").glob("*.json"))) == 1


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
