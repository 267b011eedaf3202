"""The learner and the champion, made by `zsir new` outside the checkout."""

import re
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest

from kit.commands import ROOT, find_bot, games, need, verified

pytestmark = pytest.mark.slow


def test_the_learner_learns_to_beat_random(zsir):
    assert "python my-bot/train.py" in zsir("new", "learner", "my-bot").out
    assert "Train it first" in zsir("match", "my-bot", "random", status=1).err
    subprocess.run([sys.executable, "my-bot/train.py", "--deals=5000"], check=True)
    run = zsir("match", "my-bot", "random", "--matches=400", "--seed=1", "--jobs=1", "--json")
    assert run.json["forfeits"] == [0, 0]
    assert run.json["win_interval"][0] > 0.8


def cargo(*arguments, **options):
    command = ["cargo", arguments[0], "--quiet", "--release", *arguments[1:]]
    return subprocess.run(command, cwd="champion", capture_output=True, text=True, **options)


@pytest.mark.cold
def test_the_champion(zsir, tmp_path, monkeypatch):
    """One test, since all its parts need the one build."""
    need("cargo")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setenv("CARGO_PROFILE_RELEASE_LTO", "off")
    monkeypatch.setenv("CARGO_PROFILE_RELEASE_PANIC", "unwind")  # or its tests build it all again
    zsir("new", "champion", "champion")
    quick = "champion,guesses=64,think_ms=400"  # so that no search is cut short by the clock
    assert "passed them all" in zsir("check", quick).out

    zsir("match", "greedy", "random", "--matches=20", "--seed=1", "--out=m.jsonl")
    judges = "--judge=champion,judging_guesses=256", "--judge=sampler"
    own, other = (zsir("review", "m.jsonl", "--bot=random", j, "--json").json for j in judges)
    assert own["cost_per_deal"] > other["cost_per_deal"] > 0

    for players, share in (2, 0.7), (4, 0.6):
        options = f"--players={players}", "--seed=1", "--jobs=1", "--json"
        run = zsir("match", quick, "greedy", "--matches=100", *options)
        assert (run.json["forfeits"], run.json["win_share"] > share) == ([0, 0], True)
        again = zsir("match", quick, "greedy", "--matches=5", *options)
        assert games(again.records) == games(run.records[:5])
        in_full = zsir("match", "champion", "random", "--matches=1", "--target=5", *options)
        assert in_full.endings == ["played"]

    shutil.copytree(find_bot("champion").folder / "target", "champion/target")  # to save a build
    tested = cargo("test", "--test=reasoning")
    assert tested.returncode == 0, tested.stdout + tested.stderr
    assert cargo("run", "--bin=train", "4", "2000", "new.bin").returncode == 0
    assert (
        len(Path("champion/new.bin").read_bytes()) == Path("champion/weights/4.bin").stat().st_size
    )

    command = "cargo", "run", "--quiet", "--release", "--bin=self-play", "4"
    with subprocess.Popen(command, cwd="champion", stdout=subprocess.PIPE) as player:
        Path("self.jsonl").write_bytes(b"".join(islice(player.stdout, 200)))
    assert len(verified("self.jsonl")) == 200
    with Path("self.jsonl").open() as played:
        fit = sys.executable, ROOT / "scripts/fit_odds.py", "--deals=320", f"--folder={tmp_path}"
        subprocess.run(fit, stdin=played, check=True)
    assert Path("odds-4.npz").stat().st_size > 100_000


@pytest.mark.cold
def test_an_exploiter_learns_to_beat_greedy(tmp_path):
    need("cargo")
    exploit = sys.executable, ROOT / "benchmarks/exploit.py", "greedy", "exploiter"
    options = "--players=4", "--disguise=code", "--pose=plain", "--minutes=0.3", "--matches=100"
    printed = subprocess.run(
        [*exploit, *options], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    share = re.search(r"The exploiter won (.*?)%.* Forfeits: \[0, 0\]", printed)[1]
    assert float(share) > 55
    subprocess.run(["cargo", "test", "--release"], cwd=ROOT / "benchmarks/exploiter", check=True)
