"""Full disks, odd names and lost workers."""

import json
import os
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from textwrap import indent

import pytest

from kit.bots import write, write_stdio_bot, write_zip
from kit.commands import eventually, meetings, stored, verified
from kit.released import RELEASED, released_store
from zsir_arena.store.store import Store


@pytest.fixture
def cramped(spawn, here):
    """Runs zsir with a folder `small` of 64 kB. Gives its message, and what is left there."""

    def run(arguments, **env):
        Path("small").mkdir(exist_ok=True)
        disk = "--dev-bind", "/", "/", "--size", 65536, "--tmpfs", here / "small"
        zsir = f"{shlex.quote(sys.executable)} -m zsir_arena {arguments}"
        script = f"{zsir}; status=$?; find small -type f; exit $status"
        done = spawn("bwrap", *disk, "sh", "-c", script, env=env).finish(1)
        assert "Traceback" not in done.err
        assert "Exception" not in done.err
        left = [line for line in done.out.splitlines() if line.startswith("small/")]
        return done.err.splitlines()[-1], left

    return run


def test_a_backup_that_runs_out_of_room_names_itself_and_leaves_nothing(cramped):
    said, left = cramped(f"export {released_store('tournament', 't')} --backup small/copy")
    assert (said, left) == ("zsir: cannot write small/copy: database or disk is full.", [])


def test_a_torn_backup_is_never_taken_for_a_store(zsir):
    whole = (RELEASED / "tournament.sqlite").read_bytes()
    for content, words in (b"", "is empty"), (whole[:65536], "malformed"):
        write("t/arena.sqlite", "").write_bytes(content)
        for command in "export t --standings", "tournament --dir t", "serve t":
            assert words in zsir(*command.split(), status=1).message
        assert Path("t/arena.sqlite").read_bytes() == content


def test_a_reader_does_not_block_a_restored_store(zsir):
    Path("r").mkdir()
    zsir("export", released_store("tournament", "t"), "--backup=r/arena.sqlite")
    assert Path("r/arena.sqlite").stat().st_mode & 0o077 == 0
    with Store(Path("r")) as store, closing(sqlite3.connect("r/arena.sqlite")) as reader:
        store.database.run("PRAGMA busy_timeout = 0")
        reader.execute("BEGIN")
        assert reader.execute("SELECT count(*) FROM matches").fetchone() == (60,)
        store.database.set("written", True)
        assert store.database.setting("written")


@pytest.mark.parametrize("command", ["export t", "export t --standings", "bot list --dir t --json"])
def test_output_to_a_full_disk(cramped, command):
    released_store("tournament", "t")
    said, _ = cramped(f"{command} > /dev/full")
    assert said == "zsir: cannot write the whole output: No space left on device."


def test_no_room_for_temporary_files_or_zips(zsir, cramped, here):
    write_zip("big.zip", {"bot.py": "", "weights": os.urandom(200_000)})
    enter = "tournament big.zip random --dir t --trusted --budget 0"
    for command in enter, "pack big.zip --out other.zip":
        said, left = cramped(command, TMPDIR=str(here / "small"))
        assert (f"Make room in {here}/small, or name another folder in TMPDIR" in said, left) == (
            True,
            [],
        )
    assert zsir("bot", "list", "--dir=t", "--json").json["versions"] == [], (
        "nobody is failed for it"
    )
    zsir(*enter.split(), write("a.py", ""))
    for command in "export t --bots small/bots", "pack big.zip --out small/other.zip":
        said, left = cramped(command)
        assert ("No space left" in said, left) == (True, [])


def test_names_that_are_not_utf_8_stop_nobody(start_zsir):
    def zsir(*arguments):
        return start_zsir(*arguments).finish()

    odd = [os.fsdecode(name) for name in (b"Di\xe1k", b"Di\xe9k", b"kup\xe1")]
    bots = [write_stdio_bot(f"in/{name}") for name in odd[:2]]
    write(f"in/{odd[0]}.rar", "")
    write(f"in/script/{odd[0]}.py", "")
    Path("in/link").symlink_to("gone")
    Path("in/loop").symlink_to("loop")
    os.mkfifo("in/pipe.zip")
    command = "tournament", *sorted(Path("in").iterdir()), f"--dir={odd[2]}", "--trusted", "--json"
    first, again = (zsir(*command, "--matches=1").json for _ in range(2))
    assert first == again
    assert (len(first["ratings"]), len(first["failed"]), len(stored(odd[2]))) == (2, 5, 1)
    zsir("export", odd[2], f"--backup={odd[2]}.sqlite")
    zsir("view", odd[2], "--static=www")
    run = zsir("match", *bots, "--matches=1", "--json")
    assert len(set(verified(run.json["records"])[0]["seats"])) == 2


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_worker_lost_in_a_build_stops_nobody(zsir, here, dry_run):
    builds = {
        "once": f"test -e {here}/lost || {{ touch {here}/lost; kill -9 $PPID; }}",
        "always": "kill -9 $PPID",  # the worker that this test's own command started
    }
    for name, build in builds.items():
        manifest = Path(write_stdio_bot(name), "bot.toml")
        manifest.write_text(f"{manifest.read_text()}\nbuild = {json.dumps(build)}")
    command = "tournament", *builds, "random", "--dir=t", "--trusted", "--matches=1", "--json"
    if dry_run:
        rows = zsir(*command, "--dry-run", status=1).json["entrants"]
        (failed,) = [row for row in rows if row["status"] == "failed"]
    else:
        (failed,) = zsir(*command).json["failed"]
        assert meetings(stored("t")) == {"once random": 1}
    assert failed["name"] == "always"
    assert failed["reason"].endswith("a worker process was killed by SIGKILL")


def test_a_bot_excluded_while_a_tournament_runs_is_not_seated_again(zsir, start_zsir, here):
    wait = f"open('{here}/up', 'w')\nwhile not os.path.exists('{here}/go'): time.sleep(0.05)"
    write_stdio_bot("cheat", f"if table['matchId'] == '19':\n{indent(wait, ' ')}")
    arena = start_zsir(
        "tournament", "cheat", "random", "--reserve=60s", "--dir=t", "--trusted", "--jobs=1"
    )
    eventually(Path("up").exists)
    zsir("bot", "exclude", "cheat", "--dir=t")
    Path("go").touch()
    assert "cheat is out: it was excluded." in arena.finish().err
    assert len(stored("t")) == 20
    assert "[zsir: excluded by the organiser]" in zsir("bot", "logs", "cheat", "--dir=t").out
