"""However the organiser's Python was installed, bots run on it and see no more of their home."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from kit.bots import write, write_bot
from kit.commands import ROOT, stored

REAL = Path(sys._base_executable).resolve()
PACKAGES = f"lib/python{sysconfig.get_python_version()}/site-packages"
OWN_FILES = "notes", "bin/notes", ".local/bin/notes", ".local/lib/notes", ".local/share/notes"


@pytest.fixture
def home(here):
    for name in OWN_FILES:
        write(here / "home" / name, "private")
    return here / "home"


def install(prefix):
    """The SDK and what it needs, as pip would leave them."""
    packages = prefix / PACKAGES
    shutil.copytree(ROOT / "sdk/zsir", packages / "zsir")
    write(packages / "others.pth", f"{sysconfig.get_path('purelib')}\n{ROOT / 'arena'}")
    write(packages / "course.py", "")


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
    return path


@pytest.fixture
def play(spawn, home):
    def run(python):
        look = f"print(json.dumps([str(path) for path in Path('{home}').rglob('notes')]))"
        write_bot("mine.py", top=f"import course, json; {look}")
        match = "match", "mine.py", "random", "--sandbox", "--matches=1", "--json"
        run = spawn(python, "-m", "zsir_arena", *match, env={"HOME": str(home)}).finish()
        assert run.endings == ["played"]
        assert json.loads(run.log("mine")) == []

    return run


def test_packages_installed_for_the_user(home, play):
    install(home / ".local")
    play(link(home / "bin/python3", REAL))


@pytest.mark.parametrize("kind", ["--symlinks", "--copies"])
def test_an_environment_made_through_a_chain_of_links(home, here, play, kind):
    """As uv has them: a link to the program, through a link to its version's folder."""
    link(home / ".local/share/pythons/3", REAL.parents[1])
    link(home / ".local/bin/python3", f"../share/pythons/3/bin/{REAL.name}")
    python = link(home / "bin/python3", home / ".local/bin/python3")
    link(here / "alias", "home")
    subprocess.run([python, "-m", "venv", "--without-pip", kind, "alias/env"], check=True)
    install(home / "env")
    play(here / "alias/env/bin/python")


def test_an_environment_that_shares_its_folder(home, play):
    subprocess.run([REAL, "-m", "venv", "--without-pip", home / ".local"], check=True)
    install(home / ".local")
    play(home / ".local/bin/python")


def test_a_base_environment_beside_the_current_folder(zsir, here, monkeypatch):
    subprocess.run([REAL, "-m", "venv", "--without-pip", "base"], check=True)
    install(here / "base")
    monkeypatch.chdir(write_bot("class/mine.py", top="import course").parent)
    zsir("tournament", "mine.py", "random", "--dir=t", "--matches=1", "--base-env=../base")
    assert [record["ending"] for record in stored("t")] == ["played"]


def test_a_python_that_fails_only_inside_is_named(zsir, here, monkeypatch):
    subprocess.run([REAL, "-m", "venv", "--without-pip", "base"], check=True)
    write(f"base/{PACKAGES}/zsir/__init__.py", "import elsewhere")
    write("modules/elsewhere.py", "")
    monkeypatch.setenv("PYTHONPATH", os.fspath(here / "modules"))
    err = zsir("tournament", "greedy", "random", "--dir=t", "--base-env=base", status=1).err
    assert f"{here}/base/bin/python cannot import zsir inside" in err
    assert "No module named 'elsewhere'" in err
    assert "PYTHONPATH" in err
    assert "bubblewrap" not in err
    assert "--trusted" not in err
