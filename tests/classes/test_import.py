import csv
import re
import stat
from pathlib import Path

import openpyxl
import pytest

from kit.bots import write
from kit.ladder import Served
from kit.packs import static_texts
from kit.visitor import STARTER
from zsir_arena.common.identity import Entrant, Student
from zsir_arena.store.store import Store
from zsir_arena.store.students import students_of

LIST = "id,name,email\n007,Kiss Anna,anna@example.org\nAb2,Nagy Béla,bela@example.org\n"
WORKSHEET = "Identifier,Full name,Email address,Status\n"


def run_import(zsir, roster, out="links.csv", status=0):
    return zsir("user", "import", write("r.csv", roster), "--dir=l", f"--out={out}", status=status)


def links():
    return list(csv.DictReader(Path("links.csv").read_text("utf-8-sig").splitlines()))


def people():
    with Store(Path("l")) as store:
        return [student[:3] for student in students_of(store).everybody]


def grades(zsir, folder):
    return list(csv.DictReader(zsir("export", folder, "--standings").out.splitlines()))


@pytest.mark.parametrize(
    ("roster", "person"),
    [
        ("id,name\n1,Anna", ("1", "Anna", "")),
        ("Autumn\nName;Tutor;E-mail;ID\nAnna;t@x.org; a@x.org ;1", ("1", "Anna", "a@x.org")),
        (
            'Student,ID,SIS Login ID\nPoints Possible,,\n"Kiss, Anna",1,a@x.org',
            ("1", "Kiss, Anna", "a@x.org"),
        ),
        ("ID,姓 / 名,メールアドレス,状態\n参加者1,花子,a@x.org,提出", ("1", "花子", "a@x.org")),
        ("Identifier,Status\nParticipant 1,None\nParticipant 2,None", ("1", "", "")),
        ("Login,Full name\ns1,Anna", ("s1", "Anna", "")),
    ],
)
def test_every_kind_of_roster(zsir, roster, person):
    run_import(zsir, roster)
    assert people()[0] == person
    assert list(links()[0]) == ["id", "name", "link", *(["email"] if person[2] else [])]


@pytest.mark.parametrize("out", ["links.csv", "l/links.xlsx"])
def test_the_file_is_private_and_its_text_stays_text(zsir, out):
    run_import(zsir, "id,name\n007,=1+1", out)
    assert stat.S_IMODE(Path(out).stat().st_mode) == 0o600
    if out == "links.csv":
        assert Path(out).read_bytes().startswith(b"\xef\xbb\xbfid,name,link\r\n007,'=1+1,http")
    else:
        id, name, _ = openpyxl.load_workbook(out).active[2]
        assert (id.value, name.value, name.data_type) == ("007", "=1+1", "s")
    assert "imported r.csv: 1 listed, 1 new" in zsir("user", "log", "--dir=l").out


def test_a_later_roster_adds_only_the_new(zsir):
    assert "2 new" in run_import(zsir, LIST).out
    anna, bela = links()
    later = "id,name,email\n7.0,Tóth Anna,toth@example.org\naB2,,\n3,Cili,"
    assert "3 links: 1 new, 1 with changed" in run_import(zsir, later).out
    everybody = links()
    assert everybody[:2] == [anna | {"name": "Tóth Anna", "email": "toth@example.org"}, bela]
    assert "No longer listed" in run_import(zsir, "id,name\n7,Tóth Anna").err
    assert links() == everybody


def test_an_address_alone_gives_nobody_anothers_link(zsir):
    run_import(zsir, LIST)
    later = "id,name,email\n8,Tóth Cili,anna@example.org\n9,Béla,bela@example.org"
    assert "1 new" in run_import(zsir, later).out
    assert sorted(id for id, _, _ in people()) == ["007", "8", "9"]


def test_another_assignments_worksheet_renumbers_the_same_people(zsir):
    run_import(zsir, WORKSHEET + "Participant 1,Anna,a@x.org,-\nParticipant 2,Béla,b@x.org,-")
    anna, bela = links()
    later = (
        "Participant 2,Anna,A@x.org,-\nParticipant 3,Béla,b@x.org,-\nParticipant 1,Cili,c@x.org,-"
    )
    assert "1 new" in run_import(zsir, WORKSHEET + later).out
    assert [(row["id"], row["link"]) for row in links()[:2]] == [
        ("2", anna["link"]),
        ("3", bela["link"]),
    ]


@pytest.mark.parametrize(
    ("roster", "out", "error"),
    [
        ("id,name\n9,New\n09,Again", "links.csv", "the id 9 is there twice"),
        ("id,name\n1.23457E+11,New", "links.csv", "rounded"),
        ("id,name,email\n7,Cili,c@x.org", "links.csv", "belongs to Kiss Anna"),
        ("id,name\n9,Anna Kiss", "links.csv", "but 007 on the ladder"),
        ("id,name\n9,New", "r.csv", "is the roster"),
        ("id,name\n9,New", "mine.csv", "may hold work of yours"),
        ("id,name\n9,New", "nowhere/links.csv", "cannot write"),
    ],
)
def test_a_refused_import_changes_nothing(zsir, roster, out, error):
    run_import(zsir, LIST)
    write("mine.csv", "mine")
    before = people(), links()
    assert error in run_import(zsir, roster, out, status=1).err
    assert (people(), links()) == before
    assert (Path("r.csv").read_text(), Path("mine.csv").read_text()) == (roster, "mine")


@pytest.mark.parametrize(("roster", "out"), [("id,name", "a.csv"), (LIST, "nowhere/a.csv")])
def test_a_refused_first_import_makes_no_ladder(zsir, roster, out):
    run_import(zsir, roster, out, status=1)
    assert not Path("l").exists()


def test_a_look_up_by_id_finds_an_active_bot_first(zsir):
    run_import(zsir, LIST)
    assert [row["status"] for row in grades(zsir, "l")] == ["no bot", "no bot"]
    with Store(Path("l")) as store:
        store.accounts.make("team", store.people.with_roster_id("007").id)
        for state in "excluded", "retired", "active":
            entrant = Entrant(state, "0" * 16, owner="team")
            bot = store.bots.add_bot(entrant)
            store.bots.make_current(store.bots.add_version(bot, entrant))
            store.bots.set_state(bot, state)
        anna = Student("007", "Kiss Anna", "anna@example.org", "team")
        assert students_of(store).by_bot[bot] == [anna]
    assert [(row["id"], row["status"]) for row in grades(zsir, "l")] == [
        ("007", "active"),
        ("007", "retired"),
        ("007", "excluded"),
        ("Ab2", "no bot"),
    ]


@pytest.mark.slow
def test_from_a_roster_to_the_grades_of_a_ladder_and_its_final(zsir, start_zsir):
    ladder = Served(start_zsir, built_ins=["random"], most_matches=4)
    rows = [f"hush{n},Hush Name{n},hush{n}@example.org" for n in range(4)]
    run_import(zsir, "\n".join(["id,name,email", *rows]))
    first, second, third = (
        ladder.person(f"user{n}", row["link"]) for n, row in enumerate(links()[:3])
    )
    second.post(first.team_link())
    version = second.enter("rocket", STARTER)
    ladder.await_matches("rocket")
    before = links()
    assert "0 new" in run_import(zsir, Path("r.csv").read_text()).out
    assert links() == before

    replay = re.search(r'matches/[^/"]+/(?=")', ladder.get(f"bots/{version}/"))[0]
    public = [ladder.get(path) for path in ("", "api/standings", f"bots/{version}/", replay)]
    public.append(third.get("me/").text.replace("hush2", "").replace("Hush Name2", ""))
    zsir("export", "l", "--bots=final")
    zsir("tournament", "final/rocket.zip", "greedy", "--dir=t", "--matches=2")
    zsir("tournament", "--dir=t")
    zsir("view", "t", "--static=www")
    public.extend(static_texts("www").values())
    for folder in "l", "t":
        columns = "id", "student", "email", "name", "status", "owner"
        found = [tuple(map(row.get, columns)) for row in grades(zsir, folder) if row["id"]]
        assert sorted(found) == [
            ("hush0", "Hush Name0", "hush0@example.org", "rocket", "active", "user0"),
            ("hush1", "Hush Name1", "hush1@example.org", "rocket", "active", "user0"),
            ("hush2", "Hush Name2", "hush2@example.org", "", "no bot", "user2"),
            ("hush3", "Hush Name3", "hush3@example.org", "", "no bot", ""),
        ]
        public.append(zsir("export", folder).out)
    assert not [text for text in public if "hush" in text.lower()]
