"""The package as a user gets it: outside the checkout, with nothing else installed."""

import shutil
import subprocess
import sys
import tomllib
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


@pytest.mark.parametrize("age", ["oldest", pytest.param("newest", marks=pytest.mark.cold)])
def test_a_fresh_install_on_conda_forges_python(clone, here, age):
    """The oldest has a wheel and the lowest declared versions. The newest has a git URL."""
    need("micromamba")
    oldest = PROJECT["requires-python"].removeprefix(">=")
    wanted, requirements = f"python>{oldest}", [f"git+{clone.as_uri()}"]
    if age == "oldest":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", clone)
        lowest = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
        wanted, requirements = f"python={oldest}", [*here.glob("*.whl"), *lowest]
    channel = "--override-channels", "--channel=conda-forge", "--no-pyc"
    run("micromamba", "create", "--yes", "--quiet", f"--prefix={here}/conda", *channel, wanted)
    installed = run("conda/bin/python", "-m", "pip", "install", "--no-compile", *requirements)
    assert (" protobuf-5.29." in installed.splitlines()[-1]) == (age == "oldest")
    shutil.rmtree(clone)

    options = "--matches=30", "--seed=1", "--adjust", "--move-time=50ms", "--reserve=60s"
    shown = run("conda/bin/zsir", "match", "champion", "random", *options)
    assert "champion is stronger" in shown
    assert "Without the luck" in shown
    run("conda/bin/zsir", "new", "learner", "learner")
    run("conda/bin/python", "learner/train.py", "--deals=100")

    write("project/notes", "private")
    write(next(Path("conda/lib").glob("*/site-packages")) / "editable.pth", f"{here}/project")
    top = f"import six; print(sys.prefix, sys.version, os.listdir('{here}/project'))"
    write_bot("mine/bot.py", top=top)
    write("mine/bot.toml", 'build = "python -m compileall ."\nrun = "bot.py"')
    write("mine/requirements.txt", "six")
    run("conda/bin/zsir", "tournament", "mine", "learner", "--dir=t", "--matches=4")
    run("conda/bin/zsir", "export", "t", "--standings", "--out=t.xlsx")
    assert [record["ending"] for record in stored("t")] == ["played"] * 4
    assert list(Path("t/cache/builds").glob("*-sandboxed-0")), "it was built in the sandbox"
    log = run("conda/bin/zsir", "bot", "logs", "mine", "--dir=t")
    assert f"{here}/conda 3." in log
    assert "editable.pth" not in log
    assert "notes" not in log
    assert (f"conda {oldest}." in log) == (age == "oldest")
