"""`zsir versions --restore` is whole or changes nothing, and loses nothing."""

import errno
import re
import shutil
import sys
from pathlib import Path

import pytest

from kit.bots import write, write_bot
from kit.commands import find_bot


def tree(folder):
    """Each file's text and each link's target, without what zsir keeps there."""
    paths = (path for path in Path(folder).rglob("*") if ".zsir" not in path.parts)
    return {
        str(path): path.readlink() if path.is_symlink() else path.is_dir() or path.read_text()
        for path in paths
    }


@pytest.fixture
def first(zsir):
    """The tree of a version that is tagged `first`. The bot has since changed in every way."""
    write_bot("own/bot.py")
    for name in "weights", "was-a-file", "was-a-folder/a", "gone/deep/b", "lib/code":
        write(f"own/{name}", "early")
    write("own/start", "", executable=True)
    Path("own/empty").mkdir()
    Path("own/also").symlink_to("lib")
    before = tree("own")
    zsir("versions", "own", "--tag=first")
    for name in "was-a-folder", "gone", "empty":
        shutil.rmtree(f"own/{name}")
    for name in "was-a-file", "also", "start":
        Path("own", name).unlink()
    for name in "weights", "was-a-file/c", "was-a-folder", "added/deep/d":
        write(f"own/{name}", f"late {name}")
    write("own/.zsirignore", "weights")
    return before


def test_it_undoes_every_change_and_keeps_all_that_it_replaces(zsir, first):
    late = {text for text in tree("own").values() if isinstance(text, str)}
    present = find_bot("own").entrant.hash
    told = zsir("versions", "own@first", "--restore").err
    assert (tree("own"), Path("own/start").stat().st_mode & 0o100) == (first, 0o100)
    assert f"What was there is kept as own@{present[:8]}" in told
    replaced = Path(re.search("replaced are in (.*)", told)[1])
    kept = {file.read_text() for file in replaced.rglob("*") if file.is_file()}
    assert late - {*first.values()} == kept
    assert find_bot("own").entrant.hash == find_bot("own@first").entrant.hash
    assert "needs a bot's path" in zsir("versions", "own", "--restore", status=2).message


@pytest.mark.parametrize("broken", ["bot.toml", ".zsirignore", None])
def test_it_mends_a_bot_that_is_broken_or_deleted(zsir, first, broken):
    write(f"own/{broken}", "a*b*c*d*e") if broken else shutil.rmtree("own")
    zsir("versions", "own@first", "--restore")
    assert tree("own") == first


def test_it_writes_through_no_link(zsir):
    write_bot("own/bot.py")
    for name in "model", "common/code", "unchanged/code":
        write(f"outside/{name}", "early")
    for name in "model", "common", "unchanged":
        Path("own", name).symlink_to(f"../outside/{name}")
    zsir("versions", "own", "--tag=first")
    for name in "model", "common/code", "common/added":
        write(f"outside/{name}", "late")
    outside = tree("outside")
    zsir("versions", "own@first", "--restore")
    assert (tree("outside"), Path("own/unchanged").is_symlink()) == (outside, True)
    assert find_bot("own").entrant.hash == find_bot("own@first").entrant.hash


def test_a_lone_file_and_its_imports(zsir):
    write_bot("own/lone.py", top="import helper")
    write("own/helper.py", "early")
    write("own/bot.py", "another bot")
    before = tree("own")
    zsir("versions", "own/lone.py", "--tag=first")
    write("own/lone.py", "")
    write("own/helper.py", "late")
    zsir("versions", "own/lone.py@first", "--restore")
    assert tree("own") == before


@pytest.mark.parametrize("failing", [1, 4, 9])
def test_a_failure_changes_nothing(zsir, first, monkeypatch, failing):
    before, moves, rename = tree("own"), [], Path.rename

    def fail_once(source, target):
        moves.append(source)
        if len(moves) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", fail_once)
    told = zsir("versions", "own@first", "--restore", status=1).message
    assert ("left as it is: No space" in told, tree("own")) == (True, before)


KILLED = """
import os, pathlib
from zsir_arena.cli import main
rename, moves = pathlib.Path.rename, []
def die(source, target):
    moves.append(source)
    return os._exit(9) if len(moves) == 9 else rename(source, target)
pathlib.Path.rename = die
main()
"""


def test_a_kill_is_undone_by_the_next_command(zsir, first, spawn):
    before = tree("own")
    spawn(sys.executable, "-c", KILLED, "versions", "own@first", "--restore").finish(9)
    assert tree("own") not in (before, first)
    assert "is now undone" in zsir("versions", "own").err
    assert tree("own") == before
