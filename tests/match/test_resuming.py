"""What a folder remembers: its kind and its options."""

import json
import sys
import venv
from pathlib import Path

import pytest

from kit.bots import write, write_bot, write_stdio_bot
from kit.commands import meetings, stored
from kit.ladder import Served
from kit.released import released_store
from zsir_arena.ladder.config import load_config


def test_the_printed_command_goes_on_under_the_same_options(zsir, here, monkeypatch):
    venv.create("base", symlinks=True)
    (packages,) = Path("base").glob("lib/*/site-packages")
    write(packages / "sdk.pth", "\n".join(sys.path))
    write(packages / "course.py", "")
    write_bot("mine.py", top="import course; print(os.environ['GOMEMLIMIT'])")
    options = "--memory=2GiB", "--base-env=base", "--gauntlet=mine", "--matches=2", "--budget=0"
    begun = zsir("tournament", "mine.py", "greedy", "random", f"--dir={here}/t", *options)
    assert stored("t") == []

    monkeypatch.chdir(packages)
    resumed = zsir(*begun.err.split("To go on: zsir")[1].split())
    assert (
        f"As before: --matches 2 --gauntlet mine --memory 2GiB --base-env {here}/base"
        in resumed.err
    )
    assert "From now on" not in resumed.err
    monkeypatch.chdir(here)
    assert meetings(stored("t")) == {"greedy mine": 2, "mine random": 2}
    assert set(zsir("bot", "logs", "mine", "--dir=t").out.split()) == {"1536MiB"}

    assert "no bot 'zed'" in zsir("tournament", "--dir=t", "--gauntlet=zed", status=1).err
    changed = zsir(
        "tournament", "--dir=t", "--forget=gauntlet", "--memory=3GiB", "--reserve=5000ms"
    )
    assert [line for line in changed.err.splitlines() if "From now on" in line] == [
        "From now on --gauntlet is not set. It was mine.",
        "From now on --memory is 3GiB. It was 2GiB.",
    ]
    assert meetings(stored("t"))["greedy random"] == 2
    assert "takes one of matches" in zsir("tournament", "--dir=t", "--forget=x", status=2).message


def test_new_code_is_never_trusted_because_the_old_was(zsir, here):
    write_stdio_bot("mine", top=f"print('sees', os.path.exists('{here}'), file=sys.stderr)")
    zsir("tournament", "mine", "random", "--dir=t", "--trusted", "--matches=1", "--budget=0")
    assert "--trusted" in zsir("tournament", "--dir=t").err
    assert zsir("bot", "logs", "mine", "--dir=t").out == "sees True\n"
    write_bot("stranger.py")
    for more in [], ["--dry-run"]:
        refusal = zsir("tournament", "stranger.py", "--dir=t", *more, status=2).message
        assert "--forget trusted" in refusal
    run = zsir("tournament", "--dir=t", "--forget=trusted", "--matches=2")
    assert "--trusted is off. It was on." in run.err
    assert zsir("bot", "logs", "mine", "--dir=t").out.endswith("sees False\n")


def test_a_ladder_tells_of_changes_and_a_backup_keeps_its_settings(zsir, start_zsir):
    ladder = Served(start_zsir, "--trusted", built_ins=[], memory="2GiB", move_time="3s")
    ladder.process.stop()
    write("l/ladder.toml", 'built_ins = []\nmemory = "2048MiB"\nmove_time = "4s"')
    ladder.start()
    changes = [json.loads(line) for line in ladder.process.err.splitlines() if "changed" in line]
    assert [(c["setting"], c["old"], c["new"]) for c in changes] == [("move_time", "3s", "4s")]
    zsir("export", "l", "--backup=arena.sqlite")
    ladder.process.stop()
    before = load_config(Path("l"))
    Path("l").rename("lost")
    Path("l").mkdir()
    Path("arena.sqlite").rename("l/arena.sqlite")
    ladder.start()
    assert load_config(Path("l")) == before
    assert "changed" not in ladder.process.err


@pytest.mark.parametrize("released", [False, True])
def test_each_kind_of_store_refuses_the_other_command(zsir, released):
    if released:
        released_store("tournament", "t")
        released_store("ladder", "l")
    else:
        zsir("tournament", "greedy", "random", "--dir=t", "--trusted", "--budget=0")
        zsir("user", "add", "anna", "--dir=l")
    before = [zsir("export", folder, "--standings").out for folder in "tl"]
    for command in "serve t", "user add anna --dir t":
        refusal = zsir(*command.split(), status=1).message
        assert "t holds a tournament" in refusal
        assert "zsir view t" in refusal
        assert "zsir tournament --dir t" in refusal
    assert "zsir serve l" in zsir("tournament", "sampler", "--dir=l", status=1).message
    assert not Path("t/ladder.toml").exists()
    assert [zsir("export", folder, "--standings").out for folder in "tl"] == before
