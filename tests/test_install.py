"""The package as a user gets it: outside the checkout, with nothing else installed."""

import re
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

from kit.bots import write, write_bot
from kit.commands import ROOT, need, stored

pytestmark = pytest.mark.slow
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def clone(here):
    """The working tree as a repository of its own."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (here / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, here / "clone" / name)
    git = "git", "-C", "clone", "-c", "user.name=test", "-c", "user.email=test@example.org"
    for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]:
        run(*git, *step)
    return here / "clone"


def install_and_play(*requirements):
    venv.create("fresh")
    pip = sys.executable, "-m", "pip", "--python", "fresh/bin/python"
    run(*pip, "install", "--no-compile", *requirements)
    shutil.rmtree("clone")
    shown = run("fresh/bin/zsir", "match", "greedy", "random", "--matches=99", "--adjust")
    assert "greedy is stronger" in shown
    assert "Without the luck" in shown
    run("fresh/bin/zsir", "new", "learner", "mine")
    run("fresh/bin/python", "mine/train.py", "--deals=100")
    write("class/anna/bot.py", "")
    run(
        "fresh/bin/zsir",
        "tournament",
        "champion",
        "mine",
        "--class=class",
        "--dir=t",
        "--matches=1",
        "--trusted",
    )
    run("fresh/bin/zsir", "export", "t", "--standings", "--out=t.xlsx")
    assert [record["ending"] for record in stored("t")] == ["played"]
    return run(*pip, "freeze")


def test_from_a_wheel_on_the_lowest_declared_versions(clone, here):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", clone)
    lowest = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
    installed = install_and_play(*here.glob("*.whl"), *lowest)
    assert "protobuf==5.29." in installed
    assert "grpcio==1.71." in installed


def test_from_a_git_url_on_the_newest_versions(clone):
    installed = install_and_play(f"git+{clone.as_uri()}")
    assert int(re.search(r"protobuf==(\d+)", installed)[1]) > 5


@pytest.mark.parametrize("age", ["oldest", "newest"])
def test_a_sandboxed_tournament_on_conda_forges_python(clone, here, age):
    need("micromamba")
    oldest = PROJECT["requires-python"].removeprefix(">=")
    wanted = f"python={oldest}" if age == "oldest" else f"python>{oldest}"
    channel = "--override-channels", "--channel=conda-forge"
    run("micromamba", "create", "--yes", "--quiet", f"--prefix={here}/conda", *channel, wanted)
    run("conda/bin/python", "-m", "pip", "install", "--no-compile", clone)
    shutil.rmtree(clone)
    write("project/notes", "private")
    write(next(Path("conda/lib").glob("*/site-packages")) / "editable.pth", f"{here}/project")
    top = f"import six; print(sys.prefix, sys.version, os.listdir('{here}/project'))"
    write_bot("mine/bot.py", top=top)
    write("mine/bot.toml", 'build = "python -m compileall ."\nrun = "bot.py"')
    write("mine/requirements.txt", "six")
    run("conda/bin/zsir", "tournament", "mine", "greedy", "--dir=t", "--matches=4")
    assert [record["ending"] for record in stored("t")] == ["played"] * 4
    assert Path("t/cache/built").exists(), "it was built in the sandbox"
    log = run("conda/bin/zsir", "bot", "logs", "mine", "--dir=t")
    assert f"{here}/conda 3." in log
    assert "editable.pth" not in log
    assert "notes" not in log
    assert (f"conda {oldest}." in log) == (age == "oldest")
