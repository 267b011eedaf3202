"""The package as a user gets it: outside the checkout, with nothing else installed."""

import re
import shutil
import subprocess
import sys
import tomllib
import venv

import pytest

from kit.commands import ROOT

pytestmark = pytest.mark.slow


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
    new = subprocess.run(["fresh/bin/zsir", "new", "learner", "mine"], capture_output=True)
    assert b"needs PettingZoo" in new.stderr
    return run(*pip, "freeze")


def test_from_a_wheel_on_the_lowest_declared_versions(clone, here):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", clone)
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = [requirement.replace(">=", "==") for requirement in declared]
    installed = install_and_play(*here.glob("*.whl"), *lowest)
    assert "protobuf==5.29." in installed
    assert "grpcio==1.71." in installed


def test_from_a_git_url_on_the_newest_versions(clone):
    installed = install_and_play(f"git+{clone.as_uri()}")
    assert int(re.search(r"protobuf==(\d+)", installed)[1]) > 5
