import csv
import os
import re
import struct
import zipfile
import zlib
from pathlib import Path

import openpyxl
import pytest

from kit.bots import Link, write, write_zip
from kit.classes import KINDS, LAYOUTS, kind_of, source, write_class
from zsir_arena.bots.resolver import take_snapshot
from zsir_arena.classes.download_names import read_name, read_names, without_copy_numbers
from zsir_arena.classes.entrants import open_entrants
from zsir_arena.classes.roster_file import read_roster
from zsir_arena.common.causes import cause_in
from zsir_arena.common.errors import ArenaError

LIMIT = 2_000_000


def students(download, roster=None):
    with open_entrants((), Path(download), roster, LIMIT) as specs:
        return {s.roster_id: (take_snapshot(s, LIMIT, lambda *_: None), s.handed_in) for s in specs}


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("Kiss Éva_12_assignsubmission_file", ("12", "Kiss Éva", "Moodle", "")),
        ("Kiss Éva_12_assignsubmission_file_", ("12", "Kiss Éva", "Moodle", "")),
        ("Team 3_12_assignsubmission_file_my_1_2_b.py", ("12", "Team 3", "Moodle", "my_1_2_b.py")),
        ("Kiss Éva_12_assignsubmission_onlinetext_", ("12", "Kiss Éva", "Moodle", None)),
        ("Default group_assignsubmission_file", ("Default group", "Default group", "Moodle", "")),
        ("kisséva_12_34_my_5_6_bot.py", ("12", "kisséva", "Canvas", "my_5_6_bot.py", False)),
        ("team_a_LATE_12_34_bot-1.py", ("12", "team_a", "Canvas", "bot-1.py", True)),
        ("kisseva_12_link.html", ("12", "kisseva", "Canvas", None)),
        ("LATE_anon_k3Zq9_34_bot.py", ("anon_k3Zq9", "", "Canvas", "bot.py", True)),
        ("anon_k3Zq9_34_bot.py", ("anon_k3Zq9", "", "Canvas", "bot.py", False)),
        ("शर्माप्रिया_12_34_bot.py", ("12", "शर्माप्रिया", "Canvas", "bot.py")),
        ("สมศักดิ์_LATE_12_34_bot.py", ("12", "สมศักดิ์", "Canvas", "bot.py", True)),
        ("_12_34_bot.py", ("12", "", "Canvas", "bot.py")),
        ("7_12_34_bot.py", ("12", "7", "Canvas", "bot.py")),
        ("team_7_LATE_12_34_5_bot.py", ("12", "team_7", "Canvas", "5_bot.py", True)),
        ("team_7_12_34_bot.py", ("12", "team_7", "Canvas", "bot.py")),
        ("kisseva_12_34_01_bot.py", ("12", "kisseva", "Canvas", "01_bot.py")),
        ("山田 太郎_12_assignsubmission_file", ("12", "山田 太郎", "Moodle", "")),
        ("00123.zip", ("00123", "00123", "", "")),
    ],
)
def test_names(name, read):
    assert read_name(name, False)[: len(read)] == read


@pytest.mark.parametrize(
    ("names", "listed", "ids"),
    [
        (["a_2027_101_9001_b.py", "c_102_9002_b.py"], [], "101 102"),
        (["a_101_9001_20231234_b.py", "c_102_9002_b.py"], [], "101 102"),
        (["a_11_9001_20231234_b.py", "a_11_9002_c.py"], [], "11 11"),
        (["a_2027_101_9001_b.py", "c_2027_102_9002_b.py"], [], "101 102"),
        (["a_2027_101_9001_b.py", "a_2027_101_9002_c.py"], [], "101 101"),
        (["a_1_101_text.html", "c_102_9002_b.py"], [], "101 102"),
        (["a_2027_101_9001_b.py"], ["101"], "101"),
        (["a_1_101_9001_b.py"], ["1"], "1"),
    ],
)
def test_a_group_that_ends_with_a_number_or_a_file_that_begins_with_one(names, listed, ids, capfd):
    parts = read_names(dict.fromkeys(names, False), listed)
    assert [part.id for part in parts.values()] == ids.split()
    assert capfd.readouterr().err == ""


def test_a_name_that_nothing_settles_is_told(capfd):
    assert read_names({"a_1_101_9001_b.py": False}, [])["a_1_101_9001_b.py"].id == "101"
    assert "read as user 101's, not 1's" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("names", "code", "own"),
    [
        ("net-1.txt net-2.txt", "glob('*.txt')", "net-1.txt net-2.txt"),
        ("net.txt net-1.txt", "listdir()", "net.txt net-1.txt"),
        ("net-1.txt", "open(f'net-{n}.txt')", "net-1.txt"),
        ("net-1-1.txt net-2-1.txt", "open('net-%d.txt' % n)", "net-1.txt net-2.txt"),
        ("net-1.txt net-2.txt", "open('net.txt')", "net.txt net.txt"),
        ("net-1.pkl.gz", "open('net.pkl.gz')", "net.pkl.gz"),
        ("bot-0f8fad5b-d9cb-469f-a165-70867728950e.py", "", "bot.py"),
    ],
)
def test_which_numbers_are_the_students_own(names, code, own):
    assert list(without_copy_numbers(names.split(), [code.encode()]).values()) == own.split()


def test_every_layout_gives_the_same_class(here):
    classes = []
    for layout in LAYOUTS:
        for path in layout, f"{layout}.zip":
            ids, found = write_class(layout, 40, path), students(path)
            assert sorted(found) == sorted(ids)
            assert not any("ush" in found[id][0].name for id in ids), "a student's name is private"
            assert all("ush" in found[id][1].owner for id in ids)
            classes.append([found[id][0].hash for id in ids])
    assert classes == classes[:1] * 8
    unfit = {kind_of(number) for number, hash in enumerate(classes[0]) if not hash}
    assert unfit == {"rar", "essay", "cut"} < KINDS.keys()


def test_what_is_wrong_with_one_student_fails_no_other(here, capfd):
    good = {"good/bot.py": source(), "grades.csv": "", "empty/": ""}
    bad = {"up/../../x": "", "spy/bot.py": Link("../good/bot.py"), "big/bot.py": "0" * 5 * LIMIT}
    found = students(write_zip("d.zip", good | bad | {"two.zip": "", "two/bot.py": source()}))
    reasons = {id: entrant.failure for id, (entrant, _) in found.items()}
    assert reasons.pop("good") == ""
    expected = {"up": "leads out", "spy": "leads out", "big": "over the limit"}
    expected |= {"two": "two and two.zip; remove all but one", "empty": "nor any file"}
    assert {id: words for id, words in expected.items() if words in reasons.pop(id)} == expected
    assert reasons == {}
    assert "no student's: grades.csv" in capfd.readouterr().err


def test_two_canvas_downloads_in_one_folder(here):
    write("d/anna_1_10_bot.py", source("# old"))
    write("d/anna_LATE_1_20_bot-1.py", source("# new"))
    write("d/bela_2_11_bot.py", source("# new"))
    write("d/cili_3_text.html", "")
    found = students("d")
    assert found["1"][0].hash == found["2"][0].hash
    assert [(by.late, by.time) for _, by in found.values()] == [(True, None), *[(False, None)] * 2]
    assert "only text or a link" in found["3"][0].failure


@pytest.mark.parametrize("download", ["d", "d.zip"])
def test_the_date_of_a_file_makes_nobody_late(zsir, download):
    for id, date in ("one", 1.7e9), ("two", 1.8e9):
        os.utime(write(f"d/{id}/bot.py", source(f"# {id}")), (date, date))
    zipfile.main(["-c", "d.zip", "d"])
    zsir("tournament", f"--class={download}", "--dir=t", "--budget=0", "--trusted")
    exported = zsir("export", "t", "--standings", "--deadline=2020-01-01T00:00").out
    rows = csv.DictReader(exported.splitlines())
    assert [(row["submitted"], row["late"]) for row in rows] == [("", "")] * 2


@pytest.mark.parametrize(("checked", "name"), [(b"er\x8b.py", "erő.py"), (b"old.py", "erï.py")])
def test_a_windows_zip_may_spell_a_name_in_unicode_too(here, checked, name):
    with zipfile.ZipFile(write("d/anna.zip", ""), "w") as archive:
        archive.writestr("bot.py", source())
        entry, spelt = zipfile.ZipInfo("erX.py"), "erő.py".encode()
        entry.create_system = 0
        entry.extra = struct.pack("<HHBL", 0x7075, 5 + len(spelt), 1, zlib.crc32(checked)) + spelt
        archive.writestr(entry, "")
    Path("d/anna.zip").write_bytes(Path("d/anna.zip").read_bytes().replace(b"erX", b"er\x8b"))
    write("d/bela/bot.py", source()).with_name(name).touch()
    assert len({entrant.hash for entrant, _ in students("d").values()}) == 1


def test_a_windows_zip_keeps_its_code_page(here):
    with zipfile.ZipFile(write("d/anna.zip", ""), "w") as archive:
        for name, text in ("bot.py", source()), ("sXlyok.txt", ""):
            (entry := zipfile.ZipInfo(name)).create_system = 0
            archive.writestr(entry, text)
    Path("d/anna.zip").write_bytes(Path("d/anna.zip").read_bytes().replace(b"sXly", b"s\xa3ly"))
    write("d/bela/bot.py", source()).with_name("súlyok.txt").touch()
    assert len({entrant.hash for entrant, _ in students("d").values()}) == 1


@pytest.mark.parametrize(
    ("file", "words"),
    [("d/notes.txt", "holds no submission"), ("d/bot.py", "is one bot"), ("d", "neither a zip")],
)
def test_what_is_no_class(here, file, words):
    write(file, "")
    with pytest.raises(ArenaError, match=words):
        students("d")


def test_a_workbook_names_a_class(here, capfd):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the term"])
    sheet = book.create_sheet()
    for row in (
        ["Autumn"],
        [],
        ["Group", "ID", "Name"],
        ["a", 7, "Győző"],
        [],
        ["b", "008", "Absent"],
    ):
        sheet.append(row)
    sheet["B4"].number_format = "000"
    book.save("r.xlsx")
    for id in "007", "9":
        write(f"d/{id}/bot.py", source())
    found = {id: entrant for id, (entrant, _) in students("d", Path("r.xlsx")).items()}
    assert (found["007"].name, found["008"].failure) == ("Győző", "not handed in")
    assert re.fullmatch("bot-[0-9a-f]{4}", found["9"].name)
    assert "not in the roster: 1 student: 9" in capfd.readouterr().err
    with pytest.raises(ArenaError, match="columns id, name and path"):
        read_roster(Path("r.xlsx"))
    with pytest.raises(ArenaError, match="cannot be read as an"):
        read_roster(write("text.xlsx", "id,name,path"))


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (
            'Traceback (most recent call last):\n  File "/bot/a.py", line 3, in f\n    x\n'
            "OSError: [Errno 30] Read-only file system: '/x'\nbye",
            "OSError: [Errno 30] Read-only file system: '/x' (a.py, line 3); write only in",
        ),
        ("thread 'main' panicked at src/a.rs:2:5:\nno weights\nnote: run with", "no weights"),
        ("panic: index out of range\n\ngoroutine 1", "panic: index out of range"),
        ('Exception in thread "main" java.lang.Oops\n\tat A', 'Exception in thread "main" java'),
        ("  throw e;\nTypeError: x is undefined\n    at f\nNode.js v22", "TypeError: x is undef"),
        ("cc -c a.c\na.c:3:1: error: expected ';'\nmake: *** Error 1", "a.c:3:1: error: expected"),
        ("loading\nloaded", ""),
        (
            "/home/Kiss Anna/env/bin/python3: can't open file "
            "'/home/Kiss Anna/cup/cache/builds/1f1b-trusted-0/bot/src/a.py': [Errno 2] No such",
            "can't open file 'src/a.py': [Errno 2] No such",
        ),
        ("ImportError: no x in (/home/Kiss Anna/zsir/a.py)", "ImportError: no x in (…/a.py)"),
        ("Error: /home/Kiss Anna/lib/a.so: bad", "Error: …/a.so: bad"),
    ],
)
def test_the_cause_in_a_bots_output(output, cause):
    assert cause_in(output).startswith(cause)
    assert bool(cause_in(output)) == bool(cause)
