import re
from pathlib import Path

import pytest

from kit.bots import write
from kit.classes import source
from zsir_arena.bots.resolver import take_snapshot
from zsir_arena.classes.entrants import open_entrants
from zsir_arena.classes.roster_file import read_roster
from zsir_arena.common.errors import ArenaError

MOODLE = [f"{who}_assignsubmission_file/bot.py" for who in ("Kiss Anna_101", "OBrien Béla_102")]
CANVAS = ["kissanna_101_9001_bot.py", "obrienbéla_102_9002_bot.py"]
GRADEBOOK = """Student,ID,SIS User ID,Section,Bot (77)
,,,,Manual Posting
    Points Possible,,,,10.00
"Kiss, Anna",101,A1,S1,
"O'Brien, Béla",102,B2,S1,
"Tóth, Cili",103,C3,S1,
"""


def rows(files, roster):
    """Give each entrant's id with its owner, its public name and why it does not play."""
    for file in files:
        write(f"d/{file}", source())
    with open_entrants((), Path("d"), write("r.csv", roster), 10**6) as specs:
        entrants = [(spec, take_snapshot(spec, 10**6, lambda *_: None)) for spec in specs]
    return [
        (e.roster_id, s.handed_in.owner, re.sub("bot-[0-9a-f]{4}", "neutral", e.name), e.failure)
        for s, e in entrants
    ]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Identifier,Full name,Status,Grade", "Participant {},{},Submitted,"),
        ("ID;Vollständiger Name;Status;Bewertung", "Teilnehmer/in{};{};Abgegeben;1,5"),
        ("ID,姓 / 名,ステータス", "参加者{},{},提出済み"),
        ("رقم,شخص,وضع", "\u200fمشترك {},{},مسلمة"),
        ("Autumn 2026\n\nStatus,Full name,Identifier", "Submitted,{1},Participant {0}"),
    ],
)
def test_moodles_worksheet_in_any_language(here, header, row):
    names = {101: "Kiss Anna", 102: "O'Brien Béla", 103: "Tóth Cili"}
    worksheet = "\n".join([header, *(row.format(*student) for student in names.items())])
    assert rows(MOODLE, worksheet) == [
        ("101", "Kiss Anna", "neutral", ""),
        ("102", "O'Brien Béla", "neutral", ""),
        ("103", "Tóth Cili", "neutral", "not handed in"),
    ]


def test_a_worksheet_under_blind_marking(here):
    worksheet = "Identifier,Status,Grade\nParticipant 7,Submitted,\nParticipant 8,None,"
    assert rows(["Participant_7_assignsubmission_file/bot.py"], worksheet) == [
        ("7", "Participant", "neutral", ""),
        ("8", "", "neutral", "not handed in"),
    ]


def test_moodles_teams_are_matched_by_name_and_never_by_a_participants_number(here):
    worksheet = """Identifier,Full name,Status,Group,Grade
    Participant 1,Anna,Submitted,R&D_team,
    Participant 2,Béla,Submitted,R&D_team,
    Participant 3,Cili,Submitted,Reds,
    Participant 4,Dani,None,2,"""
    teams = [f"{team}_assignsubmission_file/bot.py" for team in ("Ramp;D team_2", "Reds_1")]
    assert rows(teams, worksheet) == [
        ("2", "R&D_team (Anna, Béla)", "neutral", ""),
        ("1", "Reds (Cili)", "neutral", ""),
        ("team 2", "2 (Dani)", "neutral", "not handed in"),
    ]


@pytest.mark.parametrize(
    "gradebook",
    [
        GRADEBOOK,
        "LastName;FirstName;ID\n    Points Possible;;\n"
        "Kiss;Anna;101\nO'Brien;Béla;102\nTóth;Cili;103",
    ],
)
def test_canvass_gradebook(here, gradebook):
    assert rows(CANVAS, gradebook) == [
        ("101", "Kiss, Anna", "neutral", ""),
        ("102", "O'Brien, Béla", "neutral", ""),
        ("103", "Tóth, Cili", "neutral", "not handed in"),
    ]
    with pytest.raises(ArenaError, match="goes with its download"):
        read_roster(Path("r.csv"))


def test_the_other_members_of_a_canvas_group_are_not_said_to_have_handed_in_nothing(here):
    group, *others = rows(["reds_1_101_9001_bot.py"], GRADEBOOK)
    assert group == ("101", "reds_1", "neutral", "")
    assert ["a group's work under one member's" in row[3] for row in others] == [True, True]


@pytest.mark.parametrize(
    ("files", "written", "ids"),
    [
        (MOODLE, ["Participant 101", "Participant 102"], ["101", "102"]),
        (CANVAS, ["101.0", "102.0"], ["101", "102"]),
        (["007.py", "s12.py"], ["7", "S12"], ["007", "s12"]),
        (["007.py", "7.py"], ["007", "7"], ["007", "7"]),
    ],
)
def test_ids_that_are_written_in_another_way(here, files, written, ids):
    found = rows(files, "id,name\n{},Reds\n{},Blues".format(*written))
    assert [(id, name) for id, _, name, _ in found] == [(ids[0], "Reds"), (ids[1], "Blues")]


@pytest.mark.parametrize(
    ("files", "roster", "words"),
    [
        (MOODLE, "id,name\nA1,Reds\nB2,Blues", r"\(A1, B2\) is that of a submission \(101, 102\)"),
        (MOODLE, "a,b\nP 7,Kiss Anna\nP 8,O'Brien Béla", "this assignment's grading worksheet"),
        (MOODLE, "a,b\nP 101,Cili\nP 102,Dani", "none of the download's names"),
        (MOODLE, "a,b\nP 101,Kiss Anna\nP 101,Dani", "line 3: P 101 is there twice"),
        (CANVAS, "a,b\nP 101,Kiss Anna", "this download is not from Moodle"),
        (CANVAS, GRADEBOOK.replace("102", "9"), "has the id 9 in r.csv, but 102 in the download"),
        (["anon_k3Zq9_34_bot.py"], GRADEBOOK, "unless grading is anonymous"),
    ],
)
def test_a_roster_that_would_give_a_student_two_rows(here, files, roster, words):
    with pytest.raises(ArenaError, match=words):
        rows(files, roster)


def test_accented_names_under_an_ascii_locale(start_zsir, monkeypatch):
    for name, value in ("LC_ALL", "C"), ("PYTHONUTF8", "0"), ("PYTHONCOERCECLOCALE", "0"):
        monkeypatch.setenv(name, value)
    write("b/bot.toml", 'name = "Győző"\nrun = "python ő.py"')
    write("b/ő.py", source())
    write("r.csv", "id,name,path\né1,Éva,b/ő.py")
    options = "--roster=r.csv", "--dir=t", "--matches=2", "--trusted", "--json"
    standings = start_zsir("tournament", "b", *options).finish().json
    assert {row["name"]: row["matches"] for row in standings["ratings"]} == {"Győző": 2, "Éva": 2}
