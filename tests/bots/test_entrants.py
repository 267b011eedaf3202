import io
import re
import shutil
import tempfile
import zipfile
from pathlib import Path

import pytest

from kit.bots import Link, write, write_bot, write_zip
from zsir_arena.bots.resolver import take_snapshot
from zsir_arena.bots.spec import read_spec
from zsir_arena.classes.roster_file import read_roster
from zsir_arena.common.errors import ArenaError
from zsir_arena.launch.program import content_hash, digest
from zsir_arena.store.admin import BotAdmin
from zsir_arena.store.enrolment import enrol
from zsir_arena.store.store import Store

LIMIT = 1_000_000


def snapshot(text, keep=lambda *_: None):
    return take_snapshot(read_spec(str(text)), LIMIT, keep)


def enter_specs(store, *specs):
    return enrol(store, {s: take_snapshot(s, LIMIT, store.bots.keep_snapshot) for s in specs})


@pytest.fixture
def enter(here):
    with Store(here / "t", create=True) as store:
        yield lambda *texts: enter_specs(store, *(read_spec(str(text)) for text in texts))


def test_however_it_is_wrapped_it_is_the_same_version(here):
    write("lone.py", "code")
    write("neighbour.py", "not part of it")
    write("folder/deep/er/bot.py", "code")
    write("folder/deep/er/__pycache__/bot.pyc", "litter")
    write_zip("windows.ZIP", {"My Bot\\bot.py": "code", "My Bot\\Thumbs.db": ""})
    write_zip("mac.zip", {"á/": "", "á/bot.py": "code", "__MACOSX/bot.py": "", "á/.DS_Store": ""})
    write_zip("platform/Alice_123_file/upload.zip", {"bot.py": "code"})
    paths = "lone.py", "folder", "windows.ZIP", "mac.zip", "platform"
    assert {snapshot(path).hash for path in paths} == {content_hash({"bot.py": digest(b"code")})}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"../escaped": "x"}, "leads out"),
        ({"a\\..\\..\\escaped": "x"}, "leads out"),
        ({"{here}/escaped": "x"}, "leads out"),
        ({"link": Link("/etc/hostname")}, "the link link leads out"),
        ({"link": Link("../../kept")}, "leads out"),
        ({"a": Link("."), "b": Link("a/..")}, "leads out"),
        ({"link": Link("{here}"), "link/escaped": "x"}, "cannot be made"),
        ({"big": "0" * 2 * LIMIT}, "unpacked, it is over the limit of 1 MB"),
        ({"bot.toml": "run = 3"}, 'bot.toml: "run" is a command'),
    ],
)
def test_an_unfit_archive_leaves_nothing_behind(here, monkeypatch, files, words):
    (here / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(here / "scratch"))
    files = {n.format(here=here): type(c)(c.format(here=here)) for n, c in files.items()}
    assert words in snapshot(write_zip("in.zip", {"bot.py": ""} | files)).failure
    assert sorted(path.name for path in here.rglob("*")) == ["in.zip", "scratch"]


def test_other_unfit_entrants(here):
    Path("huge.zip").write_bytes(bytes(2 * LIMIT))
    write("cut.zip", "PK")
    write("bot.rar", "Rar!")
    write("two/a/bot.py", "")
    write("two/b/bot.py", "")
    write("linked/bot.py", "")
    Path("linked/secret").symlink_to(here / "cut.zip")
    for path, words in [
        ("huge.zip", "has 2 MB, over the limit"),
        ("cut.zip", "cannot be read"),
        ("bot.rar", "not a folder, a zip"),
        ("two", "several bots: a, b"),
        ("linked", "leads out"),
    ]:
        assert words in snapshot(path).failure


def test_forty_called_my_bot_stay_apart_and_keep_their_names(enter):
    folders = [f"s{number}/my-bot" for number in range(40)]
    for folder in folders:
        write(f"{folder}/bot.py", "")
    assert enter(folders[0])[0].name == "my-bot"
    first = enter(*folders[1:])
    assert [entered.name for entered in first] == folders[1:]
    write("s7/my-bot/bot.py", "better")
    again = enter(*folders)[1:]
    assert [entered.bot for entered in again] == [entered.bot for entered in first]
    assert [new.name for new, old in zip(again, first, strict=True) if new != old] == ["s7/my-bot"]


def test_a_moved_bot_is_the_same_one_and_nobody_else_is_greedy(enter):
    write("a/alice/bot.toml", 'name = "Greedy"\nrun = "x"')
    (before,) = enter("a/alice")
    shutil.move("a", "b")
    assert [(e.name, e.id) for e in enter("b/alice")] == [("alice", before.id)]


@pytest.mark.parametrize(
    "text",
    [
        "id,name,path\n007,Éva K,a b.zip\n",
        "\ufeffsep=;\r\nPath;Group; ID ;NAME\r\n;;;\r\na b.zip;x;007;Éva  K\r\n\r\n",
        'Autumn, 2026\n\nid\tname\tpath\n007\t"Éva K"\ta b.zip',
    ],
)
def test_a_roster_as_a_spreadsheet_saves_it(here, text):
    Path("r.csv").write_bytes(text.encode())
    (row,) = read_roster(here / "r.csv").rows
    assert (row.roster_id, row.name, row.path) == ("007", "Éva K", here / "a b.zip")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"id,name\n1,a", "no header row"),
        (b"id,name,path\n1,a,x\n1,b,y", "line 3: the id 1 is there twice"),
        (b"id,name,path\n,a,x", "line 2: the id is empty"),
        (b"id,name,path\n1,Kiss, Anna,x", "line 2: there are more cells"),
        ("id,name,path\n1,Éva,x".encode("cp1250"), "CSV UTF-8"),
        (b"id,name,path\n", "lists nobody"),
    ],
)
def test_a_roster_that_is_unclear(here, content, words):
    Path("r.csv").write_bytes(content)
    with pytest.raises(ArenaError, match=words):
        read_roster(Path("r.csv"))


def test_a_snapshot_has_the_bots_files_and_never_a_store(here):
    for name in (
        "player.py",
        "weights.txt",
        "cup/arena.sqlite",
        "cup/ladder.toml",
        "arena.sqlite-wal",
    ):
        write(f"mine/{name}", "")
    write("mine/dry/cache/.zsir-cache", "")
    write("mine/dry/cache/built/1/source/bot.py", "a rival")
    kept = {}
    snapshot("mine", kept.__setitem__)
    assert zipfile.ZipFile(io.BytesIO(*kept.values())).namelist() == ["player.py", "weights.txt"]


def test_a_roster_names_what_is_also_given_by_path_and_forgets_nothing(here):
    path = write("a.py", "")
    with Store(here / "t", create=True) as store:
        (row,) = read_roster(write("r.csv", "id,name,path\n1,Anna,a.py")).rows
        first = enter_specs(store, read_spec("a.py"), row)
        assert [entered.name for entered in first] == ["Anna"]
        path.unlink()
        assert enter_specs(store, row) == first


def test_the_bot_at_the_top_plays_and_never_an_old_copy_below(zsir):
    write_bot("team/my_bot.py", top="import helper; print('handed in')")
    write("team/helper.py", "import zsir")
    write_bot("team/old/bot.py", top="print('old copy')")
    assert zsir("match", "team", "random", "--matches=1", "--json").log("team") == "handed in\n"
    zsir("tournament", "team", "random", "--dir=t", "--matches=1")
    assert zsir("bot", "logs", "team", "--dir=t").out == "handed in\n"
    write_bot("team/other_bot.py")
    assert "several bots: my_bot.py, other_bot.py" in snapshot("team").failure
    assert "several bots" in zsir("match", "team", "random", status=1).message
    write("stray/plot.py", "import matplotlib")
    write_bot("stray/mine/bot.py")
    assert snapshot("stray").hash == snapshot("stray/mine").hash


def test_a_lone_file_takes_its_imports_but_no_other_students_bot(zsir):
    write("in/helper.py", "from lib.deep import WORD")
    write("in/lib/deep.py", "WORD = 'helped'")
    write_bot("in/anna.py", top="import helper; print(helper.WORD)")
    write_bot("in/bela/bot.py")
    write_bot("in/thief.py", top="import anna, bela.bot")
    write("in/weights.bin", "")
    write_bot("in/heavy.py", top="open('weights.bin')")
    lone = "in/anna.py", "in/thief.py", "in/heavy.py"
    run = zsir("tournament", *lone, "--dir=t", "--dry-run", "--json", status=1)
    assert [row["status"] for row in run.json["entrants"]] == ["ok", "failed", "failed"]
    told = re.findall(r"(\w+) plays without (.+?):", run.err)
    assert [(name, sorted(files.split(", "))) for name, files in sorted(told)] == [
        ("heavy", ["weights.bin"]),
        ("thief", ["anna.py", "bela/bot.py"]),
    ]


def test_parameters_stay_out_of_names(enter):
    write("a.py", "")
    assert [entered.name for entered in enter("a.py,n=1", "a.py,n=2")] == ["a", "a-2"]


def test_a_rollback_skips_a_version_that_was_rolled_back_from(enter, here):
    def change(code):
        return enter(write("a.py", code))[0].hash

    first = change("1")
    change("2")
    with Store(here / "t") as store:
        assert BotAdmin(store).roll_back("a") == first
        change("3")
        assert BotAdmin(store).roll_back("a") == first
        with pytest.raises(ArenaError, match="no such working version"):
            BotAdmin(store).roll_back("a")


@pytest.mark.parametrize(
    ("first", "then", "bots"),
    [
        ("a.py", "a.py,n=1", [1]),
        ("a.py,n=1", "a.py", [1]),
        ("a.py,n=1", "a.py,n=2", [1]),
        ("a.py,n=1", "a.py,n=2 a.py,n=1", [2, 1]),
        ("a.py,n=1 a.py,n=2", "a.py,n=3", [3]),
        ("best=a.py,n=1", "a.py,n=2", [2]),
    ],
)
@pytest.mark.parametrize("code", ["as it was", "edited"])
def test_other_parameters_make_a_new_version_whatever_the_order(enter, first, then, bots, code):
    write("a.py", "as it was")
    enter(*first.split())
    write("a.py", code)
    assert [entered.bot for entered in enter(*then.split())] == bots


def test_versions_that_share_a_hash_can_be_told_apart_and_named(enter, zsir):
    write("a.py", "")
    for n in 1, 2, 3:
        short = enter(f"a.py,n={n},same=1")[0].hash[:8]
    shown = zsir("bot", "list", "--dir=t").out.splitlines()[1:]
    assert [re.search(r"(#\d)? +hosted.* (n=\d)$", row).groups() for row in shown] == [
        ("#1", "n=1"),
        ("#2", "n=2"),
        ("#3", "n=3"),
    ]
    for version, playing in (f"{short}#1", 0), (f"a@{short}#2", 1), (f"a@{short}", 0):
        zsir("bot", "rollback", "a", f"--version={version}", "--dir=t")
        listed = zsir("bot", "list", "--dir=t", "--json").json["versions"]
        assert [v["status"] for v in listed].index("active") == playing
    assert "no version" in zsir("bot", "logs", "a", f"--version={short}#4", "--dir=t", status=1).err
