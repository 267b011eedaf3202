"""What a bot shares with its author's folder, though it plays from its version."""

import sys
import venv
from pathlib import Path

import pytest

import zsir as sdk
from kit.bots import write, write_bot
from kit.commands import eventually

ONE = "random", "--matches=1", "--json"


@pytest.mark.parametrize("bot", ["mine", "mine/lone.py"])
def test_its_author_finds_what_it_logs_and_learns(zsir, bot):
    top = """
        open("own.log", "a").write("x")
        Path("next").write_text(Path("weights").read_text() + "+")
        os.replace("next", "weights")
        os.makedirs("deep/er", exist_ok=True)
        open("deep/er/count", "a").write("y")
    """
    write_bot("mine/lone.py", top=top)
    write("mine/weights", "0")
    write("mine/.zsirignore", "*.log")
    for _ in range(3):
        assert "wrote" not in zsir("match", bot, *ONE).err
    written = {"own.log": "xxx", "weights": "0+++", "deep/er/count": "yyy"}
    assert {name: Path("mine", name).read_text() for name in written} == written


def test_what_it_writes_never_replaces_its_authors_edit_nor_changes_its_version(zsir, here):
    top = "print(open('weights').read()); Path('weights').write_text('learnt')\n"
    write_bot("mine/bot.py", top=top + f"Path('{here}/mine/weights').write_text('edited')")
    write("mine/weights", "first")
    run = zsir("match", "mine", *ONE)
    (kept,) = Path("runs").glob("*written*/weights")
    assert (kept.read_text(), Path("mine/weights").read_text()) == ("learnt", "edited")
    assert f"What mine wrote (weights) is in {here / kept.parent}" in run.err
    for _ in range(2):
        run = zsir("match", "old=mine@previous", *ONE)
        assert (run.log("old"), Path("mine/weights").read_text()) == ("first\n", "edited")


def test_what_it_wrote_before_a_kill_is_collected_by_the_next_run(zsir, start_zsir):
    write_bot("mine/bot.py", top="open('own.log', 'a').write('x')")
    write("mine/.zsirignore", "*.log")
    running = start_zsir("match", "mine", "random", "--matches=1000000", "--jobs=1", "--out=m")
    eventually(lambda: Path("m").exists() and Path("m").read_text())
    running.process.kill()
    running.finish(-9)
    zsir("match", "mine", *ONE)
    assert Path("mine/own.log").read_text() == "xx"


def test_a_lone_file_keeps_its_name_and_reads_what_is_beside_it(zsir):
    write_bot("mine.py", top="print(Path(__file__).with_suffix('.txt').read_text())")
    write("mine.txt", "beside")
    assert zsir("match", "mine.py", *ONE).log("mine") == "beside\n"


@pytest.mark.parametrize("environment", ["mine/.venv", "active"])
def test_its_environment_and_secrets_are_its_authors_but_an_editable_install_is_not(
    zsir, here, monkeypatch, environment
):
    monkeypatch.setenv("VIRTUAL_ENV", str(here / "active"))
    venv.create(environment, symlinks=True)
    (packages,) = Path(environment, "lib").glob("*/site-packages")
    paths = [here / "mine/src", Path(sdk.__file__).parents[1], *sys.path]
    write(packages / "own.pth", "\n".join(map(str, paths)))
    write("mine/src/own.py", "WORD = 'old'")
    write("mine/.env", "hush")
    write_bot("mine/bot.py", top="import own; print(own.WORD, open('.env').read(), sys.prefix)")
    zsir("match", "mine", *ONE)
    write("mine/src/own.py", "WORD = 'newer'")
    assert zsir("match", "old=mine@previous", *ONE).log("old") == f"old hush {here / environment}\n"


def test_it_plays_from_a_folder_that_cannot_be_written_in(spawn, here):
    write_bot("fixed/mine/bot.py")
    read_only = "bwrap", "--dev-bind", "/", "/", "--ro-bind", here / "fixed", here / "fixed"
    command = sys.executable, "-m", "zsir_arena", "match", "mine", *ONE, f"--out={here}/m"
    run = spawn(*read_only, "--chdir", here / "fixed", *command).finish()
    assert (run.endings, "No version or build is kept" in run.err) == (["played"], True)


@pytest.mark.parametrize("path", ["", "sys.path.insert(0, '.')"])
def test_a_lone_files_imports_are_its_versions(zsir, path):
    write_bot("mine.py", top=f"{path}\nimport helper; print(helper.WORD)")
    write("helper.py", "WORD = 'old'")
    zsir("match", "mine.py", *ONE)
    write("helper.py", "WORD = 'newer'")
    assert zsir("match", "old=mine.py@previous", *ONE).log("old") == "old\n"


def test_a_rotated_log_and_a_file_above_its_folder_are_not_lost(zsir):
    top = """
        from logging.handlers import RotatingFileHandler
        open("own.log", "a").write(zsir.params["word"])
        RotatingFileHandler("own.log", backupCount=5).doRollover()
        open("../above", "w").write("up")
    """
    write_bot("mine/bot.py", top=top)
    write("mine/.zsirignore", "own.log*")
    write("mine/own.log", "early ")
    for word in "first", "second":
        assert "What mine wrote (above)" in zsir("match", f"mine,word={word}", *ONE).err
    logs = [Path(f"mine/own.log{ending}").read_text() for ending in ("", ".1", ".2")]
    assert logs == ["", "second", "early first"]
    assert [file.read_text() for file in Path("runs").glob("*written*/above")] == ["up"] * 2


def test_it_does_not_see_what_it_is_writing_in_another_run(zsir, start_zsir):
    write_bot("mine/bot.py", top="print(os.path.exists('learnt')); open('learnt', 'w')")
    start_zsir("match", "mine", "random", "--matches=1000000", "--jobs=1", "--out=m")
    eventually(lambda: Path("m").exists() and Path("m").read_text())
    assert zsir("match", "mine", *ONE).log("mine") == "False\n"


def test_a_folder_that_it_makes_for_its_logs_makes_no_new_version(zsir):
    write_bot("mine/bot.py", top="os.makedirs('logs', exist_ok=True); open('logs/own.log', 'a')")
    write("mine/.zsirignore", "*.log")
    assert len({zsir("match", "mine", *ONE).records[0]["versions"][0] for _ in range(2)}) == 1
